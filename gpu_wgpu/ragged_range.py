from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from kernelparity.arguments import (
    NUMBER_DTYPES,
    as_splits_dtype,
    as_tensors_of_one_dtype,
    ragged_range_rows,
    require_output_fits,
)
from kernelparity.gpu_wgpu.device import BUSY_GROUPS, GROUP_SIZE, Device, Region, groups_for
from kernelparity.gpu_wgpu.residence import Operand, OperandLike, as_operand, run
from kernelparity.gpu_wgpu.shaders import Kernel, arithmetic
from kernelparity.gpu_wgpu.tensor import DeviceTensor, download, page_length, region, spans

# Lengths and their sums stop here. It is past the output limit, and twice it fits 32 bits.
_TOO_MANY = 2**30
_CONSTANTS = (("TOO_MANY", _TOO_MANY),)
_SCAN_BLOCKS = Kernel(("scan", "ragged_range_splits"), _CONSTANTS, "scan_blocks")
_WRITE_SPLITS = Kernel(("scan", "ragged_range_splits"), _CONSTANTS, "write_splits")
_LONGEST_SPAN = 2**22  # rows: 64 blocks to each invocation of scan_blocks


def ragged_range(
    starts: OperandLike, limits: OperandLike, deltas: OperandLike, Tsplits: DTypeLike = np.int64
) -> tuple[Any, Any]:
    """One range a row, as row splits and flat values. Scalars broadcast.

    Float values equal TensorFlow 2.22's repeated addition bit for bit. A zero or subnormal delta
    and a row of NaN or infinite length are rejected. The call waits for the number of values.
    """
    operands = _operands(starts=starts, limits=limits, deltas=deltas)
    compute = partial(_ranges, ragged_range_rows(*operands), as_splits_dtype(Tsplits))
    splits, values = run(compute, *operands)
    return splits, values


def _operands(**values: OperandLike) -> list[Operand]:
    for name, value in values.items():
        if isinstance(value, DeviceTensor):
            dtype = as_operand(name, value, NUMBER_DTYPES).dtype.name
            return [as_operand(name, value, [dtype]) for name, value in values.items()]
    return list(as_tensors_of_one_dtype(NUMBER_DTYPES, **values))


def _ranges(
    rows: int, splits_dtype: np.dtype[Any], device: Device, *inputs: DeviceTensor
) -> list[DeviceTensor]:
    # There is one more split than rows, so the last span may have a split and no row.
    row_spans = list(spans(rows + 1, min(_LONGEST_SPAN, device.page_bytes // 8)))
    splits = DeviceTensor(device, (rows + 1,), splits_dtype)
    span_ends = DeviceTensor(device, (len(row_spans),), np.uint32)
    slot = device.status_slot("deltas must not be zero or subnormal")
    sizing = Kernel((*_row_shaders(inputs[0].dtype), "scan", "ragged_range_size"), _CONSTANTS)
    strides = [len(tensor.shape) for tensor in inputs]
    offsets = []
    for number, (first, count) in enumerate(row_spans):
        groups = groups_for(count)
        offsets.append(DeviceTensor(device, (groups * GROUP_SIZE,), np.uint32))
        blocks = DeviceTensor(device, (groups,), np.uint32)
        scratch = region(offsets[-1]), region(blocks)
        parameters = [min(count, rows - first), *strides, slot]
        sources = [_rows_from(tensor, first) for tensor in inputs]
        device.dispatch(sizing, groups, parameters, *sources, device.status, *scratch)
        parameters = [count, number, splits_dtype.itemsize == 8]
        regions = *scratch, region(span_ends), region(splits, first)
        device.dispatch(_SCAN_BLOCKS, 1, parameters, *regions)
        device.dispatch(_WRITE_SPLITS, groups, parameters, *regions)

    ends = download(span_ends)[0].tolist()
    values = _allocate_values(device, ends[-1], inputs[0].dtype)
    for (first, count), scanned, begin, end in zip(
        row_spans, offsets, [0, *ends], ends, strict=False
    ):
        _fill(device, inputs, first, min(count, rows - first), scanned, range(begin, end), values)
    return [splits, values]


def _allocate_values(device: Device, total: int, dtype: np.dtype[Any]) -> DeviceTensor:
    if total == _TOO_MANY:
        raise ValueError(
            "starts, limits and deltas: a row's length is NaN or infinite, "
            "or the output is past the limit of 2 GiB (2^31 bytes)"
        )
    require_output_fits("starts, limits and deltas", [total], dtype)
    return DeviceTensor(device, (total,), dtype)


def _fill(
    device: Device,
    inputs: tuple[DeviceTensor, ...],
    first_row: int,
    rows: int,
    offsets: DeviceTensor,
    places: range,
    values: DeviceTensor,
) -> None:
    starts, _, deltas = inputs
    run_length, most_rounds = _runs(values.dtype)
    shaders = (*_row_shaders(values.dtype), "ragged_range_fill")
    kernel = Kernel(shaders, (*_CONSTANTS, ("RUN", run_length), ("MOST_ROUNDS", most_rounds)))
    sources = _rows_from(starts, first_row), _rows_from(deltas, first_row), region(offsets)
    for page_begin, length in spans(values.shape[0], page_length(values)):
        begin, end = max(places.start, page_begin), min(places.stop, page_begin + length)
        if begin < end:
            rounds = groups_for(end - begin + begin % run_length, GROUP_SIZE * run_length)
            each = min(groups_for(rounds, BUSY_GROUPS), most_rounds)
            groups = groups_for(rounds, each)
            parameters = [rows, len(starts.shape), len(deltas.shape), begin, end, page_begin, each]
            device.dispatch(kernel, groups, parameters, *sources, region(values, page_begin))


def _runs(dtype: np.dtype[Any]) -> tuple[int, int]:
    """The values in a run, and the most runs to an invocation, as tuned on an H100.

    Runs of a single store write fastest, but a float run has a jump to pay for. Either way an
    invocation stays far from the 65,535 loop passes at which Mesa 22 silently stops.
    """
    return (16, 2) if dtype.kind == "f" else (16 // dtype.itemsize, 16)


def _row_shaders(dtype: np.dtype[Any]) -> tuple[str, ...]:
    return (*arithmetic(dtype), "range_floats" if dtype.kind == "f" else "range_integers")


def _rows_from(tensor: DeviceTensor, first: int) -> Region:
    return region(tensor, first if tensor.shape and first < tensor.shape[0] else 0)
