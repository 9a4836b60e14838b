"""Where a case, and each of its rows, lies among its op's regions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from kernelparity.core.cases import LAYOUTS, Array, Case, Outcome
from kernelparity.core.measures import Measure, bound_named
from kernelparity.core.regions import ACCEPTED, REJECTED, Regions, one_of
from kernelparity.ops.features import default_regions
from kernelparity.ops.record import Op

RegionSet = frozenset[str]

PLAIN_LAYOUT = "layout: contiguous inputs"
# Of more rows than this, only a sample is located. Coverage can then only be understated.
_SAMPLE = 512


@dataclass(frozen=True, eq=False)
class CaseRegions:
    """A row is a part of the answer that is computed by itself, such as an element of Tanh's.

    `whole` holds the regions of the case as a whole. `table[row_regions[name]]` is a mask of the
    rows that lie in that region. A size is a number, or an array with one for each row. An op
    without rows counts as having one.
    """

    whole: RegionSet
    row_regions: Mapping[str, int]
    table: Array
    sizes: Mapping[Measure, Any]

    @property
    def rows(self) -> int:
        return int(self.table.shape[1])

    @cached_property
    def names(self) -> RegionSet:
        """Every region that the case or any row of it lies in, except bounds on sizes."""
        held = self.table.max(axis=1).tolist()
        return self.whole.union(name for name, line in self.row_regions.items() if held[line])

    @cached_property
    def largest(self) -> dict[Measure, int]:
        return {
            measure: int(size.max() if isinstance(size, np.ndarray) else size)
            for measure, size in self.sizes.items()
        }

    @cached_property
    def touched(self) -> RegionSet:
        """The names, and the bounds that coverage counts."""
        return self.names.union(*(m.regions_of(size) for m, size in self.largest.items()))

    def holds(self, region: str) -> Any:
        """Whether all rows lie in the region or none does, or else a mask of those that do."""
        if region in self.whole:
            return True
        if region in self.row_regions:
            return self.table[self.row_regions[region]]
        bound = bound_named(region, self.sizes)
        return bound is not None and bound.holds(self.sizes[Measure(bound.measure)])

    def rows_in(self, regions: Iterable[str]) -> Array:
        """A mask of the rows that lie in all of the regions."""
        mask = np.ones(self.rows, bool)
        for region in regions:
            mask &= self.holds(region)
        return mask

    def meets(self, regions: Iterable[str]) -> bool:
        return bool(self.rows_in(regions).any())

    def only(self, rows: Array | slice) -> Self:
        sizes = {m: s[rows] if isinstance(s, np.ndarray) else s for m, s in self.sizes.items()}
        return replace(self, table=self.table[:, rows], sizes=sizes)

    @cached_property
    def as_one_row(self) -> Self:
        """For a failure such as a crash, which no single row can be blamed for."""
        return replace(self, table=self.table.max(axis=1, keepdims=True), sizes=self.largest)


def locate(
    op: Op, case: Case, expected: Outcome, rows: Array | None = None, most: int = _SAMPLE
) -> CaseRegions:
    """With all of the case's rows, or the given ones. More than `most` of them are sampled."""
    with np.errstate(all="ignore"):
        whole, by_row = _regions(op, case, expected), _row_regions(op, case, rows, most)
    if not all(map(len, by_row.values())):
        by_row = dict.fromkeys(by_row, np.zeros(1, bool))
    masks = {name: mask for name, mask in by_row.items() if not isinstance(name, Measure)}
    return CaseRegions(
        frozenset(name for name, held in whole.items() if held and not isinstance(name, Measure)),
        _lines(tuple(masks)),
        np.array(list(masks.values()), bool) if masks else np.empty((0, 1), bool),
        {
            name: size
            for name, size in (*whole.items(), *by_row.items())
            if isinstance(name, Measure)
        },
    )


@cache
def _lines(names: tuple[str, ...]) -> dict[str, int]:
    return {name: line for line, name in enumerate(names)}


def region_names(op: Op, case: Case) -> list[str]:
    """All the regions that coverage counts for the op, in order. Any case will do."""
    with np.errstate(all="ignore"):
        keys = [*_regions(op, case, Outcome("ok")), *_row_regions(op, case, None, 1)]
    spread = (key.coverage_regions if isinstance(key, Measure) else [key] for key in keys)
    return [name for names in spread for name in names]


def _regions(op: Op, case: Case, expected: Outcome) -> Regions:
    return {
        **(op.regions(case) if op.regions else default_regions(op, case)),
        **one_of("layout", LAYOUTS, case.layout, "{} inputs"),
        "layout: inputs that are views": case.layout != "contiguous",
        ACCEPTED: expected.status == "ok",
        REJECTED: expected.status == "rejected",
    }


def _row_regions(op: Op, case: Case, rows: Array | None, most: int) -> dict[str, Array]:
    if op.rows is None:
        return {}
    columns = op.rows.columns(case)
    count = len(columns[0] if rows is None else rows)
    if count > most:
        sample = np.linspace(0, count - 1, most).astype(np.intp)
        rows = sample if rows is None else rows[sample]
    return op.rows.regions(*(columns if rows is None else [column[rows] for column in columns]))
