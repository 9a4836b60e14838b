"""Products of matrices."""

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import (
    INDEX_DTYPES,
    as_flag,
    as_tensors_of_one_dtype,
    require_output_fits,
    require_rank,
)
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import COMPLEX, FLOATS
from kernelparity.reference.arithmetic import compute


def mat_mul(
    a: ArrayLike, b: ArrayLike, transpose_a: bool = False, transpose_b: bool = False
) -> Array:
    """The product of two matrices, each transposed first if its flag says so.

    A transpose does not conjugate. An inner length of 0 gives zeros. Integers wrap.
    """
    a, b = as_tensors_of_one_dtype(INDEX_DTYPES + FLOATS + COMPLEX, a=a, b=b)
    require_rank("a", a, 2)
    require_rank("b", b, 2)
    a = a.T if as_flag("transpose_a", transpose_a) else a
    b = b.T if as_flag("transpose_b", transpose_b) else b
    if a.shape[1] != b.shape[0]:
        raise ValueError(f"a gives {a.shape[1]} columns, but b gives {b.shape[0]} rows")
    require_output_fits("a and b", (a.shape[0], b.shape[1]), a.dtype)
    return compute(np.matmul, a, b)
