"""Cases that are run before any other, because they have failed before."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from kernelparity.core.cases import Kind
from kernelparity.core.encoding import EncodedCase
from kernelparity.core.errors import CannotRun
from kernelparity.formats.case_files import read_case


class Pinned(Struct, frozen=True, kw_only=True):
    """A "known" case is waived, a "found" one failed earlier in this run, and a "past" one
    in an earlier run. The last of `calls` is the one that fails. No `backend` means the port.
    """

    role: Literal["known", "found", "past"]
    backend: str
    calls: list[EncodedCase]
    id: str = ""
    kind: Kind | None = None
    output: str | None = None
    conditions: list[list[str]] = []
    flaky: bool = False
    reason: str = ""
    symptoms: list[str] = []
    varies: bool = False
    records: list[str] = []

    @property
    def op(self) -> str:
        return self.calls[-1].op


def past_cases(directory: Path, op_files: Sequence[str]) -> list[Pinned]:
    """The case files that earlier runs left in a report's folder."""
    past = []
    for path in sorted(directory.glob("findings/*.json*")):
        try:
            stored = read_case(path, op_files)
        except CannotRun:
            continue  # such as a case of an op that this run does not load
        past.append(Pinned(role="past", backend=stored.backend, calls=stored.encoded_calls))
    return past
