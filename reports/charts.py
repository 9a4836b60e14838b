"""The geometry of the ULP histograms and the error maps. The templates draw it."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from kernelparity.reports.model import ULP_BUCKETS, ErrorMap, UlpHistogram

_BUCKET_NAMES = ("0", "1", "2", "3", "4", "≤8", "≤16", "≤256", "≤2¹⁶", "more")
# An error map's shades, each with the largest ULP distance that it stands for.
SHADES = {"exact": 0, "1 ULP": 1, "2 to 4": 4, "5 to 256": 256, "more": math.inf}
_MOST_TICKS = 5


@dataclass(frozen=True)
class Bar:
    """Heights run from 0 to 1, on a log scale: one wrong element in a million must show."""

    name: str
    count: int
    wrong: int
    height: float
    wrong_height: float


@dataclass(frozen=True)
class Histogram:
    """The first `allowed` bars lie within the bound, where there is a fixed one."""

    bars: list[Bar]
    allowed: int | None
    total: int
    wrong: int


@dataclass(frozen=True)
class Map:
    """SVG paths on a grid of `side` unit squares, one for each shade and one for wrong squares.

    A tick is a position from 0 to 1 along either axis, with its exponent.
    """

    side: int
    shades: dict[int, str]
    wrong: str
    ticks: list[tuple[float, int]]
    wrong_squares: int


def histogram(ulp: UlpHistogram) -> Histogram:
    tallest = max(ulp.counts)
    bars = [
        Bar(name, count, wrong, log_height(count, tallest), log_height(wrong, tallest))
        for name, count, wrong in zip(_BUCKET_NAMES, ulp.counts, ulp.wrong, strict=True)
    ]
    allowed = None if ulp.bound is None else bisect_left(ULP_BUCKETS, ulp.bound) + 1
    return Histogram(bars, allowed, sum(ulp.counts), sum(ulp.wrong))


def log_height(count: int, tallest: int) -> float:
    return (1 + math.log10(count)) / (1 + math.log10(max(tallest, count))) if count > 0 else 0.0


def error_map(errors: ErrorMap) -> Map:
    low, step = errors.low, errors.step
    side = (errors.high - low) // step + 1
    shaded: dict[int, set[tuple[int, int]]] = defaultdict(set)
    wrong = set()
    for cell in errors.cells:
        square = (side - 1 - (cell.y - low) // step, (cell.x - low) // step)
        distance = (*ULP_BUCKETS, math.inf)[cell.worst]
        shaded[bisect_left(list(SHADES.values()), distance)].add(square)
        if cell.wrong:
            wrong.add(square)
    # Ticks fall on multiples of a power of two, clear of the edge squares' own labels.
    span = side * step
    spacing = 2 ** math.ceil(math.log2(max(span / _MOST_TICKS, 1)))
    exponents = range(math.ceil(low / spacing) * spacing, low + span, spacing)
    ticks = [((exponent - low) / span, exponent) for exponent in exponents]
    return Map(
        side,
        {shade: _path(squares) for shade, squares in sorted(shaded.items())},
        _path(wrong),
        [(position, exponent) for position, exponent in ticks if 0.15 < position < 0.85],
        len(wrong),
    )


def _path(squares: set[tuple[int, int]]) -> str:
    """Neighbours in a row join into one rectangle, which keeps the page small."""
    rectangles = []
    for row, column in sorted(squares):
        if (row, column - 1) not in squares:
            width = 1
            while (row, column + width) in squares:
                width += 1
            rectangles.append(f"M{column} {row}h{width}v1h-{width}z")
    return "".join(rectangles)
