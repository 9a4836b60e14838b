"""Which shapes a port gets, when it compiles for each and so takes only so many."""

from collections.abc import Hashable, Mapping, Sequence

from msgspec.structs import replace

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.regions import INVALID
from kernelparity.ops.record import Op
from kernelparity.triage.case_regions import RegionSet, locate

# A run compiles as many shapes as this many ops would by themselves, but gives each op a few.
_OPS_IN_FULL, _FEWEST_SHAPES = 5, 24


def share_of_shapes(
    offered: Mapping[str, Capabilities], op: str, ops: Sequence[str]
) -> Capabilities:
    """The op's capabilities, with its share of the shapes that the whole run may compile."""
    most = offered[op].max_shapes
    if most is None:
        return offered[op]
    sharing = sum(name in offered and offered[name].max_shapes is not None for name in {*ops, op})
    share = min(most, max(most * _OPS_IN_FULL // sharing, _FEWEST_SHAPES))
    return replace(offered[op], max_shapes=share)


class CompileBudget:
    """First come, first served, but the last quarter is for cases that reach a further region."""

    def __init__(self, op: Op, most: int) -> None:
        self._op, self._most = op, most
        self._shapes: set[Hashable] = set()
        self._reached: set[str] = set()

    def admit(self, case: Case) -> bool:
        shape, left = _shape_of(case), self._most - len(self._shapes)
        is_new = shape not in self._shapes
        if is_new and not left:
            return False
        regions = self._tested_by(case)
        if is_new and left <= self._most // 4 and regions <= self._reached:
            return False
        self._shapes.add(shape)
        self._reached |= regions
        return True

    def _tested_by(self, case: Case) -> RegionSet:
        """A case that breaks a rule tests that rule alone."""
        touched = locate(self._op, case, Outcome("ok")).touched
        return frozenset(name for name in touched if name.startswith(INVALID)) or touched


def _shape_of(case: Case) -> Hashable:
    """All that a compiler may take for constant."""
    scalars = [t.item() for _, t in case.tensors() if t.ndim == 0 and t.dtype.kind == "i"]
    return repr(([(t.shape, t.dtype.char) for _, t in case.tensors()], scalars, case.attrs))
