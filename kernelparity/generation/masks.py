"""Long runs of one value at an end of each row, as an attention mask or a padding leaves them."""

from kernelparity.core.cases import Array
from kernelparity.generation.draw import Draw
from kernelparity.generation.values import special_values

# The (rows, length) of the sweeps. Their runs fill whole blocks of 256 and of 4,096 elements.
MASKED_SHAPES = ((4, 301), (4, 4133))
_FEW = 3


def masked(draw: Draw, rows: Array) -> Array:
    """A matrix in which `mask`, one of `SPECIALS`, fills a run of each row.

    Rows take turns: all but the last few elements, all but the first few, and then each half.
    Only a sweep pins a mask, since drawn rows are too short for one to matter.
    """
    mask = special_values(rows.dtype).get(draw.pick("mask", ["none"]))
    if mask is None:
        return rows
    rows, half = rows.copy(), rows.shape[1] // 2
    runs = slice(-_FEW), slice(_FEW, None), slice(half), slice(half, None)
    for turn, run in enumerate(runs):
        rows[turn :: len(runs), run] = mask
    return rows
