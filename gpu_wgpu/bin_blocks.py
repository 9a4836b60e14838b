"""Cuts a Bincount into blocks that can each be bound, and sizes a workgroup's share of one."""

from functools import lru_cache
from typing import NamedTuple

from kernelparity.gpu_wgpu.device import BUSY_GROUPS, groups_for
from kernelparity.gpu_wgpu.tensor import spans

# Elements to a workgroup. The largest also bounds the retries in bincount_tiles.wgsl.
_SMALLEST_SHARE, _LARGEST_SHARE = 2**12, 2**15


class Block(NamedTuple):
    """One span of the input against one window of the output: see bincount.wgsl."""

    first: int
    window_first: int
    length: int
    head: int
    columns: int
    size: int
    first_key: int
    window: int

    @property
    def is_one_row(self) -> bool:
        return self.head == self.length

    def best_share(self) -> int:
        """As large as keeps a card busy, since a workgroup pays to clear and hand on its tile."""
        share = 1 << (groups_for(self.length, BUSY_GROUPS) - 1).bit_length()
        if not self.is_one_row:  # within one row, finding a key takes no division
            share = min(share, 1 << self.columns.bit_length() - 1)
        return min(max(share, _SMALLEST_SHARE), _LARGEST_SHARE)

    def keys_within(self, share: int) -> int:
        """The most keys in the rows that one share can meet."""
        if self.is_one_row or self.head % share == self.columns % share == 0:
            return self.size
        return self.size * (groups_for(min(share, self.length) - 1, self.columns) + 1)

    def keys_reached(self) -> int:
        """The keys of the window that are in the span's rows."""
        rows = 1 + groups_for(self.length - self.head, self.columns)
        return min(self.first_key + rows * self.size, self.window) - max(self.first_key, 0)


@lru_cache(maxsize=64)
def cut(rows: int, columns: int, size: int, span: int, window: int) -> tuple[Block, ...]:
    """Each span of the input, against each window of the output that its rows meet."""
    blocks = []
    for first, length in spans(rows * columns, span):
        row, column = divmod(first, columns)
        begin, end = row * size, ((first + length - 1) // columns + 1) * size
        geometry = length, min(columns - column, length), min(columns, span), size
        # With no bins there is still one window, as the values must be checked.
        for at in range(begin - begin % window, max(end, 1), window):
            blocks.append(Block(first, at, *geometry, begin - at, min(window, rows * size - at)))
    return tuple(blocks)
