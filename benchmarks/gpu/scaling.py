"""Time and memory at one size and at ten times that size."""

import tracemalloc
from collections.abc import Iterator
from typing import Any
from unittest import mock

from benchmarks.gpu.on_device import Row, checked_outputs, resident
from benchmarks.gpu.timing import median_seconds, time_on_device
from benchmarks.gpu.workloads import WORKLOADS, Call
from kernelparity import gpu_wgpu
from kernelparity.gpu_wgpu.selection import current_device


def scaling_rows(names: list[str], count: int) -> Iterator[Row]:
    yield "work", "queued ms", "host to host ms", "peak device MB", "peak host MB"
    for name in names:
        small, large = (_costs(WORKLOADS[name](n)) for n in (count, 10 * count))
        pairs = zip(small, large, strict=True)
        yield name, *(f"{a:.4g} to {b:.4g} ({b / a:.1f}x)" for a, b in pairs)


def _costs(call: Call) -> tuple[float, ...]:
    on_device = resident(call)
    checked_outputs(call, on_device)
    queued = time_on_device(lambda: on_device.on(gpu_wgpu), gpu_wgpu.batch).queued
    host_to_host = median_seconds(lambda: call.on(gpu_wgpu))
    return 1e3 * queued, 1e3 * host_to_host, *(size / 1e6 for size in _peak_bytes(call))


def _peak_bytes(call: Call) -> tuple[int, int]:
    """What one host-to-host call holds at once: in device buffers, and in host allocations."""
    pool = current_device().pool
    take, before, lent = pool.take, pool.lent_bytes(), []

    def counting_take(size: int) -> Any:
        buffer = take(size)
        lent.append(pool.lent_bytes() - before)
        return buffer

    tracemalloc.start()
    with mock.patch.object(pool, "take", counting_take):
        call.on(gpu_wgpu)
    host = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return max(lent), host
