"""Moves bytes to and from the device through mappable buffers that are kept and reused.

The queue's own read and write allocate on every call, and are several times slower. Large
transfers go in chunks through two buffers, so that the host's and the device's copies overlap.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

_CHUNK_BYTES = 2**23
_IN_FLIGHT = 2
# wgpu's plain READ mode makes an empty submit first, in case a write is pending. None is.
_READ_AFTER_SUBMIT = "READ_NOSYNC"

Bytes = NDArray[np.uint8]


class _Piece(NamedTuple):
    source: Any
    source_offset: int
    chunk_offset: int
    target: Bytes


class Staging:
    """A buffer is off its list while in use, so an interrupted transfer leaves none half mapped."""

    def __init__(self, gpu: Any) -> None:
        self._gpu = gpu
        self._for_upload: deque[Any] = deque()
        self._for_download: list[Any] = []

    def upload(self, target: Any, data: Bytes) -> None:
        for offset in range(0, data.size, _CHUNK_BYTES):
            part = data[offset : offset + _CHUNK_BYTES]
            if len(self._for_upload) < _IN_FLIGHT:
                chunk = self._new_chunk(wgpu.BufferUsage.MAP_WRITE | wgpu.BufferUsage.COPY_SRC)
            else:
                chunk = self._for_upload.popleft()
            chunk.map_sync(wgpu.MapMode.WRITE, 0, part.size)
            chunk.write_mapped(part, 0)
            chunk.unmap()
            encoder = self._gpu.create_command_encoder()
            encoder.copy_buffer_to_buffer(chunk, 0, target, offset, part.size)
            self._gpu.queue.submit([encoder.finish()])
            self._for_upload.append(chunk)

    def download(self, encoder: Any, copies: Sequence[tuple[Any, Bytes]]) -> None:
        """Fill each array from its buffer. The first chunk is submitted with `encoder`'s work."""
        in_flight: deque[tuple[Any, Any, list[_Piece]]] = deque()
        for pieces in _pack(copies):
            if len(in_flight) == _IN_FLIGHT:
                self._collect(*in_flight.popleft())
            in_flight.append(self._request(encoder or self._gpu.create_command_encoder(), pieces))
            encoder = None
        for request in in_flight:
            self._collect(*request)

    def _request(self, encoder: Any, pieces: list[_Piece]) -> tuple[Any, Any, list[_Piece]]:
        if self._for_download:
            chunk = self._for_download.pop()
        else:
            chunk = self._new_chunk(wgpu.BufferUsage.MAP_READ | wgpu.BufferUsage.COPY_DST)
        for source, source_offset, chunk_offset, target in pieces:
            encoder.copy_buffer_to_buffer(source, source_offset, chunk, chunk_offset, target.size)
        self._gpu.queue.submit([encoder.finish()])
        size = pieces[-1].chunk_offset + pieces[-1].target.size
        return chunk, chunk.map_async(_READ_AFTER_SUBMIT, 0, size), pieces

    def _collect(self, chunk: Any, mapping: Any, pieces: list[_Piece]) -> None:
        mapping.sync_wait()
        mapped = np.frombuffer(chunk.read_mapped(copy=False), np.uint8)
        for _, _, offset, target in pieces:
            target[:] = mapped[offset : offset + target.size]
        del mapped
        chunk.unmap()
        self._for_download.append(chunk)

    def _new_chunk(self, usage: int) -> Any:
        return self._gpu.create_buffer(size=_CHUNK_BYTES, usage=usage)


def _pack(copies: Sequence[tuple[Any, Bytes]]) -> Iterator[list[_Piece]]:
    """Cut and gather the copies into full chunks."""
    pieces: list[_Piece] = []
    used = 0
    for source, target in copies:
        done = 0
        while done < target.size:
            part = target[done : done + _CHUNK_BYTES - used]
            pieces.append(_Piece(source, done, used, part))
            done += part.size
            used += part.size
            if used == _CHUNK_BYTES:
                yield pieces
                pieces, used = [], 0
    if pieces:
        yield pieces
