"""What changed between two reports."""

from dataclasses import dataclass

from kernelparity.reports.matching import same_fault
from kernelparity.reports.model import Finding, Report


@dataclass(frozen=True)
class Difference:
    """`new` and `remaining` are findings of the `later` report.

    `fixed` and `unchecked` are the earlier report's findings that the later one lacks. Each
    unchecked one comes with the reason why its absence proves nothing.
    """

    new: list[Finding]
    fixed: list[Finding]
    remaining: list[Finding]
    unchecked: list[tuple[Finding, str]]
    later: Report


def compare_reports(old: Report, new: Report) -> Difference:
    difference = Difference([], [], [], [], new)
    for finding in new.findings:
        (difference.remaining if _is_in(finding, old) else difference.new).append(finding)
    for finding in old.findings:
        if _is_in(finding, new):
            continue
        if doubt := _doubt(finding, old, new):
            difference.unchecked.append((finding, doubt))
        else:
            difference.fixed.append(finding)
    return difference


def _is_in(finding: Finding, report: Report) -> bool:
    return any(
        other.backend == finding.backend and same_fault(finding, other) for other in report.findings
    )


def _doubt(finding: Finding, old: Report, new: Report) -> str | None:
    """Why the new run might have missed the finding, if it is still there."""
    pair = (finding.backend, finding.op)
    result = next((result for result in new.results if (result.backend, result.op) == pair), None)
    if result is None or not result.compared:
        return "the new run did not compare this backend and op"
    if new.partial:
        return "the new run is partial"
    if result.abandoned:
        return "the new run abandoned cases of this op"
    if (old.run.profile, new.run.profile) == ("strict", "portable"):
        return "the new run's profile allows more"
    untried = {region for region, count in result.coverage.items() if not count}
    if finding.conditions and all(untried.intersection(needed) for needed in finding.conditions):
        return "the new run never tried the regions in which it fails"
    return None
