"""Three of the ops in PyTorch, as a port: `kernelparity check examples/torch_port.py`."""

from typing import Any

import torch
from numpy.typing import NDArray

Array = NDArray[Any]

VERSIONS = {"torch": str(torch.__version__)}


def bincount(arr: Array, size: Array, weights: Array) -> Array:
    return dense_bincount(arr.ravel(), size, weights.ravel(), binary_output=False)


def dense_bincount(input: Array, size: Array, weights: Array, binary_output: bool) -> Array:
    if input.ndim > 2 or size.ndim or size < 0 or (input < 0).any():
        raise ValueError("input must have rank 2 at most, size rank 0, and neither be negative")
    if weights.size and weights.shape != input.shape:
        raise ValueError("weights must have the shape of input, or be empty")
    values, addends = torch.atleast_1d(_tensor(input).long(), _tensor(weights))
    if binary_output or not weights.size:
        addends = addends.new_ones(values.shape)
    # torch.bincount would sum integer weights as floats. Values out of range go to a spare bin.
    bins = addends.new_zeros((*values.shape[:-1], int(size) + 1))
    bins = bins.scatter_add_(-1, values.clamp(max=int(size)), addends)[..., :-1]
    return (bins.clamp(max=1) if binary_output else bins).numpy()


def complex_abs(x: Array) -> Array:
    return _tensor(x).abs().numpy()


def _tensor(array: Array) -> torch.Tensor:
    # A copy, since PyTorch has no negative strides.
    return torch.from_numpy(array.copy())
