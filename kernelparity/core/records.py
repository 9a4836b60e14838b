"""A finding's record: how each case in its regions came out, in a few bytes a case.

Regions cannot tell a known fault from a second one that lies inside them. A record can: the second
fault makes a case fail that passed, or fail with another answer.
"""

import base64
import hashlib
import struct
from collections.abc import Iterable, Mapping
from typing import Any, Self

import msgspec

# Of 2,000 recorded cases and 2,000 others, two share a key in about one run of 275,000.
_KEY_BYTES, _DIGEST_BYTES = 5, 5
_EXACT_BYTES = 2
_LEVELS = 2**24 - 3  # a prime, so that no change of exponent is a multiple of it
# Another CPU or library may round a wrong answer differently, as it may a right one.
LEVEL_TOLERANCE = 16

# A case's digest, or None if it passed, by the case's short key.
Outcomes = Mapping[bytes, bytes | None]


def short_key(key: str) -> bytes:
    """From `Case.key`."""
    return bytes.fromhex(key)[:_KEY_BYTES]


def digest_of(exact: object, level: int) -> bytes:
    """A wrong answer in brief: what must stay the same, and a number that may drift a little."""
    hashed = hashlib.sha256(repr(exact).encode()).digest()[:_EXACT_BYTES]
    return hashed + (level % _LEVELS).to_bytes(_DIGEST_BYTES - _EXACT_BYTES)


def same_outcome(first: bytes | None, second: bytes | None) -> bool:
    if first is None or second is None:
        return first == second
    drift = abs(int.from_bytes(first[_EXACT_BYTES:]) - int.from_bytes(second[_EXACT_BYTES:]))
    is_near = min(drift, _LEVELS - drift) <= LEVEL_TOLERANCE
    return is_near and first[:_EXACT_BYTES] == second[:_EXACT_BYTES]


class Origin(msgspec.Struct, frozen=True, array_like=True):
    """What makes a batch's cases again. `sample` tells whether they come out the same."""

    batch: dict[str, Any]
    capabilities: dict[str, Any]
    sample: str


class Record(msgspec.Struct, frozen=True, array_like=True):
    """The outcomes in one batch. Recorded answers to vectors have no `origin`.

    `beside` names the other findings that may have had a part in these failures. Once one of
    those is fixed, the record no longer holds.
    """

    origin: Origin | None
    beside: list[str]
    passed: bytes
    failed: bytes

    @classmethod
    def of(cls, origin: Origin | None, beside: Iterable[str], outcomes: Outcomes) -> Self:
        passed = sorted(key for key, digest in outcomes.items() if digest is None)
        failed = sorted(key + digest for key, digest in outcomes.items() if digest)
        return cls(origin, sorted(beside), b"".join(passed), b"".join(failed))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Raises ValueError."""
        record = msgspec.msgpack.decode(base64.b64decode(text, validate=True), type=cls)
        if len(record.passed) % _KEY_BYTES or len(record.failed) % (_KEY_BYTES + _DIGEST_BYTES):
            raise ValueError("a record is cut off")
        return record

    @property
    def text(self) -> str:
        return base64.b64encode(msgspec.msgpack.encode(self)).decode()

    @property
    def outcomes(self) -> Outcomes:
        passed = {key: None for (key,) in struct.iter_unpack(f"{_KEY_BYTES}s", self.passed)}
        return passed | dict(struct.iter_unpack(f"{_KEY_BYTES}s{_DIGEST_BYTES}s", self.failed))
