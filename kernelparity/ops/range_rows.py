"""Rows for RaggedRange. A style makes starts, limits and deltas for rows of given lengths."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.generation.numbers import STYLES, Dtype, Rng, any_magnitude, floats_between, signs

Columns = tuple[Array, Array, Array]
Style = Callable[[Rng, Dtype, Array], Columns]


NAMES = ("starts", "limits", "deltas")
# Each set of inputs that may be scalars, by their first letters.
SCALARS = ["".join(letters) for letters in itertools.product(*(("", n[0]) for n in NAMES))]


def range_case(rows: Any, dtype: Any, splits: Any = "int32") -> Case:
    tensors = (np.array(column, dtype) for column in rows)
    return Case(dict(zip(NAMES, tensors, strict=True)), {"Tsplits": np.dtype(splits)})


def _whole(rng: Rng, dtype: Dtype, lengths: Array, starts: Array, deltas: Array) -> Columns:
    """Integer rows, worked out in Python ints and moved, if need be, to fit the dtype."""
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    lengths, starts, deltas = (array.astype(object) for array in (lengths, starts, deltas))
    widest = (most - least) // np.maximum(lengths, 1)
    deltas = np.where(deltas == 0, 1, np.clip(np.clip(deltas, -widest, widest), least, most))
    # The limit is an exact multiple, or just past the one before, or anywhere between.
    share = rng.choice([0, 0, 1024, *rng.integers(1024, size=2)], len(lengths)).astype(object)
    short_by = (abs(deltas) - 1) * share // 1024 * np.where(deltas > 0, 1, -1)
    spans = np.where(lengths > 0, lengths * deltas - short_by, 0)
    starts = np.clip(starts, least - np.minimum(spans, 0), most - np.maximum(spans, 0))
    return starts.astype(dtype), (starts + spans).astype(dtype), deltas.astype(dtype)


def _integers(start_style: str, delta_style: str) -> Style:
    def make(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
        starts, deltas = (STYLES[s](rng, dtype, len(lengths)) for s in (start_style, delta_style))
        return _whole(rng, dtype, lengths, starts, deltas)

    return make


def _counting(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
    starts = rng.integers(0, 3, len(lengths))
    return starts.astype(dtype), (starts + lengths).astype(dtype), np.ones(len(lengths), dtype)


def _decimal(places: int) -> Style:
    """As people type them, such as 0, 0.3, 0.1: an exact multiple on paper but not in binary."""

    def make(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
        count = len(lengths)
        deltas = rng.integers(1, rng.choice([4, 10, 100, 1000], count)) * signs(rng, count)
        starts = rng.integers(-200, 200, count) * rng.integers(0, 2, count)
        start, limit, delta = np.stack([starts, starts + lengths * deltas, deltas]) / 10**places
        return start.astype(dtype), limit.astype(dtype), delta.astype(dtype)

    return make


def _exact(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
    """Every value is exact however it is worked out, so that no allowance applies."""
    count = len(lengths)
    deltas, starts = (
        rng.choice([1, 1, 2, 3], count) * signs(rng, count),
        rng.integers(-40, 40, count),
    )
    limits = starts + (lengths - rng.integers(0, 2, count) / 2) * deltas
    start, limit, delta = np.ldexp(np.stack([starts, limits, deltas]), rng.integers(-3, 2, count))
    return start.astype(dtype), limit.astype(dtype), delta.astype(dtype)


def _reaching(rng: Rng, lengths: Array, starts: Array, deltas: Array, close: bool) -> Columns:
    """Float rows whose limit is between two steps, or `close`: within 2 ULP of a step."""
    steps = lengths - (0 if close else rng.uniform(0.1, 0.9, len(lengths)))
    limits = (starts + steps * deltas.astype(float)).astype(starts.dtype)
    if close:
        limits += np.spacing(limits) * (limits != 0) * rng.integers(-2, 3, len(lengths), np.int8)
    return starts, limits, deltas


def _scaled(scale: str, close: bool) -> Style:
    def make(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
        count, limits = len(lengths), np.finfo(dtype)
        deltas = {
            "ordinary": lambda: floats_between(rng, dtype, count, -6, 6),
            "any": lambda: any_magnitude(rng, dtype, count),
            "top": lambda: floats_between(rng, dtype, count, limits.maxexp - 6, limits.maxexp - 1),
            "bottom": lambda: floats_between(rng, dtype, count, limits.minexp, limits.minexp + 3),
        }[scale]()
        starts = deltas * floats_between(rng, dtype, count, -2, 3) * rng.integers(0, 2, count, bool)
        return _reaching(rng, lengths, starts, deltas, close)

    return make


def _unit_step(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
    """The default delta, which ports treat apart, between ends that are not whole."""
    starts = rng.integers(-20, 20, len(lengths)) / rng.choice([1, 4, 10])
    deltas = np.full(len(lengths), rng.choice([1, 1, -1]), dtype)
    return _reaching(rng, lengths, starts.astype(dtype), deltas, close=False)


def _absorbed(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
    """Steps near half an ULP of the start, which round to even, to nothing, or across a binade."""
    count = len(lengths)
    starts = np.ldexp(signs(rng, count).astype(dtype), rng.choice([0, 10, 24, 31, 53], count))
    ulps = np.spacing(starts)
    steps = rng.choice([0.25, 0.5, 0.75, 1, 1.5, 2.5, 3.3], count) * signs(rng, count)
    starts = starts - ulps * rng.integers(0, 4, count, np.int8)
    return _reaching(rng, lengths, starts, (ulps * steps).astype(dtype), close=False)


def _long_step(rng: Rng, dtype: Dtype, lengths: Array) -> Columns:
    """One value a row, from a delta that dwarfs the span."""
    starts, limits, deltas = _scaled("ordinary", False)(rng, dtype, np.minimum(lengths, 1))
    return starts, limits, np.ldexp(deltas, rng.integers(0, 100, len(lengths)))


INTEGER_STYLES: dict[str, Style] = {
    "counting": _counting,
    "exact": _integers("small", "small"),
    "ordinary": _integers("ordinary", "ordinary"),
    "edge starts": _integers("edges", "small"),
    "far starts": _integers("extreme", "ordinary"),
    "edges": _integers("edges", "edges"),
    "any": _integers("any magnitude", "any magnitude"),
    "long steps": _integers("small", "edges"),
    "wide spans": _integers("extreme", "extreme"),
}
FLOAT_STYLES: dict[str, Style] = {
    "counting": _counting,
    "exact": _exact,
    "ordinary": _scaled("ordinary", close=False),
    "near multiples": _scaled("ordinary", close=True),
    "whole multiples": _decimal(0),
    "tenths": _decimal(1),
    "hundredths": _decimal(2),
    "thousandths": _decimal(3),
    "any": _scaled("any", close=False),
    "any, near multiples": _scaled("any", close=True),
    "huge": _scaled("top", close=False),
    "tiny": _scaled("bottom", close=False),
    "unit steps": _unit_step,
    "absorbed": _absorbed,
    "long steps": _long_step,
}
