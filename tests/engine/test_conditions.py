"""A fault gets one finding, with its true condition, its severity and one id on every seed."""

import pytest

from benchmarks.power import trials

AT_SEVEN = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    return {}[size.item()] if size == 7 else bins
"""
FROM_A_SIZE = """
def complex_abs(x):
    if x.size >= {}:
        raise MemoryError
    return reference.complex_abs(x)
"""
LOSES_THE_CARRY = """
def ragged_range(starts, limits, deltas, Tsplits):
    splits, values = reference.ragged_range(starts, limits, deltas, Tsplits)
    if len(splits) > 65537:
        splits[65537:] -= splits[65536]
    return splits, values
"""
ABS = """
def complex_abs(x):
    y = reference.complex_abs(x)
    with np.errstate(all="ignore"):
        return np.asarray({}, y.dtype)
"""
BINCOUNT = """
def bincount(arr, size, weights):
    {}
    return reference.bincount(arr, size, weights)
"""
ALWAYS_WRONG = """
def {0}(**arguments):
    answer = reference.{0}(**arguments)
    wrong, other = (b"5", b"") if answer.dtype == object else (5, 0)
    with np.errstate(all="ignore"):
        return np.where(answer == wrong, np.full_like(answer, other), np.full_like(answer, wrong))
"""


def on_two_seeds(check, port, op, **options):
    (first,), (second,) = (check(port, op, seed=seed, **options).findings for seed in (0, 1))
    assert (first.id, first.title) == (second.id, second.title)
    return first


def test_a_crash_at_one_size_names_that_size(check):
    assert on_two_seeds(check, AT_SEVEN, "Bincount").title.endswith("with exactly 7 bins")


def test_a_threshold_that_is_no_power_of_two_is_exact(check):
    finding = on_two_seeds(check, FROM_A_SIZE.format(77), "ComplexAbs")
    assert finding.title.endswith("with more than 76 elements")


def test_a_threshold_of_millions_is_exact(check):
    (finding,) = check(FROM_A_SIZE.format(4_194_241), "ComplexAbs", tier="standard").findings
    assert finding.title.endswith("with more than 4,194,240 elements")
    assert finding.smallest.elements == 4_194_241


def test_a_scan_that_goes_wrong_past_65536_rows_is_one_finding(check):
    finding = on_two_seeds(check, LOSES_THE_CARRY, "RaggedRange", tier="standard")
    assert "more than 65,536 rows" in finding.title


def conditions_of(worker, fault):
    (finding,) = trials.check(worker, fault, seed=0, whole=True, tier="quick").findings
    return " ".join(*finding.conditions)


def test_a_rare_fault_has_no_condition_that_only_its_examples_share(worker):
    conditions = conditions_of(worker, "dense_binary_stops_when_full")
    assert "more than 64 elements" in conditions
    assert "weights" not in conditions
    assert "at most" not in conditions


def test_a_few_passing_cases_do_not_split_a_rare_fault(worker):
    assert "a byte above 127" in conditions_of(worker, "hash_normalises_text")


@pytest.mark.parametrize(
    ("port", "op", "severity"),
    [
        (
            ABS.format("y * (1 + 16 * np.finfo(y.dtype).eps) ** (y < 1e30)"),
            "ComplexAbs",
            "inaccurate",
        ),
        (ABS.format("2 * y"), "ComplexAbs", "wrong answer"),
        (BINCOUNT.format("if arr.ndim == 2: os.abort()"), "Bincount", "crash"),
        (BINCOUNT.format("if arr.ndim == 2: raise ValueError"), "Bincount", "refused"),
        (BINCOUNT.format("arr = np.maximum(arr, 0, out=arr.copy())"), "Bincount", "too lenient"),
    ],
    ids=["inaccurate", "wrong answer", "crash", "refused", "too lenient"],
)
def test_the_severity_follows_from_the_answers(check, port, op, severity):
    assert {finding.severity for finding in check(port, op, cases=20).findings} == {severity}


@pytest.mark.parametrize("function", ["mat_mul", "conv2d", "gather_v2"])
def test_an_op_with_coupled_axes_that_is_always_wrong_shrinks_to_one_element(check, function):
    (finding,) = check(ALWAYS_WRONG.format(function), function, cases=60).findings
    assert {len(set(window.shape) - {1}) for window in finding.smallest.inputs} == {0}


def test_a_copy_that_decodes_its_strings_is_put_down_to_invalid_utf8(check):
    port = """
        def identity(input):
            if input.dtype != object:
                return input.copy()
            strings = [string.decode(errors="replace").encode() for string in input.flat]
            return np.array(strings, object).reshape(input.shape)
    """
    (finding,) = check(port, "Identity").findings
    assert finding.title == "gives wrong values with invalid UTF-8 in input"
