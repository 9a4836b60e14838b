"""Whether a report passes."""

from kernelparity.reports.checked import idle_backends, unchecked
from kernelparity.reports.model import Report

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2


def exit_code(report: Report) -> int:
    if report.errors or idle_backends(report) or unchecked(report) or not report.results:
        return COULD_NOT_RUN
    if report.stale or any(finding.status == "new" for finding in report.findings):
        return FAILED
    return COULD_NOT_RUN if report.partial else PASSED
