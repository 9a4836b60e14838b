"""Regions in which a port has so far lost its process every time.

Each such case costs a restart or a timeout, and tells nothing new. Passing over most of them
leaves the time for the rest of the op.
"""

from collections import Counter

from kernelparity.core.regions import INVALID
from kernelparity.triage.trials import ExpectedCase

_FEWEST_LOSSES = 10


class CrashBackoff:
    def __init__(self) -> None:
        self._losses: Counter[str] = Counter()
        self._survived: set[str] = set()
        self._deadly: set[str] = set()
        self._met: Counter[str] = Counter()

    def note(self, question: ExpectedCase, *, lost: bool) -> None:
        regions = _regions(question)
        if lost:
            self._losses.update(regions)
            self._deadly |= {region for region in regions if self._losses[region] >= _FEWEST_LOSSES}
        else:
            self._survived |= regions
        if self._deadly:
            self._deadly -= self._survived

    def avoids(self, question: ExpectedCase) -> bool:
        """A deadly region is still tried now and then, ever more rarely, in case it is not."""
        deadly = self._deadly and self._deadly & _regions(question)
        if not deadly or self._breaks_a_new_rule(question):
            return False
        self._met.update(deadly)
        return any(self._met[region].bit_count() > 1 for region in deadly)

    def _breaks_a_new_rule(self, question: ExpectedCase) -> bool:
        """Each rule that a port fails to enforce is a fault of its own, so each must be met."""
        return any(
            INVALID in region and region not in self._survived and self._losses[region] < 3
            for region in _regions(question)
        )


def _regions(question: ExpectedCase) -> set[str]:
    """Valid and invalid cases count apart: a port may reject in time what it cannot compute."""
    return {question.expected.status + region for region in question.place.touched}
