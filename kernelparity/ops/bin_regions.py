"""The regions that Bincount and DenseBincount share, and the size of their answers."""

import numpy as np

from kernelparity.core.arguments import NUMBER_DTYPES
from kernelparity.core.cases import Array, Case
from kernelparity.core.floats import is_subnormal
from kernelparity.core.regions import Regions, dtype_regions, ladder


def output_size(case: Case, rows: int) -> int:
    return max(rows, 1) * int(case["size"].max(initial=0))


def bin_regions(case: Case, name: str) -> Regions:
    values, sizes, weights = case[name], case["size"], case["weights"]
    size = int(sizes.flat[0]) if sizes.size else 0
    least, most = (int(values.min()), int(values.max())) if values.size else (0, -1)
    return {
        **dtype_regions("weights", weights, NUMBER_DTYPES),
        "invalid: a negative bin": least < 0,
        "invalid: a negative size": size < 0,
        "invalid: a size that is no scalar": sizes.ndim > 0,
        "invalid: a wrong number of weights": weights.size not in (0, values.size),
        "values: size 0": size == 0,
        "values: a size above 0": size > 0,
        "values: a value in a bin": most >= 0 and least < size,
        "values: a value in the last bin": size > 0 and bool((values == size - 1).any()),
        "values: a value equal to size": most >= size and bool((values == size).any()),
        "values: a value of size or more": most >= max(size, 0),
        "values: all values equal": values.size > 1 and least == most,
        **{f"values: a value past {b} bits": max(most, -least) >= 2**b for b in (8, 16, 24, 30)},
        **ladder("bins", "bin{s}", size),
        **ladder("count", "value{s} in one bin", _fullest_bin(values, size, least, most)),
        **_weight_regions(weights),
        "weights: fewer weights than values": 0 < weights.size < values.size,
        "weights: more weights than values": weights.size > values.size,
    }


def _fullest_bin(values: Array, size: int, least: int, most: int) -> int:
    """Over all rows. Of a large tensor whose values differ, only the start is looked at."""
    if least == most:
        return values.size if 0 <= most < size else 0
    sample = values.ravel()[: 2**17]
    sample = sample[(sample >= 0) & (sample < size)]
    counts = np.bincount(sample) if size < 2**14 else np.unique(sample, return_counts=True)[1]
    return int(counts.max(initial=0))


def _weight_regions(weights: Array) -> Regions:
    flat, is_float = weights.ravel()[: 2**17], weights.dtype.kind == "f"
    finite = flat[np.isfinite(flat)] if is_float else flat
    least, most = float(finite.min(initial=0)), float(finite.max(initial=0))
    return {
        "weights: no weights": not flat.size,
        "weights: empty weights of rank 2": not flat.size and weights.ndim > 1,
        "weights: weights": bool(flat.size),
        "weights: a zero weight": not flat.all(),
        "weights: a negative weight": bool(np.signbit(flat).any()),
        "weights: a fractional weight": is_float and bool((finite != np.trunc(finite)).any()),
        "weights: a weight that float32 cannot hold": bool((finite.astype("f4") != finite).any()),
        "weights: a subnormal weight": is_float and bool(is_subnormal(flat).any()),
        "weights: an infinite or NaN weight": finite.size < flat.size,
        **{
            f"weights: a weight of 2^{b} or more": max(most, -least) >= 2**b
            for b in (11, 23, 30, 52)
        },
    }
