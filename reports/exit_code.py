"""Whether a report passes."""

from kernelparity.reports.model import Report

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2


def idle_backends(report: Report) -> list[str]:
    """The backends that compared nothing."""
    busy = {result.backend for result in report.results if result.compared}
    return [backend for backend in report.backends if backend not in busy]


def exit_code(report: Report) -> int:
    if report.errors or idle_backends(report) or not report.results:
        return COULD_NOT_RUN
    if report.stale or any(finding.status == "new" for finding in report.findings):
        return FAILED
    return COULD_NOT_RUN if report.partial else PASSED
