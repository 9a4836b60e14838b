"""Where a case, and each of its rows, lies among its op's regions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from kernelparity.core.cases import LAYOUTS, Array, Case, Kind, Outcome
from kernelparity.core.regions import Regions, dtype_regions, one_of, shape_regions
from kernelparity.ops.record import Op

# A set of regions that one case, or one row of it, lies in.
RegionSet = frozenset[str]

REJECTED = "oracle: an input that TensorFlow rejects"
ACCEPTED = "oracle: an input that TensorFlow accepts"
# Never a condition: the large cases are mostly contiguous, so it only seems to matter.
PLAIN_LAYOUT = "layout: contiguous inputs"
_NEEDED_STATUS = dict.fromkeys(["value", "shape", "dtype", "rejected"], ACCEPTED) | {
    "accepted": REJECTED
}
# Of more rows than this, only a sample is placed. Coverage can then only be understated.
_SAMPLE = 512


@dataclass(frozen=True, eq=False)
class CaseRegions:
    """`whole` holds the regions of the case itself; `row_bits` those of each row, packed."""

    whole: RegionSet
    row_names: Sequence[str]
    row_bits: Array

    def _spot(self, bits: Array) -> RegionSet:
        held = np.flatnonzero(np.unpackbits(bits)).tolist()
        return self.whole.union([self.row_names[index] for index in held])

    @cached_property
    def touched(self) -> RegionSet:
        """Every region that the case or any row of it lies in."""
        return self._spot(np.bitwise_or.reduce(self.row_bits, axis=1))

    @cached_property
    def spots(self) -> frozenset[RegionSet]:
        """One for each different kind of row; for an op without rows, the whole case."""
        distinct = set(map(bytes, np.ascontiguousarray(self.row_bits.T)))
        spots = frozenset(self._spot(np.frombuffer(bits, np.uint8)) for bits in distinct)
        return spots if self.row_names else frozenset([self.whole])

    def chances(self, kind: Kind) -> Iterable[RegionSet]:
        """The spots at which a failure of that kind could have shown."""
        if kind in _NEEDED_STATUS and _NEEDED_STATUS[kind] not in self.whole:
            return ()
        return self.spots if kind == "value" else [self.touched]


def locate(
    op: Op, case: Case, expected: Outcome, rows: Array | None = None, most: int = _SAMPLE
) -> CaseRegions:
    """The place of the case, with all its rows or the given ones: a sample, past the `most`."""
    with np.errstate(all="ignore"):
        whole = frozenset([name for name, holds in _regions(op, case, expected).items() if holds])
        masks = _row_regions(op, case, rows, most)
    table = np.array(list(masks.values()), bool) if masks else np.empty((0, 0), bool)
    return CaseRegions(whole, _shared(tuple(masks)), np.packbits(table, axis=0))


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy of the names for all the places of an op."""
    return names


def region_names(op: Op, case: Case) -> list[str]:
    """All of the op's regions, in order. Any case will do."""
    with np.errstate(all="ignore"):
        return [*_regions(op, case, Outcome("ok")), *_row_regions(op, case, None, 1)]


def _regions(op: Op, case: Case, expected: Outcome) -> Regions:
    return {
        **(op.regions(case) if op.regions else _default_regions(op, case)),
        **one_of("layout", LAYOUTS, case.layout, "{} inputs"),
        "layout: inputs that are views": case.layout != "contiguous",
        ACCEPTED: expected.status == "ok",
        REJECTED: expected.status == "rejected",
    }


def _default_regions(op: Op, case: Case) -> Regions:
    regions = shape_regions(max((t for _, t in case.tensors()), key=lambda t: t.size), top=16)
    for name, dtypes in op.inputs.items():
        if len(dtypes) > 1 and not name.endswith("[]"):
            regions |= dtype_regions(name, case[name], dtypes)
    for name, value in case.attrs.items():
        if isinstance(value, bool):
            regions |= {f"flags: {name}": value, f"flags: {name} off": not value}
    return regions


def _row_regions(op: Op, case: Case, rows: Array | None, most: int) -> dict[str, Array]:
    if op.rows is None:
        return {}
    columns = op.rows.columns(case)
    count = len(columns[0] if rows is None else rows)
    if count > most:
        sample = np.linspace(0, count - 1, most).astype(np.intp)
        rows = sample if rows is None else rows[sample]
    return op.rows.regions(*(columns if rows is None else [column[rows] for column in columns]))
