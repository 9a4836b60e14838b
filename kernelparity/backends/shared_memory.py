"""The resident memory of several processes, with each page that they share counted once.

The system walks every page to answer, which takes milliseconds for each gigabyte mapped.
"""

import ctypes
import mmap
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

import psutil

_PROC_PIDREGIONINFO = 7
# Of `struct proc_regioninfo` in <sys/proc_info.h>: the offset into the region's memory object, the
# private and the shared resident pages, the object's id, and the region's address and size.
_REGION = struct.Struct("=16x Q 40x 3I 4x 2Q")


def distinct_bytes(processes: Sequence[psutil.Process]) -> int:
    if sys.platform == "darwin":
        return _sum_of_regions(processes)
    return sum(map(_proportional_set_size, processes))


def _proportional_set_size(process: psutil.Process) -> int:
    """Linux divides each page among the processes that map it."""
    with suppress(psutil.NoSuchProcess):
        with suppress(psutil.AccessDenied):  # a sandbox, such as Chromium's, hides its pages
            return int(process.memory_full_info().pss)
        with suppress(psutil.AccessDenied):
            return process.memory_info().rss
    return 0


def _sum_of_regions(processes: Sequence[psutil.Process]) -> int:
    """macOS has no proportional size, and psutil's unique size needs root there."""
    private_pages = 0
    shared_pages: dict[tuple[int, int], int] = {}
    for process in processes:
        for place, private, shared in _regions(process.pid):
            private_pages += private
            shared_pages[place] = max(shared, shared_pages.get(place, 0))
    return (private_pages + sum(shared_pages.values())) * mmap.PAGESIZE


def _regions(pid: int) -> Iterator[tuple[tuple[int, int], int, int]]:
    """What each region maps, and its private and shared pages."""
    ask = ctypes.CDLL(None).proc_pidinfo
    info, end = ctypes.create_string_buffer(_REGION.size), 0
    while ask(pid, _PROC_PIDREGIONINFO, ctypes.c_uint64(end), info, _REGION.size) == _REGION.size:
        offset, private, shared, object_id, address, size = _REGION.unpack(info.raw)
        yield (object_id, offset), private, shared
        end = address + size
