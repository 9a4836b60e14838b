"""The cases and regions that Bincount and DenseBincount share.

Histograms go wrong at the last bin, under contention, past block and memory sizes, in narrow
accumulators, and where they validate only part of their input.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kernelparity.arguments import NUMBER_DTYPES
from kernelparity.cases import Array, Case
from kernelparity.floats import is_subnormal
from kernelparity.generation.draw import POSITIONS, Draw, Pins, grid
from kernelparity.generation.numbers import STYLES, Dtype, arranged, integer_edges, signs
from kernelparity.generation.sizes import MILESTONES, PAST_FLOAT32, PAST_SMALL_GROUPS, boundaries
from kernelparity.regions import Regions, dtype_regions, ladder

_SPREADS = (
    "inside",
    "inside",
    "inside",
    "past",
    "ends",
    "one bin",
    "each once",
    "outside",
    "edges",
)
_EXACT_WEIGHTS = ("small", "fractions", "wide", "with zeros", "ones")
_WEIGHTS = (*_EXACT_WEIGHTS, *(style for style in STYLES if style != "small"))
_RARE_VALUES = ("size", "last bin", "wraps", "largest")
_RARE_WEIGHTS = ("nan", "inf", "largest", "dropped nan")
_SHARED_RULES = ("negative", "negative", "negative", "negative size", "size shape", "weight count")


def tensors(draw: Draw, shape: tuple[int, ...], dtype: Dtype) -> tuple[Array, Array, Array]:
    """Values of that shape and dtype, a size, and weights that are empty or match the values."""
    count, rows = int(np.prod(shape)), max(draw.made.get("rows", 1), 1)
    size = draw.size("bins", most=min(2**16 // rows, 5000))
    values = _values(draw, count, size, dtype)
    weights_dtype = draw.dtype("dtype", NUMBER_DTYPES)
    if draw.chance("weighted"):
        weights = _weights(draw, values, size, weights_dtype).reshape(shape)
    else:
        shapes = [(0,)] * 8 + [(3, 0), (0, 2)] * (draw.capabilities.rank_up_to(2) == 2)
        weights = np.empty(draw.pick("empty weights", shapes), weights_dtype)
    return values.reshape(shape), np.array(size, dtype), weights


def _values(draw: Draw, count: int, size: int, dtype: Dtype) -> Array:
    spread, rng, top = draw.pick("spread", _SPREADS), draw.rng, max(size, 1)
    edges = integer_edges(dtype)

    def make(n: int) -> Array:
        match spread:
            case "inside":
                return rng.integers(0, top, n, dtype)
            case "past":
                return rng.integers(0, top + top // 4 + 2, n, dtype)
            case "ends":
                return rng.choice([0, top - 1, top - 1, size, size + 1], n).astype(dtype)
            case "one bin":
                return np.full(n, rng.choice([0, top - 1, top // 2]), dtype)
            case "each once":
                return (top - 1 - rng.permutation(n) % top).astype(dtype)
            case "outside":
                return rng.integers(size, 2 * size + 2, n, dtype)
        return np.where(rng.integers(0, 2, n), rng.choice(edges[edges >= 0], n), top - 1).astype(
            dtype
        )

    values = arranged(draw, count, make)
    rare = draw.pick("rare", ("none",) * 12 + _RARE_VALUES)
    if rare != "none":
        # "wraps" lands in a bin if it is cut to fewer bits.
        bits = draw.pick(
            "bits", [b for b in (8, 16, 24, 30, 31, 32, 53) if b < dtype.itemsize * 8 - 1]
        )
        wraps = min(2 ** min(bits, dtype.itemsize * 8 - 2) + top // 2, np.iinfo(dtype).max)
        choices = {"size": size, "last bin": top - 1, "wraps": wraps, "largest": edges[-1]}
        draw.plant(values, choices[rare])
    return values


def _weights(draw: Draw, values: Array, size: int, dtype: Dtype) -> Array:
    """Mostly weights whose sums are exact in every order, so that no allowance can hide a loss."""
    style, rng = draw.pick("weights", _EXACT_WEIGHTS * 2 + _WEIGHTS), draw.rng
    digits = np.finfo(dtype).nmant + 1 if dtype.kind == "f" else dtype.itemsize * 8 - 1
    room = max(digits - values.size.bit_length(), 1)

    def make(n: int) -> Array:
        if style == "ones":
            return np.ones(n, dtype)
        if style not in _EXACT_WEIGHTS:
            return STYLES[style](rng, dtype, n)
        bits = room if style == "wide" else min(room, 3)
        whole = rng.integers(style != "with zeros", 2**bits, n)
        whole = whole * (signs(rng, n) if rng.integers(2) else 1)
        if dtype.kind != "f" or style in ("small", "with zeros"):
            return whole.astype(dtype)
        limits = np.finfo(dtype)
        scale = rng.integers(limits.minexp, limits.maxexp - digits) if rng.integers(2) else -bits
        return np.ldexp(whole, -2 if style == "fractions" else scale).astype(dtype)

    weights = arranged(draw, values.size, make, "weight order")
    rare = draw.pick("rare weight", ("none",) * 20 + _RARE_WEIGHTS)
    if rare != "none" and values.size:
        largest = np.finfo(dtype).max if dtype.kind == "f" else np.iinfo(dtype).max
        special = {"inf": np.inf, "largest": largest}.get(rare, np.nan)
        at = draw.position(values.size)
        weights[at] = special if dtype.kind == "f" else largest
        if rare == "dropped nan":
            values[at] = size
    return weights


def break_rule(draw: Draw, case: Case, name: str, rule: str) -> Case:
    """One of the rules that both ops have. `name` is the input that holds the values."""
    values, size, weights = case[name], case["size"], case["weights"]
    if rule == "negative":
        edges = integer_edges(values.dtype)
        negative = draw.pick("negative", [-1] * 20 + [-2, -max(int(size), 1), *edges[edges < 0]])
        values = values.copy()
        draw.plant(values, negative)
        return case.having(**{name: values})
    if rule == "negative size":
        negative = draw.pick("negative", (-1, -1, -5, np.iinfo(size.dtype).min))
        return case.having(size=np.array(negative, size.dtype))
    if rule == "size shape":
        return case.having(size=np.full(draw.pick("size shape", [(1,), (2,), (0,), (1, 1)]), size))
    # One more or fewer along an axis, or a lone weight that a port might broadcast.
    rows, last = values.shape[:-1], values.shape[-1] if values.ndim else 1
    shapes = [
        (*rows, last + 1),
        (*rows, max(last - 1, 1)),
        (*rows, last * 2 + 2),
        (1,),
        (),
        (last,),
    ]
    return case.having(weights=np.ones(shapes[draw.pick("misfit", range(6))], weights.dtype))


def pick_rule(draw: Draw, *own_rules: str) -> str:
    return draw.pick("rule", _SHARED_RULES + own_rules)


def output_size(case: Case, rows: int) -> int:
    return max(rows, 1) * int(case["size"].max(initial=0))


def regions(case: Case, name: str) -> Regions:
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
        **{f"values: a value past {b} bits": max(most, -least) >= 2**b for b in (8, 16, 24, 31)},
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


def simpler(case: Case, name: str) -> Iterator[Case]:
    """Fewer bins, with the values moved along, so that they keep their place beside `size`."""
    values, size = case[name], case["size"]
    if values.ndim == 0:
        yield case.having(weights=case["weights"].ravel(), **{name: values.ravel()})
    if size.ndim or not values.size or values.min() < 0:
        return
    for bins in (bins for bins in boundaries(2**24) if 0 < bins < size):
        fewer = np.array(bins, size.dtype)
        yield case.having(size=fewer, **{name: np.asarray(np.maximum(values - (size - fewer), 0))})
        if values.size > 1:
            yield case.having(size=fewer, **{name: np.asarray(values % fewer)})


def edge_cases(name: str, index_dtype: str, **attrs: Any) -> Iterator[Case]:
    def case(values: list[int], size: int, weights: list[Any], dtype: str) -> Case:
        arrays = (
            np.array(values, index_dtype),
            np.array(size, index_dtype),
            np.array(weights, dtype),
        )
        return Case(dict(zip((name, "size", "weights"), arrays, strict=True)), attrs)

    for dtype in NUMBER_DTYPES:
        for values, size in ([], 0), ([], 2), ([0], 0), ([0], 1), ([1], 1), ([0, 0], 1), ([-1], 1):
            yield case(values, size, [], dtype)
            yield case(values, size, [2] * len(values), dtype)
        sums: list[list[Any]]
        if dtype.startswith("int"):
            top = np.iinfo(dtype).max
            sums = [
                [top, 1],
                [-top, -2],
                [top, top, -top],
                [2**24, 1],
                [top // 512, 1],
                [1, -1],
                [0],
            ]
        else:
            limits = np.finfo(dtype)
            sums = [[-0.0], [0.1], [np.nan], [np.inf], [np.inf, -np.inf], [limits.max] * 2, [1, -1]]
            sums += [[limits.tiny], [limits.tiny / 2], [-2 * limits.tiny, 1.5 * limits.tiny]]
            sums += [[1, limits.eps], [limits.max, -limits.max], [np.inf, 1, 1], [1, np.nan, 1]]
        yield from (case([0] * len(weights), 1, weights, dtype) for weights in sums)


# Every element lands in a bin and counts, so none can be lost unseen.
TELLING: Pins = {
    "spread": "inside", "order": "shuffled", "rare": "none",
    "weights": "small", "weight order": "shuffled", "rare weight": "none",
}  # fmt: skip
EVERY_KIND: Pins = {"dtype": NUMBER_DTYPES, "weighted": (False, True)}


def sweeps(**fixed: Any) -> Iterator[Pins]:
    """Sweeps over one row of values."""

    def sweep(**axes: Any) -> Iterator[Pins]:
        return grid(**{**TELLING, **fixed, **axes})

    yield from sweep(elements=boundaries(), bins=7, weighted=(False, True))
    yield from sweep(elements=boundaries(), bins=3, spread="one bin", weighted=False)
    yield from sweep(bins=boundaries(), elements=300, spread="each once", weighted=(False, True))
    yield from sweep(bins=boundaries(), elements=9, spread="ends")
    yield from sweep(elements=MILESTONES, bins=(50, 20_011), **EVERY_KIND)
    yield from sweep(elements=(301, 70_003), bins=2, spread="one bin", **EVERY_KIND)
    yield from sweep(bins=(*MILESTONES, 2**17 + 1), elements=2000, spread="past", **EVERY_KIND)
    yield from sweep(
        spread=_SPREADS[2:], order=("shuffled", "sorted", "runs"), elements=(40, 3001), bins=33
    )
    yield from sweep(
        weights=_WEIGHTS, dtype=NUMBER_DTYPES, weighted=True, elements=(3, 40, 1299), bins=11
    )
    yield from sweep(rare=_RARE_VALUES, position=POSITIONS[:3], elements=(35, 5003), bins=100)
    yield from sweep(rare="wraps", bits=(8, 16, 24, 30, 31, 32, 53), elements=(1, 301), bins=5)
    rare = {"rare weight": _RARE_WEIGHTS, "position": POSITIONS[:3], "weighted": True}
    yield from sweep(elements=(3, 5003), bins=9, dtype=("float32", "float64"), **rare)
    yield from sweep(
        elements=2**20 + 1, bins=(1, 2**20 + 1), weighted=True, dtype=("int32", "float32")
    )
    yield from sweep(elements=PAST_SMALL_GROUPS, bins=1000, weighted=True, dtype="float32")
    yield from sweep(elements=PAST_FLOAT32, bins=3, spread="one bin", weighted=False, dtype="int32")
    yield from sweep(bins=PAST_FLOAT32, elements=2000, spread="each once", dtype="int32")


def invalid_sweeps() -> Iterator[Pins]:
    yield from grid(
        rule="negative",
        negative=-1,
        elements=(2, *MILESTONES),
        position=POSITIONS[:3],
        weighted=(False, True),
    )
    yield from grid(rule="negative", elements=3, bins=(0, 2), **EVERY_KIND)
    yield from grid(
        rule=("negative size", "size shape"), elements=(0, 1, 5), weighted=(False, True)
    )
    yield from grid(rule="weight count", misfit=range(6), elements=(0, 4, 300), bins=(0, 3))


def deep_sweeps(**fixed: Any) -> Iterator[Pins]:
    deep = {**TELLING, **fixed}
    yield from grid(**{**deep, "spread": "one bin"}, elements=PAST_FLOAT32, bins=2, **EVERY_KIND)
    yield from grid(**deep, elements=2**26 + 1027, bins=1000, weighted=False, dtype="int32")
    yield from grid(**deep, elements=2**25 + 1027, bins=1000, weighted=True, dtype="int64")
    yield from grid(**deep, elements=2**20, bins=2**26 + 1027, dtype="float32")
