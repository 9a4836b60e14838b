"""Moves bytes to and from the device through mappable buffers that are kept and reused.

The queue's own read and write allocate on every call, and are several times slower. Large
transfers go in chunks through two buffers, so that the host's and the device's copies overlap.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from kernelparity.gpu_wgpu.mapping import Mapping

_FOR_UPLOAD = wgpu.BufferUsage.MAP_WRITE | wgpu.BufferUsage.COPY_SRC
_FOR_DOWNLOAD = wgpu.BufferUsage.MAP_READ | wgpu.BufferUsage.COPY_DST
_IN_FLIGHT = 2
_COPY_THREADS = 8
_ONE_THREAD_BYTES = 2**23

_copiers = ThreadPoolExecutor(_COPY_THREADS)  # starts no thread until it is used

Bytes = NDArray[np.uint8]


class _Piece(NamedTuple):
    source: Any
    source_offset: int
    chunk_offset: int
    target: Bytes


class Staging:
    """A buffer is off its list while in use, so an interrupted transfer leaves none half mapped."""

    def __init__(self, gpu: Any, discrete: bool) -> None:
        self._gpu = gpu
        # Other adapters share the host's memory, and software ones its cores.
        self._spin = discrete
        self._chunk_bytes = 2**26 if discrete else _ONE_THREAD_BYTES
        self._for_upload: deque[Any] = deque()
        self._for_download: list[Any] = []
        # The queue's small writes come from a block of host memory that wgpu frees whenever it is
        # empty, at milliseconds a time. This buffer keeps it from ever being so.
        self._anchor = gpu.create_buffer(size=256, usage=_FOR_UPLOAD)

    def upload(self, target: Any, data: Bytes) -> None:
        for offset in range(0, data.size, self._chunk_bytes):
            part = data[offset : offset + self._chunk_bytes]
            if len(self._for_upload) < _IN_FLIGHT:
                chunk = self._gpu.create_buffer(size=self._chunk_bytes, usage=_FOR_UPLOAD)
            else:
                chunk = self._for_upload.popleft()
            with Mapping(self._gpu, chunk, wgpu.MapMode.WRITE, part.size).opened(self._spin) as to:
                _copy(part, to)
            encoder = self._gpu.create_command_encoder()
            encoder.copy_buffer_to_buffer(chunk, 0, target, offset, part.size)
            self._gpu.queue.submit([encoder.finish()])
            self._for_upload.append(chunk)

    def download(self, encoder: Any, copies: Sequence[tuple[Any, Bytes]]) -> None:
        """Fill each array from its buffer. The first chunk is submitted with `encoder`'s work."""
        in_flight: deque[tuple[Mapping, list[_Piece]]] = deque()
        for pieces in _pack(copies, self._chunk_bytes):
            if len(in_flight) == _IN_FLIGHT:
                self._collect(*in_flight.popleft())
            mapping = self._request(encoder or self._gpu.create_command_encoder(), pieces)
            in_flight.append((mapping, pieces))
            encoder = None
        for request in in_flight:
            self._collect(*request)

    def _request(self, encoder: Any, pieces: list[_Piece]) -> Mapping:
        if self._for_download:
            chunk = self._for_download.pop()
        else:
            chunk = self._gpu.create_buffer(size=self._chunk_bytes, usage=_FOR_DOWNLOAD)
        for source, source_offset, chunk_offset, target in pieces:
            encoder.copy_buffer_to_buffer(source, source_offset, chunk, chunk_offset, target.size)
        self._gpu.queue.submit([encoder.finish()])
        size = pieces[-1].chunk_offset + pieces[-1].target.size
        return Mapping(self._gpu, chunk, wgpu.MapMode.READ, size)

    def _collect(self, mapping: Mapping, pieces: list[_Piece]) -> None:
        with mapping.opened(self._spin) as mapped:
            for _, _, offset, target in pieces:
                _copy(mapped[offset : offset + target.size], target)
        self._for_download.append(mapping.buffer)


def _copy(source: Bytes, target: Bytes) -> None:
    """One core copies more slowly than the bus does, above all into pages not yet touched."""
    if target.size <= _ONE_THREAD_BYTES:
        target[:] = source
        return
    parts = zip(*(np.array_split(whole, _COPY_THREADS) for whole in (target, source)), strict=True)
    copies = [_copiers.submit(np.copyto, *pair) for pair in parts]
    try:
        for copy in copies:
            copy.result()
    finally:
        wait(copies)  # even after Ctrl-C, no thread may outlive the mapping


def _pack(copies: Sequence[tuple[Any, Bytes]], chunk_bytes: int) -> Iterator[list[_Piece]]:
    """Cut and gather the copies into full chunks."""
    pieces: list[_Piece] = []
    used = 0
    for source, target in copies:
        done = 0
        while done < target.size:
            part = target[done : done + chunk_bytes - used]
            pieces.append(_Piece(source, done, used, part))
            done += part.size
            used += part.size
            if used == chunk_bytes:
                yield pieces
                pieces, used = [], 0
    if pieces:
        yield pieces
