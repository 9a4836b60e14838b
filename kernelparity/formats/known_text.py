"""The known-findings file as text: its entries, checked for form, and where each one stands."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from kernelparity.core.cases import Kind
from kernelparity.core.errors import CannotRun
from kernelparity.core.records import Record
from kernelparity.formats.reading import blaming, check_format, field, read_limited

FORMAT = 2
MAX_KNOWN_MIB = 16
_HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*["']?finding["']?[ \t]*\]\]""", re.MULTILINE)


class Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    """One `[[finding]]`. docs/formats.md explains each key."""

    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z")]
    reason: str
    backend: str = ""
    op: str
    kind: Kind
    output: str | None = None
    symptoms: list[str] = []
    flaky: bool = False
    varies: bool = False
    when: list[list[str]] = []
    case: dict[str, Any] | None = None
    earlier: list[dict[str, Any]] = []
    case_file: str | None = None
    case_sha256: str = ""
    records: list[str] = []

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("reason must say why the fault is waived")
        if (self.case is None) == (self.case_file is None):
            raise ValueError("a finding needs either a case or a case_file")
        if self.earlier and self.case_file:
            raise ValueError("earlier calls belong in the case_file")
        with field("records is damaged"):
            for text in self.records:
                Record.from_text(text)


@dataclass(frozen=True)
class Passage:
    """An entry's part of the file's text, from its `[[finding]]` to the next."""

    path: Path
    text: str
    start: int
    end: int
    id: object

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A ValueError becomes CannotRun, which names the entry and the line where it begins."""
        try:
            yield
        except ValueError as error:
            line = self.text.count("\n", 0, self.start) + 1
            entry = "this finding" if self.id is None else f"the finding {self.id!s:.64}"
            raise CannotRun(f"{self.path}:{line}: in {entry}, {str(error).rstrip('.')}.") from None


def read_known_text(path: Path) -> str:
    with blaming(path):
        return read_limited(path, MAX_KNOWN_MIB).decode("utf-8-sig")


def parse_entries(path: Path, text: str) -> list[tuple[Entry, Passage]]:
    """Raises CannotRun with the file, the place and the cause."""
    starts = [match.start() for match in _HEADER.finditer(text)]
    with blaming(path):
        with field("this is not TOML"):
            document = tomllib.loads(text)
        check_format(document.pop("format", FORMAT), FORMAT)
        tables = document.pop("finding", [])
        if document:
            raise ValueError(f"{min(document):.40}: only format and [[finding]] belong at the top")
        if not isinstance(tables, list) or len(tables) != len(starts):
            raise ValueError("finding: each entry, and nothing else, must start with [[finding]]")
    entries: dict[str, tuple[Entry, Passage]] = {}
    for table, start, end in zip(tables, starts, [*starts[1:], len(text)], strict=False):
        passage = Passage(path, text, start, end, table.get("id"))
        with passage.blamed():
            entry = msgspec.convert(table, Entry)
            if entry.id in entries:
                raise ValueError("id: an earlier finding has the same")
        entries[entry.id] = entry, passage
    return list(entries.values())
