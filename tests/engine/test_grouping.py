"""Faults of one kind in one op are kept apart."""

import pytest

CRASHES = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    if bins.size and (arr.size == 0 or arr.ndim != 1 or weights.ndim == 0):
        raise RuntimeError
    return bins
"""
MASKED_CRASHES = """
CAPABILITIES = {"DenseBincount": {"dtypes": ["int32", "float32"]}}

def dense_bincount(input, size, weights, binary_output):
    if binary_output and input.size and size.all():
        raise RuntimeError
    bins = reference.dense_bincount(input, size, weights, binary_output)
    if bins.size and input.size == 0:
        raise RuntimeError
    return bins * 2 if bins.dtype.kind == "i" else bins
"""
NANS = """
def complex_abs(x):
    y = reference.complex_abs(x)
    y = np.where(np.isnan(x.imag) & np.isfinite(x.real), np.abs(x.real), y)
    return np.where(np.isnan(x.real) & np.isinf(x.imag), y.dtype.type(np.nan), y)
"""
EMPTY_WEIGHTS = """
def dense_bincount(input, size, weights, binary_output):
    if weights.ndim == 2 and len(weights) and not weights.size and weights.shape != input.shape:
        raise ValueError
    return reference.dense_bincount(input, size, weights, binary_output)
"""


def test_a_rare_crash_does_not_swallow_two_sure_ones(check):
    findings = check(CRASHES, "Bincount", cases=550).findings
    needed = [set(regions) for finding in findings for regions in finding.conditions]
    assert sum("shape: no elements" in regions for regions in needed) == 1
    assert sum("shape: rank 2 or more" in regions for regions in needed) == 1
    assert 2 <= len(findings) <= 3
    assert all(finding.occurrences > finding.matching / 2 for finding in findings)


def test_two_faults_with_nan_are_two_findings(check):
    findings = check(NANS, "ComplexAbs", cases=550).findings
    assert sorted("inf" in finding.smallest.call for finding in findings) == [False, True]


def test_wrong_values_in_one_dtype_do_not_blur_two_crashes(check):
    findings = check(MASKED_CRASHES, "DenseBincount", cases=550).findings
    crashes = [finding for finding in findings if finding.kind == "crashed"]
    calls = [finding.smallest.call for finding in crashes]
    shown = {("input=array([], int32)" in call, "binary_output=True" in call) for call in calls}
    assert shown == {(False, True), (True, False)}
    assert not any("int32 weights" in finding.title for finding in crashes)


@pytest.mark.parametrize("seed", range(3))
def test_what_a_few_failures_share_by_chance_is_no_condition(check, seed):
    (finding,) = check(EMPTY_WEIGHTS, "DenseBincount", cases=550, seed=seed).findings
    assert finding.conditions == [["weights: empty weights of rank 2"]]


THREE_REFUSALS = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    if arr.ndim not in (1, 2) or (weights.ndim and len(weights) and weights.shape != arr.shape):
        raise ValueError
    return bins
"""


def test_a_refusal_that_follows_no_region_does_not_swallow_two_that_do(check):
    titles = " ".join(finding.title for finding in check(THREE_REFUSALS, "Bincount").findings)
    assert ("rank 0" in titles, "rank 3 or more" in titles) == (True, True)


TWO_MESSAGES = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    if arr.ndim > 1:
        raise ValueError(f"a tensor of shape {arr.shape} and dtype {weights.dtype} is no vector")
    if arr.size and not weights.size:
        raise ValueError("the weights are missing")
    return bins
"""
QUOTES_ITS_INPUT = """
def string_to_hash_bucket_fast(input, num_buckets):
    if num_buckets > 0 and input.size and len(input.flat[0]) > 8:
        raise ValueError(f"too long: {input.flat[0].decode('latin-1')}")
    return reference.string_to_hash_bucket_fast(input, num_buckets)
"""


def test_refusals_in_other_words_are_other_findings(check):
    findings = check(TWO_MESSAGES, "Bincount").findings
    said = sorted(finding.smallest.actual.message[-7:] for finding in findings)
    assert said == [" vector", "missing"]


def test_a_refusal_that_quotes_its_input_is_one_finding(check):
    (finding,) = check(QUOTES_ITS_INPUT, "StringToHashBucketFast").findings
    assert finding.smallest.elements == 1


ASSERTS = """
def bincount(arr, size, weights):
    try:
        return reference.bincount(arr, size, weights)
    except ValueError:
        raise AssertionError from None
"""


def test_one_way_to_crash_on_every_invalid_call_is_one_finding(check):
    (finding,) = check(ASSERTS, "Bincount").findings
    assert finding.title == "crashes on an input that TensorFlow rejects"


CRASHES_ON_BOTH_KINDS = """
def cumsum(x, axis, exclusive, reverse):
    if (axis < 0).any() and (x.size > 3 or axis.ndim or not x.ndim):
        raise KeyError
    return reference.cumsum(x, axis, exclusive, reverse)
"""


def test_a_crash_on_valid_and_invalid_calls_is_shown_by_a_valid_one(check):
    findings = check(CRASHES_ON_BOTH_KINDS, "Cumsum").findings
    widest = max(findings, key=lambda finding: finding.occurrences)
    assert widest.smallest.expected.status == "ok"


CRASHES_ON_INVALID_CALLS_AND_ONE_VALID = """
def cumsum(x, axis, exclusive, reverse):
    if x.shape == (0,) and x.dtype == np.float32 and not (axis.any() or exclusive or reverse):
        raise KeyError
    if not axis.ndim and x.ndim and axis >= x.ndim:
        raise KeyError
    return reference.cumsum(x, axis, exclusive, reverse)
"""


def test_a_crash_that_shrinks_to_a_valid_call_is_not_put_down_to_invalid_ones(check):
    findings = check(CRASHES_ON_INVALID_CALLS_AND_ONE_VALID, "Cumsum", cases=60).findings
    valid = [finding for finding in findings if finding.smallest.expected.status == "ok"]
    assert valid
    assert [finding.title for finding in valid if "rejects" in finding.title] == []
