"""Findings of one backend that the same mistake would explain, across ops."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kernelparity.core.cases import SEVERITIES, Severity
from kernelparity.reports.explanations import EVIDENCE, Explanation
from kernelparity.reports.model import Finding, Report
from kernelparity.reports.verbs import verb_of

_CRASH_IF_INVALID = "crash on an invalid call"
_RANKS: list[str] = list(SEVERITIES)
_RANKS.insert(_RANKS.index("too lenient"), _CRASH_IF_INVALID)


@dataclass(frozen=True)
class Cause:
    """The first of the `findings` has the smallest call. `title` goes after the backend's name."""

    id: str
    backend: str
    title: str
    findings: list[Finding]

    @property
    def severity(self) -> Severity:
        return min((f.severity or "crash" for f in self.findings), key=SEVERITIES.index)

    @property
    def rank(self) -> str:
        """Its severity, but a crash that only an invalid call meets is less urgent than that."""
        is_invalid = all(f.smallest.expected.status == "rejected" for f in self.findings)
        return _CRASH_IF_INVALID if is_invalid and self.severity == "crash" else self.severity

    @property
    def ops(self) -> list[str]:
        return list(dict.fromkeys(finding.op for finding in self.findings))

    @property
    def is_new(self) -> bool:
        return any(finding.status == "new" for finding in self.findings)


@np.errstate(all="ignore")  # the evidence includes signalling NaNs
def causes(report: Report) -> list[Cause]:
    """Each finding is under one cause. The new come first, then the gravest, then the widest."""
    families = {result.op: result.family or result.op for result in report.results}
    by_backend = defaultdict[str, list[Finding]](list)
    for finding in sorted(report.findings, key=_clarity):
        by_backend[finding.backend].append(finding)
    found = [cause for findings in by_backend.values() for cause in _group(findings, families)]
    return sorted(found, key=lambda c: (not c.is_new, _RANKS.index(c.rank), -len(c.ops)))


def _clarity(finding: Finding) -> tuple[bool, int, int]:
    """The lowest is the best one to show a cause by."""
    stands_alone = finding.shrunk and not (finding.flaky or finding.earlier)
    return (
        not stands_alone,
        SEVERITIES.index(finding.severity or "crash"),
        len(finding.smallest.call),
    )


def _group(findings: Sequence[Finding], families: Mapping[str, str]) -> Iterator[Cause]:
    """Each kind of evidence groups what the stronger kinds have left, the widest group first."""
    left = dict(enumerate(findings))
    for evidence in EVIDENCE:
        groups = defaultdict[Explanation, set[int]](set)
        for number, finding in left.items():
            for explanation in evidence(finding, families.get(finding.op, finding.op)):
                groups[explanation].add(number)
        for explanation in sorted(groups, key=lambda each: (-len(groups[each]), each)):
            if len(numbers := sorted(groups[explanation] & left.keys())) > 1:
                members = [left.pop(number) for number in numbers]
                yield _cause(explanation, _title(explanation, members), members)
    for finding in left.values():
        yield _cause(finding.id, finding.title, [finding])


def _cause(key: object, title: str, findings: list[Finding]) -> Cause:
    backend = findings[0].backend
    digest = hashlib.sha256(ascii((backend, key)).encode()).hexdigest()
    return Cause(digest[:10], backend, title, findings)


def _title(explanation: Explanation, findings: Sequence[Finding]) -> str:
    titles, verbs = {finding.title for finding in findings}, set(map(verb_of, findings))
    if explanation.claim:
        return explanation.claim
    if not explanation.detail:
        return findings[0].title + (", and the like" if len(titles) > 1 else "")
    return f"{verbs.pop() if len(verbs) == 1 else 'fails'} {explanation.detail}"
