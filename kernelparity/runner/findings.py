"""A survey and its faults as the report holds them, with the case files."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from kernelparity.comparison.rule import Allowance
from kernelparity.core.encoding import encode_attr, encode_case
from kernelparity.core.notation import format_call
from kernelparity.core.regions import INVALID
from kernelparity.formats.accepting import entry_text
from kernelparity.formats.case_files import INLINE_ELEMENTS, StoredCase, case_file_bytes
from kernelparity.ops.record import Quirk
from kernelparity.reports.merge import Bundle
from kernelparity.reports.model import Finding, Report
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.faults import Fault
from kernelparity.triage.minimizer import Reproducer

_VERBS = {
    "value": "gives wrong values",
    "shape": "gives the wrong shape",
    "dtype": "gives the wrong dtype",
    "rejected": "rejects a valid input",
    "mutated": "changes memory that is not its own",
    "malformed": "sends a malformed reply",
    "crashed": "crashes",
    "timeout": "hangs",
}


def bundle_of(
    frame: Report, survey: BatchResults, faults: Sequence[Fault], seconds: float
) -> Bundle:
    """`frame` is the report without results or findings."""
    found = [_finding_of(fault, survey) for fault in faults]
    explained: list[Allowance | Quirk] = [
        *survey.op.rule.allowances,
        *survey.op.quirks,
    ]
    report = replace(
        frame,
        results=[survey.result(seconds)],
        findings=[finding for finding, _ in found],
        glossary={term.name: term.description for term in explained},
    )
    return Bundle(report, {finding.case_file: content for finding, content in found})


def _finding_of(fault: Fault, survey: BatchResults) -> tuple[Finding, bytes]:
    """The finding, and the content of its case file."""
    op, reproducer = survey.op, fault.reproducer
    named = repr((survey.backend, op.name, *reproducer.symptom, reproducer.case.key))
    finding_id = fault.id or hashlib.sha256(named.encode()).hexdigest()[:10]
    large = sum(case.work for case in (reproducer.case, *reproducer.earlier)) > INLINE_ELEMENTS
    case_file = f"findings/{finding_id}.json{'.gz' if large else ''}"

    def in_order(regions: RegionSet) -> list[str]:
        return sorted(
            regions, key=lambda r: (survey.regions.index(r) if r in survey.regions else -1, r)
        )

    conditions = [in_order(regions) for regions in fault.conditions]
    worst = max(fault.mismatches, key=lambda mismatch: mismatch.severity, default=None)
    example = reproducer.example
    is_worse = worst and worst.severity > (example.max_ulp or 0, example.wrong_elements)
    passing = sum(
        any(map(fault.explains, place.chances(reproducer.symptom.kind))) for place in survey.passes
    )
    occurrences = max(len(fault.mismatches), 1)  # its own case, if the survey has no other
    finding = Finding(
        id=finding_id,
        backend=survey.backend,
        op=op.name,
        status=fault.status,
        kind=reproducer.symptom.kind,
        output=reproducer.symptom.output,
        title=_title(reproducer, conditions, in_order(reproducer.clue), len(op.outputs) > 1),
        case=case_file if large else encode_case(op.name, reproducer.case),
        case_file=case_file,
        smallest=example,
        worst=worst.example() if worst and is_worse else None,
        earlier=[format_call(op.name, case) for case in reproducer.earlier],
        flaky=reproducer.flaky,
        shrunk=reproducer.shrunk,
        conditions=conditions,
        regions=in_order(reproducer.regions),
        occurrences=occurrences,
        matching=occurrences + passing,
        tensorflow_attrs={
            n: encode_attr(v) for n, v in op.tensorflow_attrs(reproducer.case).items()
        },
        reason=fault.reason,
    )
    stored = StoredCase(op, reproducer.case, reproducer.earlier, survey.backend)
    entry = entry_text(finding, None if large else stored)
    return replace(finding, known_entry=entry), case_file_bytes(stored, compressed=large)


def _title(
    reproducer: Reproducer, conditions: list[list[str]], clue: list[str], several: bool
) -> str:
    shared = [region for region in conditions[0] if all(region in other for other in conditions)]
    needed = [region for region in shared if not region.startswith("oracle:")]
    kind, output = reproducer.symptom
    if kind == "accepted":
        broken = [region for region in (*needed, *clue) if region.startswith(INVALID)][:1]
        needed = [region for region in needed if region not in broken]
        title = f"accepts {_listed(broken) or 'an input'} that TensorFlow rejects"
    else:
        title = _VERBS[kind] + (f" in {output}" if output and several else "")
    if needed:
        title += f"{',' if kind == 'accepted' else ''} with {_listed(needed)}"
    if reproducer.earlier:
        title += ", after an earlier call"
    return title + (", now and then" if reproducer.flaky else "")


def _listed(regions: Sequence[str]) -> str:
    labels = [region.partition(": ")[2] for region in regions]
    return " and ".join(filter(None, [", ".join(labels[:-1]), *labels[-1:]]))
