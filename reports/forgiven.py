"""Every case that differed or went uncompared, and yet is no finding."""

from dataclasses import dataclass, field

from kernelparity.reports.model import Report

_SKIPS = {
    "unsupported": "The port said that it cannot run the case.",
    "unjudged": "The oracle failed on the case, which is never the port's fault.",
    "abandoned": "The case did not run, as the port had hung or died too often.",
}


@dataclass(frozen=True)
class Reason:
    """`counts` holds the cases by op, then backend."""

    category: str
    name: str
    meaning: str
    counts: dict[str, dict[str, int]] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return sum(sum(by_backend.values()) for by_backend in self.counts.values())


def reasons(report: Report) -> list[Reason]:
    """Allowances, then oracle quirks, then the other skips."""
    found: dict[tuple[str, str], Reason] = {}
    glossary = report.glossary | _SKIPS
    for result in report.results:
        tallies = {
            "allowance": result.allowances,
            "oracle quirk": result.quirks,
            "skip": {name: getattr(result, name) for name in _SKIPS},
        }
        for category, tally in tallies.items():
            for name in filter(tally.get, tally):
                blank = Reason(category, name, glossary.get(name, ""))
                reason = found.setdefault((category, name), blank)
                reason.counts.setdefault(result.op, {})[result.backend] = tally[name]
    return [found[key] for key in sorted(found)]


def left_out(report: Report) -> dict[str, dict[str, list[str]]]:
    """What each backend's capabilities kept from being drawn, with the ops that it affects."""
    found: dict[str, dict[str, list[str]]] = {}
    for result in report.results:
        for what in result.left_out:
            found.setdefault(result.backend, {}).setdefault(what, []).append(result.op)
    return found
