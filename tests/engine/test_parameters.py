"""Follow-up cases that change one parameter."""

from itertools import pairwise

import numpy as np
import pytest

from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.plan import Batch, plan
from kernelparity.ops import Case, Op
from kernelparity.ops.registry import find_op
from kernelparity.runner.defaults import CATALOG_CASES


def changes(op, seed):
    """Neighbours in a batch that share all of their arguments but one."""
    batch = Batch(seed, CATALOG_CASES, "standard", fixed=False, swept=False)
    for first, second in pairwise(recipe() for recipe in plan(op, Capabilities(), batch)):
        names = [name for name in (*first.inputs, *first.attrs) if first[name] is not second[name]]
        if len(names) == 1:
            yield names[0], first, second


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("Conv2D", {"strides", "padding", "explicit_paddings", "dilations"}),
        ("MaxPool", {"ksize", "strides", "padding", "explicit_paddings"}),
        ("Cumsum", {"axis", "exclusive", "reverse"}),
        ("LRN", {"depth_radius", "bias", "alpha", "beta"}),
        ("Transpose", {"perm"}),
        ("Pad", {"paddings"}),
    ],
)
def test_each_parameter_changes_alone_and_keeps_the_size_of_the_answer(name, parameters, seed):
    op = find_op(name)
    assert parameters <= {
        parameter
        for parameter, first, second in changes(op, seed)
        if op.output_size(first) == op.output_size(second) > 0
    }


def test_an_op_of_the_users_gets_only_the_attributes_that_its_generator_makes():
    def valid(draw):
        x = draw.rng.random((draw.size("rows", 1, 9), 3), np.float32)
        return Case({"a": x, "b": x}, {"transpose_a": True})

    inputs = {"a": ["float32"], "b": ["float32"]}
    op = Op(name="MatMul", inputs=inputs, attrs={"transpose_a": False}, outputs=["y"], valid=valid)
    cases = [recipe() for recipe in plan(op, Capabilities(), Batch(0, 50, "standard"))]
    assert {case["transpose_a"] for case in cases} == {True}
