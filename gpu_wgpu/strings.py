"""Strings in device memory: packed end to end, in groups that are each small enough to bind."""

from typing import NamedTuple

import numpy as np

from kernelparity.gpu_wgpu.device import MAX_INVOCATIONS, Device
from kernelparity.gpu_wgpu.tensor import DeviceTensor, upload

# 16,384 rounds, a quarter of the loop passes after which Mesa 22 silently stops.
_LONGEST_PIECE = 2**20
_BLOCK = 64
_JOINED_AT_ONCE = 4096  # bytes.join takes 80 bytes of its own for each part
_OVERREAD = 4  # a kernel puts unaligned bytes together from the word after them too


class Group(NamedTuple):
    """Neighbouring strings whose hashes fall in one page."""

    first: int
    text: DeviceTensor
    offsets: DeviceTensor


class LongString(NamedTuple):
    """It stands in its group as an empty string."""

    place: int
    pieces: list[tuple[DeviceTensor, int]]  # text, and its size in bytes


class DeviceStrings:
    """Strings on the device, from `to_device`, as input for `string_to_hash_bucket_fast`."""

    def __init__(self, device: Device, strings: list[bytes], shape: tuple[int, ...]) -> None:
        self._device = device
        self._shape = shape
        self._long_strings: list[LongString] = []
        sizes = np.fromiter(map(len, strings), np.int64, len(strings))
        piece = min(_LONGEST_PIECE, device.page_bytes // 2)
        if (long_places := np.flatnonzero(sizes > piece)).size:
            strings = strings.copy()
            for place in long_places.tolist():
                self._long_strings.append(LongString(place, _cut(device, strings[place], piece)))
                strings[place], sizes[place] = b"", 0
        offsets = np.zeros(len(strings) + 1, np.int64)
        np.cumsum(sizes, out=offsets[1:])

        self._groups: list[Group] = []
        most = min(MAX_INVOCATIONS, device.page_bytes // 8)
        first = 0
        while first < len(strings):
            room = offsets[first] + device.page_bytes - _OVERREAD
            end = min(int(offsets.searchsorted(room, "right")) - 1, (first // most + 1) * most)
            relative = (offsets[first : end + 1] - offsets[first]).astype(np.uint32)
            text = _upload_text(device, strings[first:end], int(relative[-1]))
            self._groups.append(Group(first, text, upload(device, relative)))
            first = end

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def __repr__(self) -> str:
        return f"DeviceStrings(shape={self._shape})"


def contents(strings: DeviceStrings) -> tuple[Device, list[Group], list[LongString]]:
    return strings._device, strings._groups, strings._long_strings


def _cut(device: Device, string: bytes, piece: int) -> list[tuple[DeviceTensor, int]]:
    """Whole blocks, but for a last piece of more than one block."""
    starts = range(0, len(string) - _BLOCK, piece)
    parts = (string[at:end] for at, end in zip(starts, [*starts[1:], None], strict=True))
    return [(_upload_text(device, [part], len(part)), len(part)) for part in parts]


def _upload_text(device: Device, parts: list[bytes], size: int) -> DeviceTensor:
    text = np.zeros((size + _OVERREAD + 3) // 4, np.uint32)
    rest = text.data.cast("B")
    for first in range(0, len(parts), _JOINED_AT_ONCE):
        joined = b"".join(parts[first : first + _JOINED_AT_ONCE])
        rest[: len(joined)] = joined
        rest = rest[len(joined) :]
    return upload(device, text)
