"""Maps a buffer on the calling thread, through wgpu's C interface.

This is the one place that goes beneath wgpu's Python layer. That layer waits on a second thread
that sleeps on the device's fence, and the two wake-ups can take longer than a large kernel runs.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from wgpu.backends.wgpu_native._api import ffi, lib, libf

_SPIN_SECONDS = 0.005

_outcomes: dict[Any, int] = {}  # by buffer handle


def _note_outcome(status: int, _message: Any, handle: Any, _unused: Any) -> None:
    _outcomes[handle] = status


_callback = ffi.callback("void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)", _note_outcome)


class Mapping:
    """A request for the start of a buffer, granted when the work submitted so far has left it."""

    def __init__(self, gpu: Any, buffer: Any, mode: int, size: int) -> None:
        self.buffer = buffer
        self._gpu = gpu
        self._size = size
        self._handle = ffi.cast("void *", buffer._internal)
        _outcomes.pop(self._handle, None)  # of an abandoned buffer that had this address
        request = ffi.new("WGPUBufferMapCallbackInfo *")
        request.mode = lib.WGPUCallbackMode_AllowProcessEvents
        request.callback = _callback
        request.userdata1 = self._handle
        libf.wgpuBufferMapAsync(buffer._internal, mode, 0, size, request[0])

    @contextmanager
    def opened(self, spin: bool) -> Iterator[NDArray[np.uint8]]:
        """Wait, at first without sleeping if `spin`. The bytes are valid only inside the block."""
        sleep_from = time.perf_counter() + spin * _SPIN_SECONDS
        while self._handle not in _outcomes:
            libf.wgpuDevicePoll(self._gpu._internal, time.perf_counter() >= sleep_from, ffi.NULL)
        if _outcomes.pop(self._handle) != lib.WGPUMapAsyncStatus_Success:
            raise RuntimeError("the WebGPU device did not map a buffer: it may have been lost")
        address = libf.wgpuBufferGetMappedRange(self.buffer._internal, 0, self._size)
        yield np.frombuffer(ffi.buffer(address, self._size), np.uint8)
        libf.wgpuBufferUnmap(self.buffer._internal)
