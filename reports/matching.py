"""When two findings, from different runs, shards or backends, are the same fault."""

from kernelparity.core.measures import bound_named
from kernelparity.core.records import Record, same_outcome
from kernelparity.reports.model import Finding


def covers(first: Finding, second: Finding) -> bool:
    """The second's smallest case fails in the first's way, within the first's conditions."""
    if (first.op, first.kind, first.output) != (second.op, second.kind, second.output):
        return False
    if first.kind == "crashed" and _have_other_symptoms(first, second):
        return False
    return any(all(_lies_in(second, region) for region in needed) for needed in first.conditions)


def _lies_in(finding: Finding, region: str) -> bool:
    bound = bound_named(region, finding.sizes)
    return region in finding.regions or bool(bound and bound.holds(finding.sizes[bound.measure]))


def _have_other_symptoms(first: Finding, second: Finding) -> bool:
    return bool(first.symptoms and second.symptoms and not {*first.symptoms} & {*second.symptoms})


def same_fault(first: Finding, second: Finding) -> bool:
    """The backend is not compared. One-way cover is too weak: a broad fault covers a narrow one."""
    return first.id == second.id or (covers(first, second) and covers(second, first))


def has_changed(old: Finding, new: Finding) -> bool:
    """Whether a fault that is still there now fails in another way, or in cases that passed."""
    if _have_other_symptoms(old, new):
        return True
    if old.varies or new.varies or old.flaky or new.flaky:
        return False
    if not (old.records and new.records):
        is_same_case = old.smallest.inputs == new.smallest.inputs and old.case == new.case
        return is_same_case and old.smallest.actual.outputs != new.smallest.actual.outputs
    then, now = (
        {
            key: digest
            for text in f.records
            for key, digest in Record.from_text(text).outcomes.items()
        }
        for f in (old, new)
    )
    return any(now[key] and not same_outcome(then[key], now[key]) for key in then.keys() & now)
