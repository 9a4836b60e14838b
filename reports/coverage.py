"""Input regions, grouped by family so that a hundred of them fit on a screen."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from kernelparity.reports.charts import log_height

_RUNG = re.compile(r"more than (2\^)?(\d[\d,]{0,30})\b")


@dataclass(frozen=True)
class Region:
    label: str
    count: int
    height: float


@dataclass(frozen=True)
class Family:
    """`ladder` holds the regions of the form "more than N", from small to large."""

    name: str
    regions: list[Region]
    ladder: list[Region]

    @property
    def highest_tried(self) -> Region | None:
        return next((rung for rung in reversed(self.ladder) if rung.count), None)

    @property
    def lowest_untried(self) -> Region | None:
        return next((rung for rung in self.ladder if not rung.count), None)


def families(coverage: Mapping[str, int]) -> list[Family]:
    tallest = max(coverage.values(), default=0)
    grouped: dict[str, list[Region]] = defaultdict(list)
    for name, count in coverage.items():
        family, _, label = name.partition(": ")
        grouped[family].append(Region(label or family, count, log_height(count, tallest)))
    return [
        Family(
            name,
            [region for region in regions if _threshold(region) < 0],
            sorted((region for region in regions if _threshold(region) >= 0), key=_threshold),
        )
        for name, regions in grouped.items()
    ]


def _threshold(region: Region) -> float:
    """The binary logarithm of a rung's N, or -1 for a region that is no rung."""
    match = _RUNG.match(region.label)
    if not match:
        return -1
    number = int(match[2].replace(",", ""))
    return number if match[1] else math.log2(number or 1)
