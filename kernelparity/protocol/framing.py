"""How messages are cut from a byte stream: JSON lines, or MessagePack for our own Python children.

Both carry the same messages. MessagePack spares large tensors the trip through base64.
"""

from typing import Any, Protocol, TypeVar

import msgspec

Message = TypeVar("Message")
HEADER_BYTES = 8


class Framing(Protocol):
    def pack(self, message: Any) -> bytearray: ...

    def end(self, received: bytearray, fresh: int) -> int | None:
        """Where the first message ends, if it is whole. The last `fresh` bytes are new."""

    def unpack(self, frame: bytearray, kind: type[Message]) -> Message: ...


class JsonLines:
    def pack(self, message: Any) -> bytearray:
        frame = bytearray()
        msgspec.json.Encoder().encode_into(message, frame)
        frame += b"\n"
        return frame

    def end(self, received: bytearray, fresh: int) -> int | None:
        return received.find(b"\n", len(received) - fresh) + 1 or None

    def unpack(self, frame: bytearray, kind: type[Message]) -> Message:
        return msgspec.json.decode(frame, type=kind)


class SizedMessagePack:
    def pack(self, message: Any) -> bytearray:
        frame = bytearray(HEADER_BYTES)
        msgspec.msgpack.Encoder().encode_into(message, frame, HEADER_BYTES)
        frame[:HEADER_BYTES] = (len(frame) - HEADER_BYTES).to_bytes(HEADER_BYTES, "little")
        return frame

    def end(self, received: bytearray, fresh: int) -> int | None:
        end = HEADER_BYTES + int.from_bytes(received[:HEADER_BYTES], "little")
        return end if len(received) >= end else None

    def unpack(self, frame: bytearray, kind: type[Message]) -> Message:
        return msgspec.msgpack.decode(memoryview(frame)[HEADER_BYTES:], type=kind)
