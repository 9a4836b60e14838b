"""Vectors: cases with the oracle's answers, as JSON lines that a target can judge by itself.

A vector is also a request of the protocol, so a port's replies to a vector file are its answers.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from kernelparity.comparison.comparator import Comparator
from kernelparity.core.cases import Case, Outcome, Profile, Tier
from kernelparity.core.encoding import Tensor, decode_tensor, encode_tensor
from kernelparity.formats.reading import MIB, blaming, check_format, open_unpacked
from kernelparity.protocol.messages import Request
from kernelparity.reports.model import Identity

FORMAT = 1
MAX_LINE_MIB = 1024


class Interval(Struct, frozen=True):
    """For each float of output number `output`: what the allowance accepts, -0 being below +0.

    NaN bounds accept no number. `nan` marks the elements that may be NaN.
    """

    allowance: str
    output: int
    low: Tensor
    high: Tensor
    nan: Tensor


class Accepted(Struct, frozen=True, omit_defaults=True):
    """An acceptable outcome. An element may equal that of `outputs`, or lie in any interval."""

    status: Literal["ok", "rejected"]
    outputs: list[Tensor] = []
    intervals: list[Interval] = []
    allowance: str = ""


class Origin(Struct, frozen=True):
    """How the file was made. It has `count` lines, with the ids 1 to `count`."""

    oracle: Identity
    seed: int
    profile: Profile
    tier: Tier
    count: int


class Vector(Request, frozen=True, kw_only=True):
    """`expected` is the oracle's outcome. `alternatives` are others that the profile accepts."""

    format: int
    origin: Origin
    expected: Accepted
    alternatives: list[Accepted] = msgspec.field(default_factory=list)


class _Versioned(Struct):
    format: int


def accepted_of(
    comparator: Comparator, case: Case, outcome: Outcome, allowance: str = ""
) -> Accepted:
    if outcome.status != "ok":
        return Accepted("rejected", allowance=allowance)
    intervals = [
        Interval(
            band.allowance.name,
            index,
            *(
                encode_tensor(np.broadcast_to(part, tensor.size).reshape(tensor.shape))
                for part in (band.low, band.high, band.nan)
            ),
        )
        for index, tensor in enumerate(outcome.outputs)
        if tensor.size
        for band in comparator.bands(case, outcome, index, np.arange(tensor.size))
        if np.any(band.nan) or not np.isnan(band.low).all()
    ]
    return Accepted("ok", list(map(encode_tensor, outcome.outputs)), intervals, allowance)


def expected_of(vector: Vector) -> Outcome:
    return Outcome(vector.expected.status, tuple(map(decode_tensor, vector.expected.outputs)))


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place as `file:line`."""
    most = MAX_LINE_MIB * MIB
    with blaming(path), open_unpacked(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(most), b""), 1):
            where = f"{path}:{number}"
            with blaming(where):
                if len(line) == most:
                    raise ValueError(f"it is past the limit of {MAX_LINE_MIB} MiB a line")
                text = line.decode("utf-8-sig").strip()
            if text:
                yield where, text


def read_vectors(path: Path) -> Iterator[tuple[str, Vector]]:
    """Each vector with its place in the file. Raises CannotRun."""
    for where, line in numbered_lines(path):
        with blaming(where):
            check_format(msgspec.json.decode(line, type=_Versioned).format, FORMAT)
            vector = msgspec.json.decode(line, type=Vector)
        yield where, vector
