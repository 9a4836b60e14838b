"""The NumPy port with one likely mistake in each op."""

from typing import Any

import numpy as np
import numpy_port
from numpy_port import Array


def string_split(input: Array, delimiter: Array, skip_empty: bool) -> tuple[Array, Array, Array]:
    """Passes the tokens through NumPy's own string dtype, which drops trailing NULs."""
    indices, values, shape = numpy_port.string_split(input, delimiter, skip_empty)
    return indices, values.astype("S").astype(object), shape


def ragged_gather(
    params_nested_splits: list[Array], params_dense_values: Array, indices: Array
) -> tuple[list[Array], Array]:
    """Visits the indices in column-major order."""
    turned = indices.ravel("F").reshape(indices.shape)
    return numpy_port.ragged_gather(params_nested_splits, params_dense_values, turned)


def unique(x: Array, out_idx: np.dtype[Any]) -> tuple[Array, Array]:
    """Counts all NaNs as one value, as `np.unique` does."""
    y, idx = numpy_port.unique(x, out_idx)
    nans = np.flatnonzero(np.isnan(y))
    merged = np.arange(len(y))
    merged[nans] = nans[:1]
    kept, places = np.unique(merged, return_inverse=True)
    return y[kept], places[idx].astype(out_idx)
