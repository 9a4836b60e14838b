"""A batch's results and its faults as the report holds them, with the case files."""

import hashlib
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from kernelparity.backends.catalog import backend_key
from kernelparity.comparison.two_sided import BOTH_RIGHT
from kernelparity.core.cases import SEVERITIES
from kernelparity.core.encoding import encode_attr, encode_case
from kernelparity.core.measures import bound_named
from kernelparity.core.notation import format_call
from kernelparity.core.records import Origin
from kernelparity.formats.case_files import INLINE_ELEMENTS, StoredCase, case_file_bytes
from kernelparity.ops.registry import family_of
from kernelparity.reports.merge import Bundle
from kernelparity.reports.model import Finding, Report
from kernelparity.reports.titles import title
from kernelparity.runner.outcome_records import record_of
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.case_regions import RegionSet, region_names
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.faults import Fault, Reproducer, changed_from


def bundle_of(
    frame: Report,
    results: BatchResults,
    faults: Sequence[Fault],
    origin: Origin | None,
    seconds: float,
    functions: Mapping[str, str] | None = None,
) -> Bundle:
    """`frame` is the report without results or findings. A partial report gets no records.

    `functions` are a Python port's, by op.
    """
    taken = {fault.id for fault in faults} | {entry.id for entry in frame.stale}
    for fault in faults:
        fault.id = fault.id or _unused_id(fault, results, taken)
        taken.add(fault.id)
    findings, files = [], {}
    for fault in faults:
        # A known finding's own case may not have been run. Another of its cases then stands in.
        stand_ins = (Reproducer(mismatch, shrunk=False) for mismatch in fault.mismatches)
        if not (reproducer := fault.reproducer or next(stand_ins, None)):
            continue
        finding, case_file = _finding_of(fault, reproducer, results, faults)
        if functions:
            called = [finding.op, *(call.op.name for call in reproducer.earlier)]
            finding = replace(finding, functions={op: functions.get(op, "") for op in called})
        files[finding.case_file] = case_file
        if not (frame.partial or fault.varies):
            finding = replace(finding, records=[record_of(fault, faults, results, origin).text])
        findings.append(finding)
    glossary = {t.name: t.description for t in results.op.rule.allowances}
    glossary |= {quirk.name: quirk.description for quirk in results.op.quirks}
    if results.comparator.baseline:
        glossary[BOTH_RIGHT.name] = BOTH_RIGHT.description
    result = replace(results.result(seconds), family=family_of(results.op))
    costly = [fault.id for fault in faults if any(m.lost_process for m in fault.mismatches)]
    skipped = [
        replace(s, findings=costly) if s.reason == "abandoned" else s for s in result.skipped
    ]
    result = replace(result, skipped=skipped)
    report = replace(frame, results=[result], findings=findings, glossary=glossary)
    return Bundle(report, files)


def _unused_id(fault: Fault, results: BatchResults, taken: set[str]) -> str:
    """It goes by the fault's conditions, since its smallest case may differ from seed to seed."""
    conditions = sorted(map(sorted, fault.conditions))
    named = repr(
        (backend_key(results.backend), results.op.name, *fault.symptom.without_wording, conditions)
    )
    while (digest := hashlib.sha256(named.encode()).hexdigest()[:10]) in taken:
        named += "+"
    return digest


def _finding_of(
    fault: Fault, reproducer: Reproducer, results: BatchResults, faults: Sequence[Fault]
) -> tuple[Finding, bytes]:
    """The finding, and the content of its case file."""
    op, smallest, case = results.op, reproducer.mismatch, reproducer.mismatch.case
    large = case.work + sum(call.case.work for call in reproducer.earlier) > INLINE_ELEMENTS
    case_file = f"findings/{fault.id}.json{'.gz' if large else ''}"
    order = {name: rank for rank, name in enumerate(results.regions or region_names(op, case))}

    def in_order(regions: RegionSet) -> list[str]:
        def rank(region: str) -> int:
            # Any bound on a size takes the place of that size's first region in the coverage.
            bound = bound_named(region, smallest.regions.sizes)
            return order.get(
                bound._replace(relation="more than", limit=1).name if bound else region, -1
            )

        return sorted(regions, key=lambda region: (rank(region), "at most" in region, region))

    failures = [smallest, *fault.mismatches]
    worst = max(failures, key=lambda mismatch: mismatch.error)
    passes = Evidence(fault.symptom, [], (regions for _, regions in results.passes)).passing
    occurrences = max(len(fault.mismatches), 1)  # its own case, if the batch has no other
    changed = (other.id for mismatch in failures for other in changed_from(faults, mismatch))
    finding = Finding(
        id=fault.id,
        backend=results.backend,
        op=op.name,
        status="known" if fault.is_known else "new",
        kind=smallest.symptom.kind,
        output=smallest.symptom.output,
        severity=min((mismatch.severity for mismatch in failures), key=SEVERITIES.index),
        symptoms=sorted(fault.labels_on_rerun | {m.symptom.label(m.severity) for m in failures}),
        title="",
        case=case_file if large else encode_case(op.name, case),
        case_file=case_file,
        smallest=smallest.example(),
        worst=worst.example() if worst.error > smallest.error else None,
        earlier=[format_call(call.op.name, call.case) for call in reproducer.earlier],
        flaky=reproducer.flaky,
        varies=fault.varies,
        shrunk=reproducer.shrunk,
        conditions=list(map(in_order, fault.conditions)),
        regions=in_order(smallest.regions.touched | smallest.failing.touched),
        sizes={str(measure): size for measure, size in smallest.failing.largest.items()},
        occurrences=occurrences,
        matching=occurrences + sum(any(map(each.meets, fault.conditions)) for each in passes),
        tensorflow_attrs={n: encode_attr(value) for n, value in op.tensorflow_attrs(case).items()},
        reason=fault.reason,
        unrecorded=fault.is_known and fault.needs_record,
        differs_from="" if fault.is_known else next(changed, ""),
        route=results.comparator.capabilities.route,
    )
    named = title(
        finding,
        several_outputs=len(op.outputs) > 1,
        detail=fault.symptom.detail,
        oracle=results.comparator.oracle_name,
    )
    stored = StoredCase(op, case, reproducer.earlier, results.backend)
    return replace(finding, title=named), case_file_bytes(stored, compressed=large)
