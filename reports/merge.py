"""Adding reports up: those of a run's batches, of pytest's workers, and of separate shards."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import add
from typing import TypeVar

from msgspec.structs import replace

from kernelparity.errors import CannotRun
from kernelparity.reports.likeness import covers
from kernelparity.reports.model import (
    ErrorCell,
    ErrorMap,
    Finding,
    Identity,
    Report,
    Result,
    UlpHistogram,
)

Key, Value = TypeVar("Key"), TypeVar("Value")

_COUNTS = (
    "compared", "elements", "mismatched", "tolerated", "rejected",
    "unsupported", "unjudged", "abandoned", "seconds",
)  # fmt: skip
_MUST_AGREE = ("kernelparity", "seed", "profile", "tier", "cases", "time", "shard_count", "oracle")


@dataclass(frozen=True)
class Bundle:
    """A report with its case files, by their paths from its folder."""

    report: Report
    files: Mapping[str, bytes]


def merge(bundles: Sequence[Bundle]) -> Bundle:
    """Where findings fold, the earlier one stays, so that the order alone decides the result."""
    reports = [bundle.report for bundle in bundles]
    findings: list[Finding] = []
    for report in reports:
        findings = _fold(findings, report.findings)
    results = _combine(
        (((r.backend, r.op), r) for rep in reports for r in rep.results), _add_results
    )
    run = replace(
        reports[0].run,
        started=min(report.run.started for report in reports),
        seconds=max(report.run.seconds for report in reports),
        shards=sorted({shard for report in reports for shard in report.run.shards}),
    )
    order = list(results)
    merged = replace(
        reports[0],
        partial=any(report.partial for report in reports),
        run=run,
        backends=_combine(
            (p for report in reports for p in report.backends.items()), _both_identities
        ),
        results=list(results.values()),
        findings=sorted(findings, key=lambda finding: order.index((finding.backend, finding.op))),
        stale=list({entry.id: entry for report in reports for entry in report.stale}.values()),
        errors=list(dict.fromkeys(error for report in reports for error in report.errors)),
        glossary={name: text for report in reports for name, text in report.glossary.items()},
    )
    files = {path: data for bundle in reversed(bundles) for path, data in bundle.files.items()}
    return Bundle(
        merged, {f.case_file: files[f.case_file] for f in findings if f.case_file in files}
    )


def merge_shards(bundles: Mapping[str, Bundle]) -> tuple[Bundle, list[str]]:
    """Separate runs, by name. With any shard missing (these are listed), the result is partial."""
    (first_name, first), *others = bundles.items()
    for name, other in others:
        for setting in _MUST_AGREE:
            mine, theirs = (getattr(bundle.report.run, setting) for bundle in (first, other))
            if mine != theirs:
                raise CannotRun(
                    f"{first_name} and {name} are not parts of one run: their {setting} is {mine} "
                    f"and {theirs}. Run every shard with the same options and versions."
                )
    held: dict[tuple[str, str, int], str] = {}
    for name, bundle in bundles.items():
        for result in bundle.report.results:
            for shard in bundle.report.run.shards:
                if (
                    other_name := held.setdefault((result.backend, result.op, shard), name)
                ) != name:
                    raise CannotRun(
                        f"{other_name} and {name} both hold shard {shard} of {result.backend}, "
                        f"{result.op}. Give each run its own --shard I/N."
                    )
    merged = merge(sorted(bundles.values(), key=lambda bundle: bundle.report.run.shards))
    count = first.report.run.shard_count
    missing = [
        f"shard {shard}/{count} of {result.backend}, {result.op}"
        for result in merged.report.results
        for shard in range(1, count + 1)
        if (result.backend, result.op, shard) not in held
    ]
    partial = merged.report.partial or bool(missing)
    return Bundle(replace(merged.report, partial=partial), merged.files), missing


def _combine(
    pairs: Iterable[tuple[Key, Value]], both: Callable[[Value, Value], Value]
) -> dict[Key, Value]:
    combined: dict[Key, Value] = {}
    for key, value in pairs:
        combined[key] = both(combined[key], value) if key in combined else value
    return combined


def _both_identities(first: Identity, second: Identity) -> Identity:
    """Machines may differ in adapter or driver. The report then names each."""

    def either(mine: str, theirs: str) -> str:
        return mine if theirs in mine.split(" | ") else f"{mine} | {theirs}"

    versions = _combine([*first.versions.items(), *second.versions.items()], either)
    return Identity(either(first.name, second.name), versions)


def _add_results(first: Result, second: Result) -> Result:
    def joined(field: str, both: Callable[[Value, Value], Value]) -> dict[str, Value]:
        return _combine([*getattr(first, field).items(), *getattr(second, field).items()], both)

    return replace(
        first,
        implemented=first.implemented and second.implemented,
        left_out=list(dict.fromkeys(first.left_out + second.left_out)),
        ulp=joined("ulp", _add_histograms),
        error_maps=joined("error_maps", _add_maps),
        **{field: joined(field, add) for field in ("allowances", "quirks", "coverage")},
        **{field: getattr(first, field) + getattr(second, field) for field in _COUNTS},
    )


def _add_histograms(first: UlpHistogram, second: UlpHistogram) -> UlpHistogram:
    counts, wrong = map(add, first.counts, second.counts), map(add, first.wrong, second.wrong)
    return UlpHistogram(list(counts), list(wrong), first.bound)


def _add_maps(first: ErrorMap, second: ErrorMap) -> ErrorMap:
    def both(a: ErrorCell, b: ErrorCell) -> ErrorCell:
        return ErrorCell(
            a.x, a.y, a.compared + b.compared, max(a.worst, b.worst), a.wrong + b.wrong
        )

    cells = _combine((((cell.x, cell.y), cell) for cell in first.cells + second.cells), both)
    return replace(first, cells=list(cells.values()))


def _fold(kept: list[Finding], more: Sequence[Finding]) -> list[Finding]:
    """Findings of one report are never folded together: its triage has told them apart."""
    folded, unmatched = list(kept), []
    for finding in more:
        alike = [i for i, other in enumerate(kept) if _is_same(other, finding)]
        if not alike:
            unmatched.append(finding)
            continue
        index = max(alike, key=lambda i: (kept[i].id == finding.id, covers(finding, kept[i])))
        folded[index] = _add_findings(folded[index], finding)
    return folded + unmatched


def _is_same(first: Finding, second: Finding) -> bool:
    if (first.backend, first.status) != (second.backend, second.status):
        return False
    if first.id == second.id or first.status == "known":
        return first.id == second.id
    return _absorbs(first, second) or _absorbs(second, first)


def _absorbs(broad: Finding, narrow: Finding) -> bool:
    """A narrow fault that always shows is not taken for a broad one that seldom does."""
    if not covers(broad, narrow):
        return False
    share, narrow_share = (f.occurrences / max(f.matching, 1) for f in (broad, narrow))
    return covers(narrow, broad) or share >= narrow_share / 2


def _add_findings(first: Finding, second: Finding) -> Finding:
    def roughness(finding: Finding) -> tuple[bool, int]:
        # Only a much smaller case displaces the one whose id the user may have seen.
        return not finding.shrunk, max(finding.smallest.elements, 8).bit_length()

    worsts = [example for example in (first.worst, second.worst) if example]
    shown = min(first, second, key=roughness)
    return replace(
        shown,
        occurrences=first.occurrences + second.occurrences,
        matching=first.matching + second.matching,
        worst=max(worsts, key=lambda e: (e.max_ulp or 0, e.wrong_elements), default=None),
    )
