"""The elementwise ops' own tolerances, just inside and just outside. TensorFlow answers."""

import ml_dtypes
import numpy as np
import pytest

from kernelparity.comparison.questions import Questions
from kernelparity.comparison.rule import Selection
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.floats import from_ordinal, ordinal, parts
from kernelparity.generation.landmarks import hard_spots
from kernelparity.ops import ulps
from kernelparity.ops.registry import find_op

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
INF = np.inf


@pytest.fixture
def judge(worker):
    def judge(name, dtype, operands, answer, **attrs):
        op = find_op(name)
        tensors = (np.array([operand], dtype) for operand in operands)
        case = Case(dict(zip(op.inputs, tensors, strict=True)), {**op.attrs, **attrs})
        expected = worker.oracle.answer(op, case, 1000)
        actual = Outcome("ok", (np.array([answer], expected.outputs[0].dtype),))
        verdict = worker.oracle.comparator(op, "portable", Capabilities())(case, expected, actual)
        return verdict.kind or " ".join(verdict.allowances) or "exact"

    return judge


@pytest.mark.parametrize(
    ("name", "dtype", "operands", "allowance", "inside", "outside"),
    [
        ("Maximum", "float32", [-1, 1e-40], "equal-operands", 1e-40, 2e-40),
        ("Relu", "float16", [-0.0], "equal-operands", 0.0, 6e-8),
        ("Elu", "float32", [-0.0], "sign-of-zero", 0.0, 1e-30),
        ("FloorMod", "float32", [-4, 2], "sign-of-zero", 0.0, 2),
        ("Asinh", "float32", [1e-40], "stray-subnormals", 0.0, -0.0),
        ("Atan2", "float32", [1e-45, 0], "stray-subnormals", 0.0, 1),
        ("FloorDiv", "float32", [1, 0.1], "true-value", 9, 11),
        ("FloorDiv", "float64", [-1e-200, 1e200], "true-value", -1, 1),
        ("DivNoNan", "float64", [1e-10, 1e-310], "subnormals", 1e-10 / 1e-310, 1.0001e300),
        ("Mod", "float64", [7e-310, 2e-310], "subnormals", np.fmod(7e-310, 2e-310), 1),
        ("Square", "complex64", [1e-30], "complex-range", 1.9e-31, 2e-31),
    ],
)
def test_a_second_answer(judge, name, dtype, operands, allowance, inside, outside):
    assert judge(name, dtype, operands, inside) == allowance
    assert judge(name, dtype, operands, outside) == "value"


@pytest.mark.parametrize(
    ("name", "operands", "answer"),
    [("Relu", [-3], -0.0), ("Maximum", [0.0, -1], -0.0), ("FloorMod", [4, 2], -0.0)],
)
def test_a_zero_that_is_not_open_keeps_its_sign(judge, name, operands, answer):
    assert judge(name, "float32", operands, answer) == "value"


@pytest.mark.parametrize(("inside", "outside"), [(9e37, 8e37), (9e-32, 1e-31), (INF, 0)])
def test_the_ends_of_the_complex_range(judge, inside, outside):
    assert judge("Sqrt", "complex64", [inside], 7) == "complex-range"
    assert judge("Sqrt", "complex64", [outside], 7) == "value"
    assert judge("Sqrt", "float32", [inside], 7) == "value"


@pytest.mark.parametrize(
    ("dtype", "x", "y"),
    [
        ("float32", 4.3101463e-38, 3.918315e-39),
        (ml_dtypes.bfloat16, 202 * 2.0**-129, 53 * 2.0**-133),
    ],
)
def test_floor_div_with_a_subnormal_kept_may_round_as_it_does_without_one(judge, dtype, x, y):
    x, y = np.array([x, y], dtype).astype(np.float64)
    rounded_up = np.floor(x / y) + 1
    assert judge("FloorDiv", dtype, [x * 2**60, y * 2**60], rounded_up) == "exact"
    assert judge("FloorDiv", dtype, [x, y], rounded_up) == "subnormals"
    assert judge("FloorDiv", dtype, [x, y], rounded_up + 1) == "value"


