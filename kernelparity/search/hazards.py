"""Regions in which a port has so far lost its process every time.

Each such case costs a restart or a timeout, and tells nothing new. Passing over most of them
leaves the time for the rest of the op.
"""

from collections import Counter

from kernelparity.search.places import Spot

_FEWEST_LOSSES = 10


class Hazards:
    def __init__(self) -> None:
        self._losses: Counter[str] = Counter()
        self._survived: set[str] = set()
        self._deadly: set[str] = set()
        self._met: Counter[str] = Counter()

    def note(self, regions: Spot, *, lost: bool) -> None:
        if lost:
            self._losses.update(regions)
            self._deadly |= {region for region in regions if self._losses[region] >= _FEWEST_LOSSES}
        else:
            self._survived |= regions
        if self._deadly:
            self._deadly -= self._survived

    def avoids(self, regions: Spot) -> bool:
        """A deadly region is still tried now and then, ever more rarely, in case it is not."""
        deadly = self._deadly & regions
        self._met.update(deadly)
        return any(self._met[region].bit_count() > 1 for region in deadly)
