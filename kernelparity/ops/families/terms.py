"""Reworking the terms of a reduction or a scan, so that each of very many still shows.

The functions take and give a matrix, with the terms of one result in each row.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.core.dtypes import is_inexact
from kernelparity.core.floats import widen
from kernelparity.generation.draw import Draw
from kernelparity.generation.masks import masked

# The logarithms of a row's factors add up to about this, which every float dtype can hold.
_LOG_BUDGET = 9
_FEW_FACTORS = 12


@dataclass(frozen=True)
class Terms:
    """`neutral` gives, for some values, one that changes no result. `tamed` keeps them in range.

    `masks` are the special values with which a caller may blank out a run of terms.
    """

    neutral: Callable[[Array], Any] = lambda rows: 0
    tamed: Callable[[Draw, Array], Array] | None = None
    masks: Sequence[str] = ("zero", "-infinity")

    def reworked(self, draw: Draw, tensor: Array, axes: Sequence[int]) -> Array:
        """Picks `lone term`, for rows in which all but one term are neutral."""
        is_lone = draw.chance("lone term", 3 if tensor.dtype.kind == "b" else 8)
        if not tensor.size:
            return tensor
        last = range(-len(axes), 0)
        moved = np.moveaxis(tensor, axes, last)
        rows = moved.reshape(-1, math.prod(tensor.shape[axis] for axis in axes))
        if is_lone:
            rows = _lone(draw, rows, self.neutral(rows))
        if self.tamed:
            rows = self.tamed(draw, rows)
        return np.moveaxis(masked(draw, rows).reshape(moved.shape), last, axes).copy()


def _lone(draw: Draw, rows: Array, neutral: Any) -> Array:
    """The first row's term is at `position`, the next two at the ends, and then each in turn."""
    count, width = rows.shape
    places = np.concatenate([[draw.position(width), width - 1, 0], draw.rng.permutation(width)])
    at = np.arange(count), np.resize(places, count)
    lone = np.full_like(rows, neutral)
    lone[at] = rows[at]
    if rows.dtype.kind == "b":  # every fourth row has none, or all results would be equal
        lone[at] = (at[0] % 4 == 2) == neutral
    return lone


def _lasting_factors(draw: Draw, rows: Array) -> Array:
    """A long product overflows, or wraps to 0. One of odd integers or of roots does not."""
    if rows.shape[1] <= _FEW_FACTORS or draw.chance("wild factors", 12):
        return rows
    if not is_inexact(rows.dtype):
        return np.where(rows == 0, rows, rows | 1)
    wide = widen(rows)
    logs = np.log(np.abs(wide))
    logs[~np.isfinite(logs)] = 0
    power = _LOG_BUDGET / np.maximum(np.abs(logs).sum(axis=1, keepdims=True), _LOG_BUDGET)
    return np.asarray(wide / np.exp(logs * (1 - power))).astype(rows.dtype)


def _fitting_squares(draw: Draw, rows: Array) -> Array:
    """Integers are made smaller, and then some zero, until the sum of their squares fits."""
    if is_inexact(rows.dtype):
        return rows
    room = 0.99 * np.iinfo(rows.dtype).max
    rows = np.fmod(rows, math.isqrt(int(room)))
    order = draw.rng.permutation(rows.shape[1])
    fits = np.cumsum(widen(rows[:, order]) ** 2, axis=1) < room
    return np.where(fits[:, np.argsort(order)], rows, 0)


SUMMANDS = Terms()
FACTORS = Terms(lambda rows: 1, _lasting_factors, masks=["zero"])
SQUARES = Terms(tamed=_fitting_squares, masks=["zero"])
# Among these the largest is sought, and among those the least.
FOR_LARGEST = Terms(lambda rows: False if rows.dtype.kind == "b" else np.fmin.reduce(rows, None))
FOR_LEAST = Terms(
    lambda rows: True if rows.dtype.kind == "b" else np.fmax.reduce(rows, None),
    masks=["zero", "infinity"],
)
