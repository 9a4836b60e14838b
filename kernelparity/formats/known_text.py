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
from kernelparity.formats.reading import blaming, check_format, read_limited

FORMAT = 1
MAX_KNOWN_MIB = 4
_HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*["']?finding["']?[ \t]*\]\]""", re.MULTILINE)
# How our messages, and msgspec's, name a key.
_NAMED_KEY = re.compile(r"(?:^|(?<=`\$\.)|(?<=unknown field `))\w+")


class Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    """One `[[finding]]`. docs/formats.md explains each key."""

    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z")]
    reason: str
    backend: str = ""
    op: str
    kind: Kind
    output: str | None = None
    flaky: bool = False
    when: list[list[str]] = []
    case: dict[str, Any] | None = None
    earlier: list[dict[str, Any]] = []
    case_file: str | None = None

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("reason must say why the fault is waived")
        if (self.case is None) == (self.case_file is None):
            raise ValueError("a finding needs either a case or a case_file")
        if self.earlier and self.case_file:
            raise ValueError("earlier calls belong in the case_file")


@dataclass(frozen=True)
class Passage:
    """A part of the file's text. An entry's runs from its `[[finding]]` to the next."""

    path: Path
    text: str
    start: int
    end: int

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A ValueError becomes CannotRun, at the line of the key that it names, if any."""
        try:
            yield
        except ValueError as error:
            at = self.start
            for key in _NAMED_KEY.findall(str(error)):
                pattern = re.compile(rf"^[ \t\[]*(\w+\.)*{key}\b", re.MULTILINE)
                at = found.start() if (found := pattern.search(self.text, at, self.end)) else at
            line = self.text.count("\n", 0, at) + 1
            raise CannotRun(f"{self.path}:{line}: {str(error).rstrip('.')}.") from None


def read_known_text(path: Path) -> str:
    with blaming(path):
        data = read_limited(path, MAX_KNOWN_MIB)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CannotRun(f"{path}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None


def parse_entries(path: Path, text: str) -> list[tuple[Entry, Passage]]:
    """Raises CannotRun with the file, the line and the cause."""
    document = _parse_toml(path, text)
    starts = [match.start() for match in _HEADER.finditer(text)]
    with Passage(path, text, 0, len(text)).blamed():
        check_format(document.pop("format", FORMAT), FORMAT)
        tables = document.pop("finding", [])
        if document:
            raise ValueError(f"{min(document):.40}: only format and [[finding]] belong at the top")
        if not isinstance(tables, list) or len(tables) != len(starts):
            raise ValueError("finding: each entry, and nothing else, must start with [[finding]]")
    entries: dict[str, tuple[Entry, Passage]] = {}
    for table, start, end in zip(tables, starts, [*starts[1:], len(text)], strict=False):
        passage = Passage(path, text, start, end)
        with passage.blamed():
            entry = msgspec.convert(table, Entry)
            if entry.id in entries:
                raise ValueError(f"id: {entry.id} is used twice")
        entries[entry.id] = entry, passage
    return list(entries.values())


def _parse_toml(path: Path, text: str) -> dict[str, Any]:
    with blaming(path):
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            at = re.search(r"at line (\d+)", str(error))
            line = at[1] if at else text.rstrip().count("\n") + 1
            raise CannotRun(f"{path}:{line}: this is not TOML: {error}.") from None
