from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernelparity.core.arguments import as_size, as_tensor, as_weights, bincount_shape
from kernelparity.reference.binning import sum_by_row


def bincount(arr: ArrayLike, size: ArrayLike, weights: ArrayLike) -> NDArray[Any]:
    """The sum of the weights of each value below `size`, in the weights' dtype.

    `arr` is int32, of any rank, and is flattened. Empty weights count 1 for each value; others
    need as many elements as `arr`, in any shape. A value of `size` or more is dropped with its
    weight, and a negative one is rejected.
    """
    arr, weights = as_tensor("arr", arr, ["int32"]), as_weights(weights)
    (bins,) = bincount_shape(arr, as_size(size, np.dtype("int32")), weights)
    sums = sum_by_row("arr", arr.reshape(1, -1), bins, weights)
    # TensorFlow adds each thread's sums to zero, which turns a flushed -0 into +0.
    return np.asarray(np.add(sums, 0, out=sums))
