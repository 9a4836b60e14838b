"""Follow-up cases that change one parameter."""

from itertools import pairwise

import pytest

from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.plan import Batch, plan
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
