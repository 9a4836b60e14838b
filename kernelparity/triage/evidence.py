"""Which of a failing case's regions matter, by the record of all the cases surveyed.

Shrinking leaves a case in few regions, but some of those are incidental: a case must have some
dtype and some rank. A region is kept as a condition if failures are clearly rarer outside it, or
if a simpler case that left it passed.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple

from kernelparity.core.regions import INVALID
from kernelparity.triage.batch_results import BatchResults
from kernelparity.triage.case_regions import PLAIN_LAYOUT, RegionSet
from kernelparity.triage.trials import Symptom

# By chance alone, the G statistic of two equal rates passes this about once in 200 times.
_SIGNIFICANT = 8.0
# A region matters if failures outside it are this much rarer. Where most cases inside
# fail, a smaller drop will do: the failures outside may be another fault's.
_RARER, _RARER_THAN_OFTEN = 0.3, 0.75
_NEARLY_ALWAYS, _MOSTLY = 0.95, 0.85


class Rate(NamedTuple):
    failed: int
    tried: int

    @property
    def share(self) -> float:
        return self.failed / self.tried if self.tried else 0.0

    @property
    def is_certain(self) -> bool:
        return self.share >= _NEARLY_ALWAYS

    @property
    def is_usual(self) -> bool:
        return self.share >= _MOSTLY

    @property
    def is_occasional(self) -> bool:
        return self.share < 0.5

    @property
    def log_likelihood(self) -> float:
        counts = self.failed, self.tried - self.failed
        return sum(count * math.log(count / self.tried) for count in counts if count)


def _surprise(inside: Rate, outside: Rate) -> float:
    """How sure it is that failures are rarer outside: the G statistic, or 0 if they are not."""
    if outside.share >= inside.share:
        return 0.0
    pooled = Rate(inside.failed + outside.failed, inside.tried + outside.tried)
    return 2 * (inside.log_likelihood + outside.log_likelihood - pooled.log_likelihood)


def _contrast(inside: Rate, outside: Rate) -> float:
    """The same, but 0 unless they are much rarer. A smaller drop needs more proof."""
    if outside.share <= inside.share * _RARER:
        return _surprise(inside, outside)
    somewhat = not inside.is_occasional and outside.share <= inside.share * _RARER_THAN_OFTEN
    return _surprise(inside, outside) / 5 if somewhat else 0.0


class Evidence:
    """Every spot at which one symptom could have shown. Sets of them are the bits of an int."""

    def __init__(self, survey: BatchResults, symptom: Symptom) -> None:
        mismatches = [m for m in survey.mismatches if m.symptom == symptom]
        failing = [clue for mismatch in mismatches for clue in mismatch.clues]
        passing = [spot for place in survey.spared(symptom) for spot in place.chances(symptom.kind)]
        if symptom.kind == "value":
            passing += [spot for m in mismatches for spot in m.place.spots - m.clues]
        spots = failing + passing
        members: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(len(spots) // 8 + 1))
        for index, spot in enumerate(spots):
            for region in spot:
                members[region][index >> 3] |= 1 << (index & 7)
        self._in = {region: int.from_bytes(bits, "little") for region, bits in members.items()}
        self._order = {region: rank for rank, region in enumerate(survey.regions)}
        self._kind = symptom.kind
        self._failed = (1 << len(failing)) - 1
        self._all = (1 << len(spots)) - 1

    def _within(self, regions: Iterable[str], among: int) -> int:
        return reduce(and_, (self._in.get(region, 0) for region in regions), among)

    def _rate(self, spots: int) -> Rate:
        return Rate((spots & self._failed).bit_count(), spots.bit_count())

    def _outside(self, explained: Iterable[RegionSet]) -> int:
        return reduce(and_, (~self._within(regions, self._all) for regions in explained), self._all)

    def rate(self, conditions: RegionSet, explained: Iterable[RegionSet] = ()) -> Rate:
        return self._rate(self._within(conditions, self._outside(explained)))

    def conditions(
        self,
        clue: RegionSet,
        explained: Iterable[RegionSet],
        near_misses: Iterable[RegionSet] = (),
        likely: RegionSet | None = None,
    ) -> RegionSet:
        """The regions of the clue that matter. Spots in any of `explained` are another fault's.

        `near_misses` are the spots of cases one step simpler, which pass. Only those may speak
        for a region that is not among the `likely` ones.
        """
        among, clue = self._outside(explained), clue - {PLAIN_LAYOUT}
        kept = self._telling(clue if likely is None else likely, among) | self.unchecked_rules(clue)

        def merit(region: str) -> tuple[float, int, int]:
            rate = self._rate(self._within({*kept, region}, among))
            return self._effect(region, [*kept], among, _surprise), rate.failed, -rate.tried

        # Another fault can make failures look as common outside a region as inside. A near miss
        # cannot be fooled so: one of the regions that it left is needed.
        for left in sorted(
            (clue - spot for spot in near_misses), key=lambda s: (len(s), sorted(s))
        ):
            if left and not left & kept and not self._rate(self._within(kept, among)).is_usual:
                kept.add(max(sorted(left), key=merit))
        return self._without_implied(kept)

    def tightened(
        self, conditions: RegionSet, clue: RegionSet, others: Iterable[RegionSet]
    ) -> RegionSet:
        """With each further region of the clue that all the failures share, and that matters."""
        among, kept = self._outside(others), set(conditions)
        failures = self._within(kept, among) & self._failed
        shared = [
            r
            for r in sorted(clue - kept - {PLAIN_LAYOUT})
            if self._within([r], failures) == failures
        ]
        while shared:
            best = max(shared, key=lambda region: self._effect(region, [*kept], among, _surprise))
            if self._effect(best, [*kept], among, _surprise) < 2 * _SIGNIFICANT:
                break
            kept.add(best)
            shared.remove(best)
        return self._without_implied(kept)

    def _without_implied(self, kept: set[str]) -> RegionSet:
        for region in sorted(kept, key=lambda region: self._order.get(region, 0)):
            implied = self._within(kept - {region}, self._all) == self._within(kept, self._all)
            if implied and self._within(kept, self._all) and not self.unchecked_rules([region]):
                kept.remove(region)
        return frozenset(kept)

    def unchecked_rules(self, regions: Iterable[str]) -> set[str]:
        """Each rule that a port fails to enforce is a fault of its own, and so a condition."""
        return {r for r in regions if self._kind == "accepted" and r.startswith(INVALID)}

    def _telling(self, clue: RegionSet, among: int) -> set[str]:
        kept = list[str]()
        # Of two regions that say the same, such as two rungs of a ladder, the later is narrower.
        candidates = sorted(clue - {PLAIN_LAYOUT}, key=lambda region: -self._order.get(region, 0))
        # Add whatever narrows the failures down best, for as long as anything does...
        while candidates:
            best = max(candidates, key=lambda region: self._effect(region, kept, among, _surprise))
            if self._effect(best, kept, among, _surprise) < _SIGNIFICANT:
                break
            kept.append(best)
            candidates.remove(best)
        # ...then drop what makes no great difference beside the rest.
        while kept:
            weakest = min(kept, key=lambda region: self._effect(region, kept, among, _contrast))
            if self._effect(weakest, kept, among, _contrast) >= _SIGNIFICANT:
                break
            kept.remove(weakest)
        return set(kept)

    def _effect(
        self, region: str, kept: list[str], among: int, measure: Callable[[Rate, Rate], float]
    ) -> float:
        spots, members = self._within(set(kept) - {region}, among), self._in.get(region, 0)
        return measure(self._rate(spots & members), self._rate(spots & ~members))

    def suspects(self, conditions: RegionSet, others: Iterable[RegionSet]) -> list[RegionSet]:
        """Parts of loose conditions where every case fails, as if a second fault lay there."""
        spots = self._within(conditions, self._outside(others))
        if self._rate(spots).share > _RARER_THAN_OFTEN:
            return []
        telling = [r for r, members in self._in.items() if members & spots & self._failed]
        found: dict[int, tuple[float, RegionSet]] = {}
        for index, first in enumerate(sorted(telling)):
            for second in sorted(telling)[index:]:
                part = spots & self._in[first] & self._in[second]
                rate = self._rate(part)
                if rate.is_certain:
                    strength = _contrast(rate, self._rate(spots & ~part))
                    found.setdefault(part, (strength, conditions | {first, second}))
        ranked = sorted(found.values(), key=lambda pair: -pair[0])
        return [regions for strength, regions in ranked if strength >= _SIGNIFICANT]
