"""Reductions over some axes of a tensor.

`axis` lists them, in a tensor of any shape. A negative axis counts from the end, and none may
come twice. With `keep_dims` each stays, with length 1.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import (
    INDEX_DTYPES,
    as_axis,
    as_flag,
    as_tensor,
    require_output_fits,
)
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import NUMBERS
from kernelparity.reference.arithmetic import compute


def sum(input: ArrayLike, axis: ArrayLike, keep_dims: bool = False) -> Array:
    """The sum, which starts at +0. Integers wrap."""
    return _reduce(partial(np.sum, initial=0), as_tensor("input", input, NUMBERS), axis, keep_dims)


def _reduce(function: Callable[..., Array], input: Array, axis: ArrayLike, keep: bool) -> Array:
    """An empty `axis` reduces nothing. Where each result has one term, that term is copied."""
    listed = as_tensor("axis", axis, INDEX_DTYPES).ravel().tolist()
    axes = tuple(as_axis("axis", member, input.ndim) for member in listed)
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis must not name an axis twice, but is {listed}")
    kept = [1 if index in axes else length for index, length in enumerate(input.shape)]
    require_output_fits("input", kept, input.dtype)
    if tuple(kept) == input.shape:
        result = input.copy()
    else:
        result = compute(partial(function, axis=axes, keepdims=True), input)
    return result if as_flag("keep_dims", keep) else result.squeeze(axes)
