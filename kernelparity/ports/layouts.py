"""Writable copies of a case's tensors that hold the same values and lie differently in memory."""

import itertools

import numpy as np

from kernelparity.core.cases import Array, Case, Layout

_MIXED: tuple[Layout, ...] = ("transposed", "strided", "contiguous")


def laid_out(case: Case) -> Case:
    layouts = itertools.cycle(_MIXED if case.layout == "mixed" else [case.layout])
    return case.having(**{name: _lay_out(tensor, next(layouts)) for name, tensor in case.tensors()})


def _lay_out(tensor: Array, layout: Layout) -> Array:
    if layout == "contiguous" or tensor.ndim == 0:
        return tensor.copy()
    if layout == "transposed":
        return tensor.copy(order="F")
    if layout == "reversed":
        return np.flip(np.flip(tensor).copy())
    if layout == "strided":
        # The gaps hold other elements of the tensor: valid, but wrong to read.
        return np.stack([tensor, np.flip(tensor)], axis=-1)[..., 0]
    # Contiguous, but a view that starts one element into its buffer.
    flat = tensor.ravel()
    return np.concatenate([flat[-1:], flat])[1:].reshape(tensor.shape)
