"""Functions of each element of one tensor. The shape and the dtype are kept."""

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import as_tensor
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import COMPLEX, FLOATS
from kernelparity.reference.arithmetic import compute


def tanh(x: ArrayLike) -> Array:
    """The hyperbolic tangent. A zero keeps its sign, and an infinity gives 1 or -1."""
    return compute(np.tanh, as_tensor("x", x, FLOATS + COMPLEX))
