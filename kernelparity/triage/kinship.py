"""When two signatures of one symptom are one fault."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from kernelparity.triage.case_regions import RegionSet
from kernelparity.triage.evidence import Evidence
from kernelparity.triage.faults import Fault

# A failure that shows under more separate conditions than this is taken for one broad fault.
_MOST_KIN = 3
# A sure fault does not join a looser one that, apart from it, fails more rarely than this.
_STRAY = 0.1
_SMALL = 24  # elements, in all of a case's inputs


class Ground(NamedTuple):
    """The regions that two signatures share, and the conditions of each."""

    regions: RegionSet
    first: RegionSet
    second: RegionSet


def common_grounds(first: Fault, second: Fault, evidence: Evidence) -> Iterator[Ground]:
    """None with a known fault: it waives what its entry says, however like it another looks."""
    if first.status == "known":
        return
    if first.reproducer.is_steady == second.reproducer.is_steady and _of_like_size(first, second):
        for mine, theirs in product(first.conditions, second.conditions):
            if not evidence.unchecked_rules(mine ^ theirs):
                shared = mine & (theirs | second.reproducer.clue) | theirs & first.reproducer.clue
                yield Ground(shared, mine, theirs)
                if mine <= theirs or theirs <= mine:
                    yield Ground(mine & theirs, mine, theirs)


def _of_like_size(first: Fault, second: Fault) -> bool:
    """A case that will not shrink to near the other's size needs something else."""
    if not all(fault.reproducer.shrunk and fault.reproducer.is_steady for fault in (first, second)):
        return True
    small, large = sorted(fault.reproducer.case.elements for fault in (first, second))
    return large <= max(_SMALL, 8 * small)


def _is_one_fault(ground: Ground, others: Sequence[RegionSet], evidence: Evidence) -> bool:
    """Whether the shared regions alone foretell each one's failures about as well as its own do.

    Of two separate faults, at least one is rare in what they share, once the other is set aside.
    """
    for own, beside in (ground.first, ground.second), (ground.second, ground.first):
        narrow, wide = (evidence.rate(spot, [*others, beside]) for spot in (own, ground.regions))
        if not narrow.tried:  # it lies wholly inside the other
            narrow, wide = evidence.rate(own, others), evidence.rate(beside, [*others, own])
            if narrow.is_certain and wide.tried and wide.share < _STRAY:
                return False
            continue
        # Rounding, say, goes wrong now and then wherever it happens, and no region says just when.
        if wide.share < narrow.share * (0.3 if narrow.is_occasional and ground.regions else 0.6):
            return False
    return True


def consolidate(faults: Sequence[Fault], evidence: Evidence) -> list[Fault]:
    """Later faults join earlier ones. A fault from before this batch stays one of its own."""
    kept = list(faults)

    def join(head: Fault, member: Fault, conditions: Sequence[RegionSet]) -> None:
        kept.remove(member)
        for regions in conditions:
            head.widen(regions)

    for head, member in combinations(faults, 2):
        if head in kept and member in kept and not member.id:
            others = [s for fault in kept if fault not in (head, member) for s in fault.conditions]
            for ground in common_grounds(head, member, evidence):
                if _is_one_fault(ground, others, evidence):
                    join(head, member, [ground.regions, *member.conditions])
                    break
    for head in [fault for fault in kept if fault.kin is None and fault.status == "new"]:
        family = [fault for fault in kept if fault is not head and _root(fault) is head]
        for member in family if len(family) >= _MOST_KIN else []:
            join(head, member, member.conditions)
    return kept


def _root(fault: Fault) -> Fault:
    return _root(fault.kin) if fault.kin else fault
