"""Cases that differ from a given one in a single feature, for experiments on a fault."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kernelparity.core.cases import LAYOUTS, Array, Case, input_name, string_array
from kernelparity.core.dtypes import is_inexact, numpy_dtype
from kernelparity.core.floats import parts
from kernelparity.ops.record import Op

# Tensors by name, each with one of its axes.
Axes = Sequence[tuple[str, int]]

_MOST_PAIRED = 6
_MOST_ADDED_ELEMENTS = 2**20
_NUMBERS = (1, 0, 3, -1, -6, 100, 0.5, 0.1, 1000.3, 2**20 + 1, 1e-12, 1e12, np.nan, np.inf)
_STRINGS = (b"b", b"Az 9", b"\0", b"\xff", "é".encode())


class Quantity(NamedTuple):
    """A length or an integer of a case, and the case with another number there."""

    value: int
    set_to: Callable[[int], Case | None]


def equal_axes(case: Case) -> Iterator[Axes]:
    """Axes of equal length may have to stay equal: all of them, some pair, or none."""
    by_length, by_shape = defaultdict(list), defaultdict(list)
    for name, tensor in case.tensors():
        for axis, length in enumerate(tensor.shape):
            by_length[length].append((name, axis))
            by_shape[tensor.shape, axis].append((name, axis))
    few = [axes for axes in by_length.values() if len(axes) <= _MOST_PAIRED]
    pairs = [pair for axes in few for pair in itertools.combinations(axes, 2)]
    alone = [[axis] for axes in by_length.values() for axis in axes]
    return iter(
        dict.fromkeys(map(tuple, [*by_shape.values(), *by_length.values(), *pairs, *alone]))
    )


def taking(case: Case, axes: Axes, indices: Array) -> Case:
    """With only those indices along each of the axes."""
    tensors = dict(case.tensors())
    for name, axis in axes:
        tensors[name] = tensors[name].take(indices, axis)
    return case.having(**{name: tensors[name] for name, _ in axes})


def with_dtype(case: Case, inputs: Sequence[str], dtype: str) -> Case:
    def cast(tensor: Array) -> Array:
        drops_parts = tensor.dtype.kind == "c" and not dtype.startswith("complex")
        return (tensor.real if drops_parts else tensor).astype(numpy_dtype(dtype))

    return case.having(**{n: cast(t) for n, t in case.tensors() if input_name(n) in inputs})


def quantities(case: Case) -> Iterator[Quantity]:
    tensors = dict(case.tensors())
    for name, value in {**tensors, **case.attrs}.items():
        is_single = isinstance(value, np.ndarray) and value.size == 1
        if type(value) is int or (is_single and value.dtype.kind in "iu"):
            yield Quantity(int(np.ravel(value)[0]), partial(_with_integer, case, name, value))
        elif is_single and value.dtype.kind == "O":
            yield Quantity(len(value.item()), partial(_with_string_length, case, name, value))
    for axes in equal_axes(case):
        name, axis = axes[0]
        yield Quantity(tensors[name].shape[axis], partial(_with_length, case, axes))


def _with_integer(case: Case, name: str, old: Any, new: int) -> Case | None:
    with suppress(OverflowError):
        number = np.array(new, np.asarray(old).dtype)
        return case.having(**{name: new if type(old) is int else number.reshape(old.shape)})
    return None


def _with_string_length(case: Case, name: str, old: Array, length: int) -> Case:
    string = old.item()[:length].ljust(length, b"a")
    return case.having(**{name: string_array([string]).reshape(old.shape)})


def _with_length(case: Case, axes: Axes, length: int) -> Case | None:
    """The elements repeat. An axis of no length grows plain ones. None if it would be too large."""
    tensors = dict(case.tensors())
    for name, old in tensors.items():
        lengths = (length if (name, axis) in axes else n for axis, n in enumerate(old.shape))
        if math.prod(max(n, 1) for n in lengths) > _MOST_ADDED_ELEMENTS + 4 * case.elements:
            return None
    for name, axis in axes:
        old = tensors[name]
        if old.shape[axis]:
            tensors[name] = old.take(np.arange(length) % old.shape[axis], axis)
        else:
            shape = (*old.shape[:axis], length, *old.shape[axis + 1 :])
            tensors[name] = np.full(shape, b"a" if old.dtype.kind == "O" else 1, old.dtype)
    return case.having(**tensors)


def variants(op: Op, case: Case, attr_values: Mapping[str, Sequence[Any]]) -> Iterator[Case]:
    """In another dtype, attribute, layout, rank or kind of value. `quantities` has the rest."""
    for inputs in op.tied_inputs:
        dtypes = op.dtypes_of(inputs[0])
        yield from (with_dtype(case, inputs, d) for d in dtypes if "string" not in dtypes)
    for name, values in attr_values.items():
        yield from (case.having(**{name: value}) for value in values)
    yield from (replace(case, layout=layout) for layout in LAYOUTS)
    by_shape = defaultdict[tuple[int, ...], dict[str, Array]](dict)
    for name, tensor in case.tensors():
        by_shape[tensor.shape][name] = tensor
    alone = [{name: tensor} for name, tensor in case.tensors()]
    for tensors in *(group for group in by_shape.values() if len(group) > 1), *alone:
        for changed in zip(*map(_changes, tensors.values()), strict=False):
            yield case.having(**dict(zip(tensors, changed, strict=True)))
    # An empty tensor often stands for one that is absent, and would have another's shape.
    for (name, tensor), shape in itertools.product(case.tensors(), by_shape):
        if not tensor.size and tensor.dtype.kind != "O":
            yield case.having(**{name: np.ones(shape, tensor.dtype)})


def _changes(tensor: Array) -> Iterator[Array]:
    """Other shapes. Then other values: in all elements, and in the first or the last alone."""
    yield from (tensor.ravel(), tensor.squeeze(), tensor[None], tensor[..., None, None])
    yield np.stack([tensor, tensor])
    old = parts(tensor.flatten())  # a complex number counts as its two floats
    for part in slice(None), *([slice(1), slice(-1, None)] if old.size > 1 else []):
        for values in _other_values(old[part]):
            changed = tensor.flatten()
            parts(changed)[part] = values
            yield changed.reshape(tensor.shape)


def _other_values(old: Array) -> Iterator[Array]:
    if old.dtype.kind == "O":
        yield string_array([string.upper() for string in old])
        yield string_array([b"b" * len(string) for string in old])
        # What a decoder makes of them, which a port that compares text takes for the same.
        yield string_array([string.decode("utf-8-sig", "replace").encode() for string in old])
        for start in _STRINGS:
            yield string_array([(start + string)[: len(string) or None] for string in old])
    else:
        yield from (
            np.full(old.shape, n) for n in _NUMBERS if type(n) is int or is_inexact(old.dtype)
        )
        yield from (old * np.array(factor) for factor in (-1, 2, 1.1, 0.5))
        yield from (old + 1, old + np.arange(old.size), np.flip(old))
