"""Functions of each row of a tensor, a row being its last axis. Shape and dtype are kept."""

import numpy as np
from numpy.typing import ArrayLike

from kernelparity.core.arguments import as_tensor, require_rank
from kernelparity.core.cases import Array
from kernelparity.core.dtypes import FLOATS
from kernelparity.reference.arithmetic import compute


def softmax(logits: ArrayLike) -> Array:
    """exp(logits), scaled so that each row sums to 1. Large logits do not overflow.

    A logit of -inf gives 0. A whole row is NaN if it holds NaN or +inf, or only -inf.
    """
    logits = as_tensor("logits", logits, FLOATS)
    require_rank("logits", logits, 1, or_more=True)

    def of_rows(rows: Array) -> Array:
        powers = np.exp(rows - rows.max(axis=-1, keepdims=True, initial=-np.inf))
        return np.asarray(powers / powers.sum(axis=-1, keepdims=True))

    return compute(of_rows, logits)
