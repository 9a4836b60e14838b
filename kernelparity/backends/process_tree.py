"""A child and the processes that it started, and the memory that they use."""

import time
from contextlib import suppress

import psutil

from kernelparity.backends.shared_memory import distinct_bytes

_FIRST_CENSUS_SECONDS = 0.1
_CENSUS_SECONDS = 1.0  # finding descendants means reading every process's entry
# After the costly measure, this many times its duration pass before it is repeated without cause.
_REST_FACTOR = 20


class ProcessTree:
    """A child that `forks` does its work in a fork, whose resident memory includes the parent's."""

    def __init__(self, pid: int, forks: bool) -> None:
        self._child = psutil.Process(pid)
        self._forks = forks
        self._descendants: set[psutil.Process] = set()
        self._next_census = time.monotonic() + _FIRST_CENSUS_SECONDS
        self._overcount = 0  # by how much `resident_bytes` was too high when last measured
        self._next_measure = 0.0

    def resident_bytes(self) -> int:
        """Cheap, but it counts a shared page once for each process that maps it."""
        if time.monotonic() > self._next_census:
            self._take_census()
        total = 0
        for process in self._descendants if self._forks else (self._child, *self._descendants):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                total += process.memory_info().rss
        return total

    def uses_more_than(self, most_bytes: int) -> bool:
        """Shared pages count once. The costly measure is taken only if the cheap one is over."""
        resident, began = self.resident_bytes(), time.monotonic()
        if resident <= most_bytes or not self._descendants:
            return resident > most_bytes
        # A write to a shared page copies it and leaves the cheap sum alone, hence the time limit.
        if resident - self._overcount <= most_bytes and began < self._next_measure:
            return False
        members = [self._child, *self._descendants]
        used = distinct_bytes(members)
        if used > most_bytes:  # if one of them exited meanwhile, its share was counted twice
            used = distinct_bytes(members)
        self._overcount = resident - used
        self._next_measure = began + _REST_FACTOR * (time.monotonic() - began)
        return used > most_bytes

    def kill_descendants(self) -> None:
        self._take_census()
        for process in self._descendants:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                process.kill()

    def _take_census(self) -> None:
        """A descendant stays one after its parent has exited."""
        self._next_census = time.monotonic() + _CENSUS_SECONDS
        self._descendants = set(filter(psutil.Process.is_running, self._descendants))
        with suppress(psutil.NoSuchProcess):
            self._descendants.update(self._child.children(recursive=True))
