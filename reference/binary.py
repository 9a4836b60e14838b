"""Functions of the pairs of elements of two tensors, which broadcast as in NumPy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import as_tensors_of_one_dtype, require_output_fits
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import NUMBERS
from kernelparity.reference.arithmetic import compute


def add_v2(x: ArrayLike, y: ArrayLike) -> Array:
    """The sum, correctly rounded. Integers wrap."""
    return compute(np.add, *_operands(x, y, NUMBERS))


def _operands(x: ArrayLike, y: ArrayLike, dtypes: Sequence[str]) -> tuple[Array, Array]:
    x, y = as_tensors_of_one_dtype(dtypes, x=x, y=y)
    try:
        shape = np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        raise ValueError(f"x and y must broadcast, but are {x.shape} and {y.shape}") from None
    require_output_fits("x and y", shape, x.dtype)
    return x, y
