"""Arithmetic that the catalog's ports share."""

import numpy as np

from benchmarks.corpus.calls import Array
from kernelparity.core.dtypes import is_float
from kernelparity.reference.arithmetic import flushed


def is_half(values: Array) -> bool:
    return is_float(values.dtype) and values.itemsize == 2


def working(values: Array) -> Array:
    """The values as most runtimes compute with them: half types in float32, others as they are."""
    return values.astype(np.float32) if is_half(values) else values


def pairwise_sum(terms: Array) -> Array:
    """Adds along the last axis as a binary tree, and flushes subnormals at every level."""
    while terms.shape[-1] > 1:
        pairs = terms.shape[-1] // 2
        sums = flushed(terms[..., :pairs] + terms[..., pairs : 2 * pairs])
        terms = np.concatenate([sums, terms[..., 2 * pairs :]], axis=-1)
    return np.asarray(terms.sum(axis=-1, dtype=terms.dtype, initial=0))
