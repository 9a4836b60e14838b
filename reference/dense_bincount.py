from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernelparity.core.arguments import (
    INDEX_DTYPES,
    as_flag,
    as_size,
    as_tensor,
    as_weights,
    dense_bincount_shape,
)
from kernelparity.reference.binning import sum_by_row


def dense_bincount(
    input: ArrayLike, size: ArrayLike, weights: ArrayLike, binary_output: bool = False
) -> NDArray[Any]:
    """Bincount of a scalar, a vector, or each row of a matrix.

    `input` and `size` are both int32 or both int64. Weights are empty or have the shape of
    `input`. With `binary_output` a bin is 1 if any value falls in it, whatever the weights.
    """
    typed_size = isinstance(size, np.ndarray | np.generic) and size.dtype == np.int64
    input = as_tensor("input", input, INDEX_DTYPES[::-1] if typed_size else INDEX_DTYPES)
    weights = as_weights(weights)
    shape = dense_bincount_shape(input, as_size(size, input.dtype), weights)
    rows = np.atleast_2d(input)
    if as_flag("binary_output", binary_output):
        counts = sum_by_row("input", rows, shape[-1], np.empty(0, weights.dtype))
        return np.asarray(counts != 0, weights.dtype).reshape(shape)
    sums = sum_by_row("input", rows, shape[-1], weights).reshape(shape)
    # Below rank 2 TensorFlow adds each thread's sums to zero, which turns a flushed -0 into +0.
    return sums if input.ndim == 2 else np.asarray(np.add(sums, 0, out=sums))
