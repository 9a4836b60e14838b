"""Row splits that find faults: empty rows, equal rows, and one row far longer than the rest."""

from collections.abc import Callable

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.generation.draw import Draw
from kernelparity.generation.numbers import Dtype, Rng

# Just past a warp. Splits are nested by drawing them again, so lengths multiply.
_LONG_ROW = 33

_LENGTHS: dict[str, Callable[[Rng, int], Array]] = {
    "short": lambda rng, rows: rng.integers(0, 4, rows),
    "filled": lambda rng, rows: rng.integers(1, 4, rows),
    "equal": lambda rng, rows: np.full(rows, rng.integers(1, 4)),
    "sparse": lambda rng, rows: rng.integers(1, 9, rows) * (rng.integers(4, size=rows) == 0),
    "one long": lambda rng, rows: np.where(rng.permutation(rows) == 0, _LONG_ROW, 1),
    "empty": lambda rng, rows: np.zeros(rows, int),
}


def row_splits(draw: Draw, dtype: Dtype, rows: int, name: str = "splits") -> Array:
    """`rows + 1` offsets from 0, whose last counts the values. The style is chosen as `name`."""
    lengths = _LENGTHS[draw.pick(name, list(_LENGTHS))](draw.rng, rows)
    return np.append(0, np.cumsum(lengths)).astype(dtype)
