"""TensorFlow's treatment of subnormal numbers, for the ports that do their own arithmetic."""

import numpy as np

from benchmarks.corpus.calls import Array


def flushed(values: Array) -> Array:
    """Subnormals become zeros of the same sign. Integers pass through."""
    if values.dtype.kind != "f":
        return values
    return np.where(np.abs(values) < np.finfo(values.dtype).tiny, values * 0, values)
