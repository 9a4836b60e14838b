"""Writable copies of a tensor that hold the same values and lie differently in memory."""

import numpy as np

from kernelparity.cases import Array, Layout


def lay_out(tensor: Array, layout: Layout) -> Array:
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
