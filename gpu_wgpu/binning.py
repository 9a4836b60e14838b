"""What Bincount and DenseBincount share: cutting the work to fit, and choosing its algorithm."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kernelparity.arguments import as_weights
from kernelparity.gpu_wgpu.device import (
    GROUP_SIZE,
    MAX_INVOCATIONS,
    Device,
    Region,
    groups_for,
    words,
)
from kernelparity.gpu_wgpu.residence import Operand, OperandLike, as_operand, run
from kernelparity.gpu_wgpu.shaders import Kernel, arithmetic
from kernelparity.gpu_wgpu.tensor import DeviceTensor, clear, page_length, region, spans

TILE_WORDS = 4096  # all 16 KiB of a workgroup's memory
# Elements to a workgroup. The most also bounds the retries in bincount_tiles.wgsl.
SMALLEST_SHARE, LARGEST_SHARE = 2**10, 2**15
BUSY_GROUPS = 1024  # about what a large card runs at once
FAN_IN = 64
SORT_SPAN = 2**22  # bounds the sort's scratch memory
CAP_EVERY = 2**31  # elements, so that a 32-bit count that has a ceiling never wraps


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

    def rows_within(self, share: int) -> int:
        """The most rows that one workgroup's share can meet."""
        if self.head == self.length:
            return 1
        if self.head % share == 0 and self.columns % share == 0:
            return 1
        return groups_for(min(share, self.length) - 1, self.columns) + 1

    def keys_reached(self) -> int:
        rows = 1 + groups_for(self.length - self.head, self.columns)
        return min(self.first_key + rows * self.size, self.window) - max(self.first_key, 0)


def as_weights_operand(weights: OperandLike) -> Operand:
    if isinstance(weights, DeviceTensor):
        return as_operand("weights", weights, ["int32", "int64", "float32", "float64"])
    return as_weights(weights)


def sum_into_bins(
    name: str, values: Operand, weights: Operand, shape: tuple[int, ...], binary: bool
) -> Any:
    """Bin each row of `values`, or all of them if `shape` has one axis."""
    weighted = math.prod(weights.shape) > 0 and not binary

    def compute(device: Device, values: DeviceTensor, *rest: DeviceTensor) -> list[DeviceTensor]:
        output = DeviceTensor(device, shape, weights.dtype)
        clear(output)
        if math.prod(values.shape):
            slot = device.status_slot(f"{name} must not hold a negative value")
            binning = _Binning(device, values, rest[0] if weighted else None, output, slot)
            if not weighted:
                binning.count(binary)
            elif output.dtype.kind == "f":
                binning.sum_floats()
            else:
                binning.sum_integers()
        return [output]

    if weighted or isinstance(weights, DeviceTensor):
        return run(compute, values, weights)[0]
    return run(compute, values)[0]


