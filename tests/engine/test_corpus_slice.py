"""A quick, seeded slice of both corpora. `python -m benchmarks.power` runs them whole."""

import pytest

from benchmarks.corpus import CORRECT_PORTS, FAULTS
from benchmarks.power.trials import check, largest_input, told_apart
from kernelparity.ops.registry import DEEP_OPS

SLICE = [
    "hash_signed_bytes",
    "hash_buckets_in_32_bits",
    "bincount_masks_by_multiplying",
    "bincount_validates_first_block",
    "dense_spills_into_next_row",
    "dense_index_in_32_bits",
    "range_length_in_double",
    "range_scan_loses_carry",
    "abs_nan_real_beats_infinity",
    "abs_drops_vector_tail",
]


def quick(worker, name):
    return check(worker, name, seed=0, whole=True, tier="quick", cases=400)


@pytest.mark.parametrize("name", SLICE)
def test_a_planted_fault_gets_a_few_small_findings(worker, name):
    findings = quick(worker, name).findings
    assert 1 <= len(findings) <= 3
    assert max(largest_input(f.smallest) for f in findings) <= max(8, 2 * FAULTS[name].needs)


@pytest.mark.parametrize("name", ["abs_rare_values", "hash_values", "dense_mixed"])
def test_three_faults_in_one_op_are_told_apart(worker, name):
    assert told_apart(name, quick(worker, name))


@pytest.mark.parametrize(
    "name",
    [name for op in DEEP_OPS for name, port in CORRECT_PORTS.items() if port.op == op.function],
)
def test_a_correct_port_is_not_blamed(worker, name):
    report = quick(worker, name)
    assert not report.findings
    assert report.results[0].compared > 400
