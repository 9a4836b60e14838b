"""The largest elements of each row of a tensor, a row being its last axis."""

import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kernelparity.core.arguments import (
    INDEX_DTYPES,
    as_dtype,
    as_flag,
    as_scalar,
    as_tensor,
    require_indexable,
    require_rank,
)
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import REALS, is_float
from kernelparity.reference.arithmetic import flushed

_INDEX_DTYPES = (*INDEX_DTYPES, "int16")


def top_k_v2(
    input: ArrayLike, k: ArrayLike, sorted: bool = True, index_type: DTypeLike = "int32"
) -> tuple[Array, Array]:
    """The `k` largest values of each row, largest first, and their indices.

    Of equal values the earlier comes first. Both zeros and the subnormals that TensorFlow flushes
    are all equal, but each is copied as it is. Without `sorted` any order is right, so this one
    serves. TensorFlow has no consistent place for NaN; here it is the largest.
    """
    input = as_tensor("input", input, REALS)
    require_rank("input", input, 1, or_more=True)
    as_flag("sorted", sorted)
    k, length = as_scalar("k", k, _INDEX_DTYPES), input.shape[-1]
    if not 0 <= k <= length:
        raise ValueError(f"k must be from 0 to {length}, the length of a row, but is {k}")
    index_type = as_dtype("index_type", index_type, _INDEX_DTYPES)
    require_indexable("input", max(length, math.prod(input.shape[:-1])), index_type)
    keys = flushed(input).astype(np.float64) if is_float(input.dtype) else input
    indices = largest_first(keys)[..., :k]
    return np.take_along_axis(input, indices, -1), indices.astype(index_type)


def largest_first(keys: Array) -> Array:
    """The indices that order each row. Negating the keys instead would wrap integers."""
    rising = np.argsort(keys[..., ::-1], axis=-1, kind="stable")
    return np.asarray(keys.shape[-1] - 1 - rising[..., ::-1])