@dataclass
class _Binning:
    device: Device
    values: DeviceTensor
    weights: DeviceTensor | None
    output: DeviceTensor
    slot: int

    def count(self, binary: bool) -> None:
        is_float = self.output.dtype.kind == "f"
        # Where adding 1 stops changing a float.
        ceiling = 1 if binary else 2 ** (24 if self.output.dtype.itemsize == 4 else 53)
        for block in self._blocks(self._longest_span(), page_length(self.output)):
            if (binary or is_float) and block.first and block.first % CAP_EVERY == 0:
                self._cap_counts(ceiling, to_float=False)
            self._add_atomically(block)
        if binary or is_float:
            self._cap_counts(ceiling, to_float=is_float)

    def sum_integers(self) -> None:
        for block in self._blocks(self._longest_span(), page_length(self.output)):
            self._add_atomically(block)

    def sum_floats(self) -> None:
        # A window's sorting bins take 8 bytes each, and a header, in one page.
        window = self.device.page_bytes // 16
        if self.output.dtype == np.float32:
            blocks = list(self._blocks(self._longest_span(), window))
            shares = [self._share_that_fits_a_tile(block) for block in blocks]
            if all(shares):
                for block, share in zip(blocks, shares, strict=True):
                    self._add_in_tiles(block, share)
                return
        for block in self._blocks(min(SORT_SPAN, self.device.page_bytes // 8), window):
            self._add_by_sorting(block)

    def _longest_span(self) -> int:
        return page_length(self.values, self.weights or self.values)

    def _blocks(self, span: int, window: int) -> Iterator[Block]:
        count, size = math.prod(self.values.shape), self.output.shape[-1]
        columns = count // math.prod(self.output.shape[:-1])
        keys = math.prod(self.output.shape)
        for first, length in spans(count, span):
            row, column = divmod(first, columns)
            begin, end = row * size, ((first + length - 1) // columns + 1) * size
            head = min(columns - column, length)
            # With no bins there is still one window, as the values must be checked.
            for at in range(begin - begin % window, max(end, 1), window):
                geometry = length, head, min(columns, span), size, begin - at
                yield Block(first, at, *geometry, min(window, keys - at))

    def _add_atomically(self, block: Block) -> None:
        share = _share_for(block)
        wide_tile = self.weights is not None and self.output.dtype.itemsize == 8
        tile = min(block.rows_within(share) * block.size, TILE_WORDS >> wide_tile)
        self.device.dispatch(
            self._walker(f"word{8 * self.output.dtype.itemsize}", "bincount_integers"),
            groups_for(block.length, share),
            self._parameters(block, share, tile),
            *self._inputs(block),
            region(self.output, block.window_first),
        )

    def _cap_counts(self, ceiling: int, to_float: bool) -> None:
        kernel = Kernel((f"word{8 * self.output.dtype.itemsize}", "float", "bincount_counts"))
        span = min(page_length(self.output), MAX_INVOCATIONS)
        for first, count in spans(math.prod(self.output.shape), span):
            parameters = [*words(ceiling), count, to_float]
            self.device.dispatch(kernel, groups_for(count), parameters, region(self.output, first))

    def _share_that_fits_a_tile(self, block: Block) -> int:
        """0 if there is none."""
        share = _share_for(block)
        while share >= SMALLEST_SHARE:
            tile = block.rows_within(share) * block.size
            tiles_bytes = 4 * tile * groups_for(block.length, share)
            if tile <= TILE_WORDS and tiles_bytes <= self.device.page_bytes:
                return share
            share //= 2
        return 0

    def _add_in_tiles(self, block: Block, share: int) -> None:
        groups, tile = groups_for(block.length, share), block.rows_within(share) * block.size
        tiles = DeviceTensor(self.device, (groups * tile,), np.float32)
        keys = block.keys_reached()
        # A lane for every 16 tiles that hold a key, while the workgroups stay few.
        holders = groups_for(min(block.columns, block.length), share)
        lanes = 1 << max(
            min(holders // 16, 64, MAX_INVOCATIONS // max(keys, 1)).bit_length() - 1, 0
        )
        parameters = self._parameters(block, share, tile, lanes)
        floats = (*arithmetic(tiles.dtype), "bincount_floats")
        walker = self._walker(*floats, "bincount_tiles")
        self.device.dispatch(walker, groups, parameters, *self._inputs(block), region(tiles))
        self.device.dispatch(
            Kernel((*floats, "bincount", "bincount_merge")),
            groups_for(keys, GROUP_SIZE // lanes),
            parameters,
            region(tiles),
            region(self.output, block.window_first),
        )

    def _add_by_sorting(self, block: Block) -> None:
        bins = DeviceTensor(self.device, (block.window + 1,), np.int64)
        tickets = DeviceTensor(self.device, (block.length,), np.int64)
        by_key = DeviceTensor(self.device, (block.length,), self.output.dtype)
        regions = (*self._inputs(block), region(self.output, block.window_first))
        regions += (region(bins), region(tickets), region(by_key))
        shares = [1]
        while shares[0] * FAN_IN < min(block.columns, block.length):
            shares.insert(0, shares[0] * FAN_IN)
        stages = [("take_tickets", 0), ("place_bins", 0), ("scatter", 0)]
        shaders = (*arithmetic(self.output.dtype), "bincount_floats", "bincount", "bincount_sort")
        clear(bins)
        for stage, share in stages + [("fold", share) for share in shares]:
            # Only the first stage reads the values, so the others need no second variant.
            wide_input = stage == "take_tickets" and self.values.dtype.itemsize == 8
            kernel = Kernel(shaders, (("WIDE_INPUT", wide_input), ("FAN_IN", FAN_IN)), stage)
            parameters = self._parameters(block, share)
            self.device.dispatch(kernel, groups_for(block.length), parameters, *regions)

    def _walker(self, *shaders: str) -> Kernel:
        constants = (
            ("WIDE_INPUT", self.values.dtype.itemsize == 8),
            ("WEIGHTED", self.weights is not None),
            ("TILE_WORDS", TILE_WORDS),
        )
        return Kernel(("bincount", "bincount_walk", *shaders), constants)

    def _inputs(self, block: Block) -> tuple[Region, ...]:
        weights = self.weights or self.values  # something must be bound, though it is not read
        return region(self.values, block.first), region(weights, block.first), self.device.status

    def _parameters(self, block: Block, share: int, tile: int = 0, lanes: int = 0) -> list[int]:
        return [
            *(block.length, block.head, block.columns, block.size, block.first_key % 2**32),
            *(block.window, self.slot, len(self.output.shape) == 2, share, tile, lanes),
        ]


def _share_for(block: Block) -> int:
    """As large as keeps a card busy, since each workgroup pays to clear and hand on its tile."""
    share = 1 << (groups_for(block.length, BUSY_GROUPS) - 1).bit_length()
    return min(max(share, 4 * SMALLEST_SHARE), LARGEST_SHARE)
