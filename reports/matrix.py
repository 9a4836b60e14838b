"""Where each backend stands on each op."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from kernelparity.reports.checked import why_unchecked
from kernelparity.reports.model import Finding, Report, Result, Stale

State = Literal[
    "new", "stale", "known", "differs", "passed", "unfinished",
    "not implemented", "not compared", "not checked",
]  # fmt: skip


@dataclass(frozen=True)
class Cell:
    """One backend and op. The new findings come first."""

    result: Result
    findings: list[Finding]
    stale: list[Stale]
    partial: bool

    @property
    def new(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "new"]

    @property
    def skipped(self) -> int:
        """The cases that were drawn but not compared."""
        result = self.result
        return result.unsupported + result.unjudged + result.abandoned + sum(result.quirks.values())

    @property
    def counts(self) -> dict[State, int]:
        new = len(self.new)
        return {"new": new, "stale": len(self.stale), "known": len(self.findings) - new}

    @property
    def state(self) -> State:
        if not (self.partial or self.new) and why_unchecked(self.result):
            return "not checked"
        for state, count in self.counts.items():
            if count:
                return state
        if not self.result.implemented:
            return "not implemented"
        if not self.result.compared:
            return "not compared"
        # A run that is under way has mismatches that are not yet grouped into findings.
        if self.result.mismatched:
            return "differs"
        return "unfinished" if self.partial else "passed"

    @property
    def label(self) -> str:
        """Such as "2 new, 1 known" or "passed"."""
        counts = ", ".join(f"{count:,} {state}" for state, count in self.counts.items() if count)
        return counts if counts and self.state != "not checked" else self.state


Matrix = dict[str, dict[str, Cell]]


def matrix(report: Report) -> Matrix:
    """Cells by backend, then op. Every backend has every op, so nothing goes unshown."""
    findings: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(report.findings, key=lambda finding: finding.status != "new"):
        findings[finding.backend, finding.op].append(finding)
    stale: dict[tuple[str, str], list[Stale]] = defaultdict(list)
    for entry in report.stale:
        stale[entry.backend, entry.op].append(entry)
    results = {(result.backend, result.op): result for result in report.results}
    pairs = [*results, *findings, *stale]
    ops = dict.fromkeys(op for _, op in pairs)

    def cell(backend: str, op: str) -> Cell:
        result = results.get((backend, op)) or Result(backend=backend, op=op)
        return Cell(result, findings[backend, op], stale[backend, op], report.partial)

    backends = dict.fromkeys([*report.backends, *(backend for backend, _ in pairs)])
    return {backend: {op: cell(backend, op) for op in ops} for backend in backends}


def cells(rows: Matrix) -> list[Cell]:
    return [cell for row in rows.values() for cell in row.values()]


def ops(rows: Matrix) -> list[str]:
    return list(next(iter(rows.values()), {}))
