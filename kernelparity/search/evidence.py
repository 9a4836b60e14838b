"""Which of a failing case's regions matter, by the record of all the cases surveyed.

Shrinking leaves a case in few regions, but some of those are incidental: a case must have some
dtype and some rank. A region is kept as a condition only if failures are clearly rarer outside it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple

from kernelparity.search.places import ACCEPTED, REJECTED, Spot
from kernelparity.search.survey import Survey
from kernelparity.search.trials import Symptom

# The G statistic of two rates that differ by chance passes this about once in 200 times.
_SIGNIFICANT = 8.0
# A region matters if failures outside it are this much rarer. Where nearly every case inside
# fails, a smaller drop will do: the failures outside may be another fault's.
_RARER, _RARER_THAN_ALWAYS = 0.3, 0.75
_NEARLY_ALWAYS = 0.95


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
    def log_likelihood(self) -> float:
        counts = self.failed, self.tried - self.failed
        return sum(count * math.log(count / self.tried) for count in counts if count)


def _contrast(inside: Rate, outside: Rate) -> float:
    """How sure it is that failures are much rarer outside: the G statistic, or 0 if they are not."""
    if outside.share > inside.share * (_RARER_THAN_ALWAYS if inside.is_certain else _RARER):
        return 0.0
    pooled = Rate(inside.failed + outside.failed, inside.tried + outside.tried)
    return 2 * (inside.log_likelihood + outside.log_likelihood - pooled.log_likelihood)


class Evidence:
    """Every spot at which one symptom could have shown. Sets of them are the bits of an int."""

    def __init__(self, survey: Survey, symptom: Symptom) -> None:
        mismatches = [m for m in survey.mismatches if m.symptom == symptom]
        by_row = symptom.kind == "value"
        failing = [clue for mismatch in mismatches for clue in mismatch.clues]
        passing = [s for p in survey.passes for s in (p.spots if by_row else [p.touched])]
        if by_row:
            passing += [spot for m in mismatches for spot in m.place.spots - m.clues]
        if symptom.kind in ("value", "shape", "dtype", "rejected", "accepted"):
            status = REJECTED if symptom.kind == "accepted" else ACCEPTED
            passing = [spot for spot in passing if status in spot]
        spots = failing + passing
        members: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(len(spots) // 8 + 1))
        for index, spot in enumerate(spots):
            for region in spot:
                members[region][index >> 3] |= 1 << (index & 7)
        self._in = {region: int.from_bytes(bits, "little") for region, bits in members.items()}
        self._order = {region: rank for rank, region in enumerate(survey.regions)}
        self._failed = (1 << len(failing)) - 1
        self._all = (1 << len(spots)) - 1

    def _within(self, regions: Iterable[str], among: int) -> int:
        return reduce(and_, (self._in.get(region, 0) for region in regions), among)

    def _rate(self, spots: int) -> Rate:
        return Rate((spots & self._failed).bit_count(), spots.bit_count())

    def _outside(self, explained: Iterable[Spot]) -> int:
        return reduce(and_, (~self._within(regions, self._all) for regions in explained), self._all)

    def rate(self, conditions: Spot, explained: Iterable[Spot] = ()) -> Rate:
        return self._rate(self._within(conditions, self._outside(explained)))

    def conditions(self, clue: Spot, explained: Iterable[Spot]) -> Spot:
        """The regions of the clue that matter. Spots in any of `explained` are another fault's."""
        among, candidates = self._outside(explained), set(clue)
        while kept := self._most_specific(candidates):
            inside = self._within(kept, among)
            weakest, strength = min(
                ((region, self._strength(region, kept, candidates, among)) for region in kept),
                key=lambda pair: (pair[1], -self._in[pair[0]].bit_count()),
            )
            if strength >= _SIGNIFICANT or not inside:
                return frozenset(kept)
            candidates.remove(weakest)
        return frozenset()

    def _strength(self, region: str, kept: list[str], candidates: set[str], among: int) -> float:
        """How much worse the conditions predict failure without the region."""
        inside = self._within(kept, among)
        # With the wider regions that it lies in left standing, such as the next rung of a ladder...
        next_wider = self._rate(self._within(candidates - {region}, among) & ~inside)
        if next_wider.failed and not _contrast(self._rate(inside), next_wider):
            return 0.0
        # ...and without them.
        rest = self._rate(self._within(set(kept) - {region}, among) & ~inside)
        return max(_contrast(self._rate(inside), other) for other in (next_wider, rest))

    def _most_specific(self, regions: set[str]) -> list[str]:
        """Without those that another of them implies. Of two equals, the later one stays."""
        kept: list[str] = []
        seen = [region for region in regions if self._in.get(region, 0) not in (0, self._all)]
        for region in sorted(seen, key=lambda r: (self._in[r].bit_count(), -self._order[r])):
            if not any(self._in[narrower] & ~self._in[region] == 0 for narrower in kept):
                kept.append(region)
        return kept

    def suspects(self, conditions: Spot, others: Iterable[Spot]) -> list[Spot]:
        """Parts of loose conditions where every case fails, as if a second fault lay there."""
        spots = self._within(conditions, self._outside(others))
        if self._rate(spots).share > _RARER_THAN_ALWAYS:
            return []
        telling = [r for r, members in self._in.items() if members & spots & self._failed]
        found: dict[int, tuple[float, Spot]] = {}
        for index, first in enumerate(sorted(telling)):
            for second in sorted(telling)[index:]:
                part = spots & self._in[first] & self._in[second]
                rate = self._rate(part)
                if rate.is_certain:
                    strength = _contrast(rate, self._rate(spots & ~part))
                    found.setdefault(part, (strength, conditions | {first, second}))
        ranked = sorted(found.values(), key=lambda pair: -pair[0])
        return [regions for strength, regions in ranked if strength >= _SIGNIFICANT]
