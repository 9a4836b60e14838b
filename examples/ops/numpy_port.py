"""A NumPy port of the three ops in this folder, which agrees with TensorFlow."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def string_split(input: Array, delimiter: Array, skip_empty: bool) -> tuple[Array, Array, Array]:
    if input.ndim != 1 or delimiter.ndim != 0:
        raise ValueError("input must be a vector, and delimiter a scalar")
    rows = [_tokens(string, delimiter.item(), skip_empty) for string in input]
    places = [(row, column) for row, tokens in enumerate(rows) for column in range(len(tokens))]
    return (
        np.array(places, np.int64).reshape(-1, 2),
        np.array([token for tokens in rows for token in tokens], object),
        np.array([len(rows), max(map(len, rows), default=0)], np.int64),
    )


def _tokens(string: bytes, delimiter: bytes, skip_empty: bool) -> list[bytes]:
    if not (string and delimiter):
        return [bytes([byte]) for byte in string]
    first = delimiter[:1]
    tokens = string.translate(bytes.maketrans(delimiter, first * len(delimiter))).split(first)
    return [token for token in tokens if token or not skip_empty]


def ragged_gather(
    params_nested_splits: list[Array], params_dense_values: Array, indices: Array
) -> tuple[list[Array], Array]:
    _check_splits(params_nested_splits, params_dense_values)
    if ((indices < 0) | (indices >= len(params_nested_splits[0]) - 1)).any():
        raise ValueError("an index is out of range")
    # Each axis of the indices after the first becomes a level of equally long rows.
    shape = indices.shape
    levels = [np.arange(math.prod(shape[:axis]) + 1) * shape[axis] for axis in range(1, len(shape))]
    chosen = indices.ravel()
    for splits in params_nested_splits:
        starts, lengths = splits[chosen], np.diff(splits)[chosen]
        levels.append(np.append(0, np.cumsum(lengths)))
        chosen = np.repeat(starts - levels[-1][:-1], lengths) + np.arange(lengths.sum())
    # A scalar index gives the row itself, not a list of one row.
    levels = levels if indices.ndim else levels[1:]
    dtype = params_nested_splits[0].dtype
    return [level.astype(dtype) for level in levels], params_dense_values[chosen]


def _check_splits(levels: list[Array], values: Array) -> None:
    if values.ndim == 0 or any(splits.ndim != 1 or splits.size == 0 for splits in levels):
        raise ValueError("the values must have an axis, and each level of splits an element")
    limits = [*(len(splits) - 1 for splits in levels[1:]), len(values)]
    for splits, limit in zip(levels, limits, strict=True):
        if splits[0] < 0 or splits[-1] > limit or (splits[1:] < splits[:-1]).any():
            raise ValueError(f"splits must be sorted, and lie from 0 to {limit}")


def unique(x: Array, out_idx: np.dtype[Any]) -> tuple[Array, Array]:
    """Unlike TensorFlow this tells subnormals apart, which only the portable profile allows."""
    if x.ndim != 1:
        raise ValueError("x must be a vector")
    # Each NaN in the list is an object of its own, and so a key of its own.
    places: dict[float, int] = {}
    idx = [places.setdefault(value, len(places)) for value in x.tolist()]
    return np.array(list(places), x.dtype), np.array(idx, out_idx)
