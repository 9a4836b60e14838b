from typing import Any

from numpy.typing import ArrayLike

from kernelparity.core.arguments import as_size, bincount_shape
from kernelparity.gpu_wgpu.binning import as_weights_operand, sum_into_bins
from kernelparity.gpu_wgpu.residence import OperandLike, as_operand


def bincount(arr: OperandLike, size: ArrayLike, weights: OperandLike) -> Any:
    """The sum of the weights of each int32 value below `size`, in the weights' dtype.

    `arr` is flattened, and empty weights count 1 for each value. A negative value is rejected.
    Float weights are added in an order that the device chooses.
    """
    values, weights = as_operand("arr", arr, ["int32"]), as_weights_operand(weights)
    shape = bincount_shape(values, as_size(size, values.dtype), weights)
    return sum_into_bins("arr", values, weights, shape, binary=False)
