"""Named regions of an op's inputs, each called "family: label".

They serve twice: the report counts how often each was compared, and a finding's conditions are
the regions that its fault needs. So a label reads well after "with".
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from kernelparity.core.cases import Array, Case, Outcome, dtype_name
from kernelparity.core.measures import Measure

Regions = dict[str, bool]
# The family of the rules that a case can break. Shrinking never breaks a further one.
INVALID = "invalid:"
REJECTED = "oracle: an input that TensorFlow rejects"
ACCEPTED = "oracle: an input that TensorFlow accepts"


@dataclass(frozen=True)
class Rows:
    """For an op whose answer is made of independent parts, so that each can be blamed alone.

    `columns` gives arrays with one element a row. `regions` takes any slice of those and gives a
    mask for each region. `wrong` gives the rows behind some wrong elements of an output; by
    default an element is a row.
    """

    columns: Callable[[Case], Sequence[Array]]
    regions: Callable[..., dict[str, Array]]
    wrong: Callable[[Outcome, Outcome, int, Array], Array] = lambda want, got, output, at: at


def region_label(region: str) -> str:
    """A region without its family, to go in a sentence."""
    is_set_flag = region.startswith("flags: ") and not region.endswith(" off")
    return region.split(": ", 1)[-1] + (" on" if is_set_flag else "")


def ladder(family: str, noun: str, size: Any, top: int = 24) -> dict[str, Any]:
    """A size, or an array of them, to merge into a dict of regions. `{s}` in `noun` is its plural.

    Coverage is counted past each power of two up to 2^top. A finding may name any threshold.
    """
    return {_measure(family, noun, top): size}


_measure = cache(Measure.of)


def one_of(family: str, labels: Sequence[object], actual: object, wording: str = "{}") -> Regions:
    return {name: label == actual for name, label in _choices(family, tuple(labels), wording)}


@cache
def _choices(family: str, labels: tuple[object, ...], wording: str) -> list[tuple[str, object]]:
    return [(f"{family}: {wording.format(label)}", label) for label in labels]


def dtype_regions(name: str, tensor: Array, dtypes: Sequence[str]) -> Regions:
    return one_of("dtype", dtypes, dtype_name(tensor.dtype), f"{{}} {name}")


def shape_regions(tensor: Array, most_rank: int = 8, top: int = 24) -> Regions:
    return (
        one_of("rank", range(most_rank + 1), tensor.ndim, "rank {}")
        | {
            f"shape: rank {rank} or more": tensor.ndim >= rank
            for rank in range(2, max(most_rank, 3))
        }
        | {"shape: no elements": tensor.size == 0, "shape: some elements": tensor.size > 0}
        | {"shape: an axis of length 1": 1 in tensor.shape}
        | ladder("elements", "element{s}", tensor.size, top)
    )


def rules_among(regions: Iterable[str]) -> frozenset[str]:
    """Those that stand for a rule of the op that a case breaks."""
    return frozenset(region for region in regions if region.startswith(INVALID))
