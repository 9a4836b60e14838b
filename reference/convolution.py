"""Convolutions. As in all of deep learning, the filter is not flipped."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import (
    as_choice,
    as_integers,
    as_tensors_of_one_dtype,
    require_output_fits,
    require_rank,
)
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import FLOATS
from kernelparity.core.windows import Window
from kernelparity.reference.arithmetic import compute


def conv2d(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str | bytes,
    *,
    explicit_paddings: Sequence[int] = (),
    data_format: str | bytes = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
) -> Array:
    """`input` is (batch, height, width, channels) and `filter` is (height, width, in, out).

    If `input` has several times `in` channels, they form that many groups, and each group has its
    own consecutive share of the `out` channels. Padding is zeros. A window that only just fails to
    fit gives an empty output. Integers wrap.

    TensorFlow's CPU kernel lacks NCHW, and strides and dilations along the batch or the channels.
    They raise NotImplementedError.
    """
    input, filter = as_tensors_of_one_dtype(("int32", *FLOATS), input=input, filter=filter)
    require_rank("input", input, 4)
    require_rank("filter", filter, 4)
    if as_choice("data_format", data_format, ["NHWC", "NCHW"]) != "NHWC":
        raise NotImplementedError("data_format must be NHWC on the CPU")
    windows = _windows(input, filter, strides, dilations, padding, explicit_paddings)
    channels, (*_, group_in, out) = input.shape[-1], filter.shape
    if 0 in filter.shape[:-1]:
        raise ValueError(f"filter may be empty only along its last axis, but is {filter.shape}")
    if not channels or channels % group_in or out % (channels // group_in):
        raise ValueError(f"filter of shape {filter.shape} cannot group {channels} input channels")
    shape = (len(input), *(window.positions for window in windows), out)
    require_output_fits("input and filter", shape, input.dtype)
    if 0 in shape:
        return np.zeros(shape, input.dtype)
    return compute(lambda x, w: _correlate(x, w, windows).reshape(shape), input, filter)


def _windows(
    input: Array,
    filter: Array,
    strides: Sequence[int],
    dilations: Sequence[int],
    padding: str | bytes,
    explicit_paddings: Sequence[int],
) -> list[Window]:
    """One for each spatial axis."""
    steps = _steps("strides", strides, input.ndim), _steps("dilations", dilations, input.ndim)
    padding = as_choice("padding", padding, ["VALID", "SAME", "EXPLICIT"])
    count = 2 * input.ndim if padding == "EXPLICIT" else 0
    pads = as_integers("explicit_paddings", explicit_paddings, count, least=0)
    if any(pads[:2] + pads[-2:]):
        raise ValueError(f"explicit_paddings must be 0 for the batch and channels, not {pads}")
    pads = pads[2:-2] or [0] * 2 * input.ndim
    windows = list(map(Window, input.shape[1:-1], filter.shape, *steps, pads[::2], pads[1::2]))
    if padding == "SAME":
        return [window.padded_same() for window in windows]
    if any(window.positions < 0 for window in windows):
        raise ValueError(f"filter of shape {filter.shape} does not fit input of {input.shape}")
    return windows


def _steps(name: str, value: Sequence[int], rank: int) -> list[int]:
    batch, *spatial, channels = as_integers(name, value, rank, least=1)
    if (batch, channels) != (1, 1):
        raise NotImplementedError(f"{name} must be 1 for the batch and channels on the CPU")
    return spatial


def _correlate(input: Array, filter: Array, windows: Sequence[Window]) -> Array:
    """The result has the axes (patch, group, output channel of the group)."""
    padded = np.pad(input, [(0, 0), *((w.before, w.after) for w in windows), (0, 0)])
    spatial = tuple(range(1, input.ndim - 1))
    patches = np.lib.stride_tricks.sliding_window_view(padded, [w.span for w in windows], spatial)
    positions = (slice(None, None, window.stride) for window in windows)
    taps = (slice(None, None, window.dilation) for window in windows)
    patches = patches[:, *positions, :, *taps]  # (batch, *positions, channels, *taps)
    # Each group is one product of matrices: a row a patch, and a column an output channel.
    groups, terms = input.shape[-1] // filter.shape[-2], filter[..., 0].size
    rows = patches.reshape(-1, groups, terms).swapaxes(0, 1)
    columns = np.moveaxis(filter, -2, 0).reshape(terms, groups, -1).swapaxes(0, 1)
    return np.asarray(np.matmul(rows, columns).swapaxes(0, 1))
