"""Many values for few signatures, for a port that compiles for each and so takes only so many.

A signature is all that a compiler takes for constant: shapes, dtypes, attributes and some inputs.
Those that reach the most regions are chosen. Each other case lends its values to a chosen one.
"""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array, Case, Outcome
from kernelparity.core.regions import rules_among
from kernelparity.generation.plan import Batch, Huge, Recipe, kept, plan
from kernelparity.generation.refilling import Refiller
from kernelparity.ops.record import Op
from kernelparity.ops.registry import DEEP_OPS
from kernelparity.triage.case_regions import locate
from kernelparity.triage.mismatches import MOST_KEPT
from kernelparity.triage.trials import Skip, screen

# A run compiles as many signatures as this many ops would by themselves, but gives each op a few.
_OPS_IN_FULL, _FEWEST_SHAPES = 5, 32
_HUGE_ONE_IN = 8  # of the signatures, at most
# Refilled cases reach these families of region in any signature.
_OF_VALUES = ("values:", "layout:", "oracle:")
_BITS_A_SIZE_CLASS = 4


def over_budget() -> None:
    """The recipe of a case that is left out for its signature."""


def share_of_shapes(
    offered: Mapping[str, Capabilities], op: str, ops: Sequence[str]
) -> Capabilities:
    """The op's capabilities, with its share of the signatures that the whole run may compile."""
    most = offered[op].max_shapes
    if most is None or any(op == deep.name for deep in DEEP_OPS):
        return offered[op]
    sharing = sum(name in offered and offered[name].max_shapes is not None for name in {*ops, op})
    share = min(most, max(most * _OPS_IN_FULL // sharing, _FEWEST_SHAPES))
    return replace(offered[op], max_shapes=share)


def plan_within_budget(op: Op, capabilities: Capabilities, batch: Batch) -> list[Recipe]:
    """As `plan`, with no more signatures than the capabilities allow."""
    recipes = plan(op, capabilities, batch)
    if (most := capabilities.max_shapes) is None:
        return recipes
    huge = [number for number, recipe in enumerate(recipes) if isinstance(recipe, Huge)]
    shuffler = random.Random(batch.seed)
    affordable = shuffler.sample(huge, min(len(huge), most // _HUGE_ONE_IN))
    numbers, reach = defaultdict[str, list[int]](list), defaultdict[str, _Reach](_Reach)
    for number, recipe in enumerate(recipes):
        case = None if isinstance(recipe, Huge) else recipe()
        if case and not isinstance(screen(op, case), Skip):
            numbers[signature := capabilities.signature_of(case)].append(number)
            reach[signature].add(op, case)
            recipes[number] = kept(case) if case.work <= MOST_KEPT else recipe
    chosen = _widest(reach, most - len(affordable))
    refiller = Refiller((recipes[n] for signature in chosen for n in numbers[signature]), shuffler)
    for number in {*huge} - {*affordable}:
        recipes[number] = over_budget
    for number in sorted(n for signature in numbers.keys() - chosen for n in numbers[signature]):
        recipes[number] = refiller.like(recipes[number]()) or over_budget
    return recipes


class _Reach:
    """The regions of a signature's cases, and the `traits` that the signature itself decides.

    `row_pairs` are the pairs of regions that meet in one row. They count anew in each dtype, since
    each has a kernel of its own.
    """

    def __init__(self) -> None:
        self.regions: set[str] = set()
        self.traits: set[str] = set()
        self.row_pairs: set[str] = set()

    def add(self, op: Op, case: Case) -> None:
        """A case that breaks a rule tests that rule alone."""
        place = locate(op, case, Outcome("ok"))
        broken = rules_among(place.names)
        self.regions |= broken or place.touched
        if not broken:
            self.traits.update(name for name in place.whole if not name.startswith(_OF_VALUES))
            dtypes = " ".join(tensor.dtype.name for _, tensor in case.tensors())
            rows = place.table.astype(np.float32)
            met = np.flatnonzero(np.triu(rows @ rows.T))
            self.row_pairs.update(f"{dtypes} {pair}" for pair in met.tolist())
            for measure, size in place.largest.items():
                self.traits.add(f"{measure} {size.bit_length() // _BITS_A_SIZE_CLASS}")


def _widest(reach: Mapping[str, _Reach], count: int) -> list[str]:
    """Greedily: the most regions not yet reached, then the most new pairs, of traits or in rows."""
    signatures = list(reach)
    regions = _table([each.regions for each in reach.values()])
    traits = _table([each.traits for each in reach.values()]).astype(np.float32)
    row_pairs = _table([each.row_pairs for each in reach.values()])
    new_regions, new_in_rows = (np.ones(table.shape[1], bool) for table in (regions, row_pairs))
    new_pairs = np.ones((traits.shape[1],) * 2, np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(signatures))):
        gains = (regions & new_regions).sum(axis=1)
        gains[chosen] = -1
        pairs = ((traits @ new_pairs) * traits).sum(axis=1) / 2  # each is there in both orders
        pairs += (row_pairs & new_in_rows).sum(axis=1)
        chosen.append(best := int(np.lexsort((-pairs, -gains))[0]))
        new_regions &= ~regions[best]
        new_in_rows &= ~row_pairs[best]
        new_pairs[np.outer(traits[best], traits[best]) > 0] = 0
    return [signatures[index] for index in chosen]


def _table(sets: Sequence[set[str]]) -> Array:
    """A row for each set, and a column for each member of any."""
    members = sorted(set[str]().union(*sets))
    table = np.array([[member in own for member in members] for own in sets], bool)
    return table.reshape(len(sets), len(members))
