"""The tolerance for results that may come in any order."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np

from kernelparity.comparison.rule import Allowance, Outputs, Reordering, Rule
from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import is_inexact
from kernelparity.core.errors import CannotRun
from kernelparity.core.floats import ordinal, parts

ANY_ORDER = Allowance(
    "any-order", "The op leaves the order of its results open, so a port may give them in any."
)


def any_order(
    *outputs: str, axis: int = -1, when: Callable[[Case], bool] = lambda case: True
) -> Rule:
    """The entries along `axis` may come in any order, in the cases for which `when` is true.

    The named outputs, or all, are permuted together. Each index of the earlier axes has an order
    of its own, and the later axes move with their entry. A negative axis counts from the last
    axis of the first of these outputs.
    """
    reordering = Reordering(ANY_ORDER, when, partial(_in_expected_order, outputs, axis))
    return Rule([ANY_ORDER], reorderings=[reordering])


def _in_expected_order(
    named: Collection[str], axis: int, expected: Outputs, actual: Outputs
) -> Outputs:
    if strays := set(named) - set(expected):
        raise CannotRun(f"any_order names {min(strays)}, which is no output. Mend the op's rule.")
    names = list(named or expected)
    shape = expected[names[0]].shape
    if not -len(shape) <= axis < len(shape):
        return actual
    leading = shape[: axis % len(shape) + 1]
    if any(expected[name].shape[: len(leading)] != leading for name in names):
        raise CannotRun(f"any_order cannot permute {names} together. Mend the op's rule.")
    if not any(expected[name].size for name in names):
        return actual

    def entries(tensor: Array) -> Array:
        trailing = math.prod(tensor.shape[len(leading) :])
        return tensor.reshape(math.prod(leading[:-1]), leading[-1], trailing)

    # Sorting both sides pairs each entry with its like. Exact outputs decide before floats do.
    by_rank = sorted(names, key=lambda name: is_inexact(expected[name].dtype))
    wanted, given = (
        np.lexsort([key for name in by_rank for key in _keys(entries(side[name]))][::-1])
        for side in (expected, actual)
    )
    source = np.take_along_axis(given, np.argsort(wanted), axis=1)[..., None]
    moved = {name: np.take_along_axis(entries(actual[name]), source, axis=1) for name in names}
    return {name: moved.get(name, tensor).reshape(tensor.shape) for name, tensor in actual.items()}


def _keys(entries: Array) -> Iterator[Array]:
    """An integer or bool sort key for each number in an entry. All NaNs are equal."""
    flat = parts(entries)
    if is_inexact(flat.dtype):
        flat = np.where(np.isnan(flat), np.iinfo(np.int64).max, ordinal(flat))
    elif flat.dtype.kind == "O":
        flat = np.unique(flat, return_inverse=True)[1]
    yield from np.moveaxis(flat.reshape(*entries.shape[:2], -1), 2, 0)
