"""Reductions and scans: calls behind public bug reports. The values are TensorFlow's."""

import random

import numpy as np
import pytest

from kernelparity import reference
from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.choices import generate
from kernelparity.generation.draw import Draw, largest_pin
from kernelparity.ops import reduced_count
from kernelparity.ops.registry import find_op

OF_NOTHING = {"Max": -np.inf, "Min": np.inf, "Mean": np.nan, "Prod": 1, "All": True}


def every_sweep(name):
    op = find_op(name)
    for pins in op.sweeps:
        if largest_pin(pins) <= 2**15:
            yield generate(op.valid, Draw(random.Random(0).randrange, Capabilities(), pins, True))


@pytest.mark.parametrize(("name", "value"), OF_NOTHING.items())
def test_a_reduction_over_an_empty_axis(name, value):
    op = find_op(name)
    empty = np.zeros((2, 0), bool if name == "All" else np.float32)
    np.testing.assert_array_equal(getattr(reference, op.function)(empty, 1), [value] * 2)
    assert any(op.output_size(case) and not reduced_count(case) for case in every_sweep(name))


def test_an_integer_sum_does_not_pass_through_float32():
    assert reference.sum(np.int32([2**24, 2**24, 3]), 0) == 33554435


def test_an_integer_mean_does_not_wrap_and_rounds_towards_zero():
    assert reference.mean(np.int32([[-7, 0], [2**31 - 1] * 2]), 1).tolist() == [-3, 2**31 - 1]


def test_the_largest_of_86_is_found_at_every_place():
    assert reference.arg_max(np.eye(86, dtype=np.float32)[43], 0) == 43
    cases = (case for case in every_sweep("ArgMax") if case["input"].shape[-1] == 86)
    assert {*range(86)} == {at for case in cases for at in reference.arg_max(**case.inputs)}


@pytest.mark.parametrize("name", ["Prod", "Cumprod"])
def test_long_products_neither_overflow_nor_wrap_to_zero(name):
    long = [case for case in every_sweep(name) if 301 in next(case.tensors())[1].shape]
    long = [case for case in long if case.choices.get("mask", "none") == "none"]  # zeros on purpose
    assert len(long) >= 14
    for case in long:
        result = getattr(reference, name.lower())(**case.inputs, **case.attrs)
        assert np.all(np.isfinite(result) & (result != 0)), case.choices
