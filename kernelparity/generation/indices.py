"""Indices that find faults: at the ends, in order, repeated, and just out of range."""

from collections.abc import Callable, Sequence

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.generation.draw import Draw
from kernelparity.generation.numbers import Dtype, Rng


def _anywhere(rng: Rng, length: int, count: int) -> Array:
    return rng.integers(length, size=count)


def _mostly_one(rng: Rng, length: int, count: int) -> Array:
    return np.where(rng.random(count) < 0.8, rng.integers(length), _anywhere(rng, length, count))


def _nearly_rising(rng: Rng, length: int, count: int) -> Array:
    """With two inner neighbours swapped, so a check of the ends or the sum takes it for a slice."""
    indices = np.arange(count) % length
    if count > 3:
        at = rng.integers(1, count - 2)
        indices[[at, at + 1]] = indices[[at + 1, at]]
    return indices


_PATTERNS: dict[str, Callable[[Rng, int, int], Array]] = {
    "first": lambda rng, length, count: np.zeros(count, np.int64),
    "anywhere": _anywhere,
    # They repeat only once all are used.
    "distinct": lambda rng, length, n: np.resize(rng.choice(length, min(length, n), False), n),
    "ends": lambda rng, length, count: rng.integers(2, size=count) * (length - 1),
    "last": lambda rng, length, count: np.full(count, length - 1),
    "rising": lambda rng, length, count: np.arange(count) % length,
    "nearly rising": _nearly_rising,
    "falling": lambda rng, length, count: length - 1 - np.arange(count) % length,
    "sorted": lambda rng, length, count: np.sort(_anywhere(rng, length, count)),
    "mostly one": _mostly_one,
}
PATTERNS = tuple(_PATTERNS)
_WEIGHTED = ("first", *["anywhere"] * 8, *["distinct"] * 3, *PATTERNS[1:])
STRAYS = ("the length", "-1", "-length - 1", "2^32", "the lowest")


def positions(draw: Draw, length: int, count: int, name: str = "pattern") -> Array:
    """`count` indices into an axis. One of `PATTERNS` is picked as `name`."""
    return _PATTERNS[draw.pick(name, _WEIGHTED)](draw.rng, max(length, 1), count)


def coordinates(flat: Array, shape: Sequence[int]) -> Array:
    """A row of coordinates for each row-major position in a tensor of that shape."""
    matrix = np.empty((len(flat), len(shape)), np.int64)
    for axis in reversed(range(len(shape))):
        flat, matrix[:, axis] = np.divmod(flat, max(shape[axis], 1))
    return matrix


def stray(draw: Draw, length: int, dtype: Dtype, kinds: Sequence[str] = STRAYS) -> int:
    """An index outside an axis, picked as `stray`. Cut to 32 bits, 2^32 would be a valid one."""
    limits = np.iinfo(dtype)
    strays = length, -1, -length - 1, min(2**32, limits.max), limits.min
    return strays[STRAYS.index(draw.pick("stray", kinds))]


def plant_stray(draw: Draw, matrix: Array, shape: Sequence[int]) -> None:
    """Puts one coordinate out of range. Past the first axis, the flat position may stay valid."""
    axis = draw.pick("stray axis", range(len(shape))) % len(shape)
    draw.plant(matrix[..., axis], stray(draw, shape[axis], matrix.dtype))