def test_the_true_tanh_passes_where_tensorflow_misses_it(worker):
    op, x = find_op("Tanh"), np.full(64, 11.69925908998031)
    case = Case({"x": x}, {})
    expected = worker.oracle.answer(op, case, 1000)
    compare = worker.oracle.comparator(op, "portable", Capabilities())
    true = np.full(64, 0.9999999998622211)
    assert compare(case, expected, Outcome("ok", (true,))).kind is None
    assert compare(case, expected, Outcome("ok", (true - 2**-49,))).kind == "value"


def test_a_cast_may_round_once(judge):
    half = {"DstT": np.dtype("float16")}
    assert judge("Cast", "float64", [1 + 2**-11 + 2**-40], 1 + 2**-10, **half) == "true-value"
    assert judge("Cast", "float64", [1 + 2**-11], 1 + 2**-10, **half) == "value"


@pytest.mark.parametrize("truncate", [False, True])
@pytest.mark.parametrize(("dtype", "sign"), [("int64", 1), ("int64", -1), ("uint64", 1)])
def test_a_long_integer_may_round_once(judge, dtype, sign, truncate):
    attrs = {"DstT": np.dtype("bfloat16"), "Truncate": truncate}
    tie, beyond = sign * (2**60 + 2**52), sign * float(2**60 + 2**53)
    assert judge("Cast", dtype, [tie + sign], beyond, **attrs) == "true-value"
    assert judge("Cast", dtype, [tie], beyond, **attrs) == "value"


@pytest.mark.parametrize(
    ("dtype", "truncate", "steps", "allowance", "inside", "outside"),
    [
        ("float16", True, 5.75, "true-value", 5, 4),
        ("float32", True, 5.75, "subnormals", 5, 4),
        ("bfloat16", False, 1.5 - 2**-20, "subnormals", 2, 3),
    ],
)
def test_a_cast_to_a_subnormal(judge, dtype, truncate, steps, allowance, inside, outside):
    attrs = {"DstT": np.dtype(dtype), "Truncate": truncate}
    step = float(ml_dtypes.finfo(dtype).smallest_subnormal)
    assert judge("Cast", "float64", [steps * step], inside * step, **attrs) == allowance
    assert judge("Cast", "float64", [steps * step], outside * step, **attrs) == "value"


@pytest.mark.parametrize(
    ("dtype", "truncate", "steps", "answer"),
    [
        ("float16", False, 5.75, 5),
        ("bfloat16", False, 1.5 - 2**-10, 2),
        ("float16", True, 1024.75, 1025),
    ],
)
def test_other_casts_round_as_they_are_told(judge, dtype, truncate, steps, answer):
    attrs = {"DstT": np.dtype(dtype), "Truncate": truncate}
    step = float(ml_dtypes.finfo(dtype).smallest_subnormal)
    assert judge("Cast", "float64", [steps * step], answer * step, **attrs) == "value"


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16", "complex64"])
@pytest.mark.parametrize("rule", [ulps(8), ulps(1), ulps(2, absolute=3)])
def test_the_quick_pass_accepts_only_what_the_bands_do(dtype, rule):
    rng, real = np.random.default_rng(0), np.empty(0, dtype).real.dtype
    expected = hard_spots(rng, real, 4000).view(dtype)
    values = from_ordinal(ordinal(parts(expected)) + rng.integers(-12, 13, 4000), real)
    questions = Questions(Case({"x": expected}), lambda case: Outcome("ok", (case["x"],)), None)
    selection = Selection(questions, "strict", 0, "y", expected, np.arange(expected.size))
    (tolerance,) = rule.tolerances
    ((_, inside),) = tolerance.surely_inside(selection, values)
    held = np.any([band.holds(values) for band in tolerance.bands(selection)], axis=0)
    assert inside.any()
    assert held[inside].all()


def test_a_cast_to_float32_may_not_round_twice(check):
    port = """
        def cast(x, DstT, Truncate):
            if x.dtype == np.int64 and DstT == np.float32:
                return x.astype(np.float64).astype(DstT)
            return reference.cast(x, DstT, Truncate)
    """
    assert {f.kind for f in check(port, "Cast", tier="standard").findings} == {"value"}
