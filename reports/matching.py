"""When two findings, from different runs, shards or backends, are the same fault."""

from kernelparity.reports.model import Finding


def covers(first: Finding, second: Finding) -> bool:
    """The second's smallest case fails in the first's way, within the first's conditions."""
    if (first.op, first.kind, first.output) != (second.op, second.kind, second.output):
        return False
    return any(set(needed) <= set(second.regions) for needed in first.conditions)


def same_fault(first: Finding, second: Finding) -> bool:
    """The backend is not compared. One-way cover is too weak: a broad fault covers a narrow one."""
    return first.id == second.id or (covers(first, second) and covers(second, first))
