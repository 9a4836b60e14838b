"""Reading the known-findings file: TOML, owned by the port, one `[[finding]]` a waived fault."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from kernelparity.backends.catalog import is_built_in
from kernelparity.cases import Kind
from kernelparity.errors import CannotRun
from kernelparity.files.case_files import StoredCase, read_case
from kernelparity.files.pinned import Pinned, calls_of
from kernelparity.files.plain_cases import case_from_plain
from kernelparity.files.reading import blaming, check_format, read_limited
from kernelparity.ops.registry import find_op
from kernelparity.search.places import region_names

FORMAT = 1
MAX_KNOWN_MIB = 4
_HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*["']?finding["']?[ \t]*\]\]""", re.MULTILINE)


class _Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z")]
    reason: Annotated[str, Meta(pattern=r"\S")]
    backend: str = ""
    op: str
    kind: Kind
    output: str | None = None
    flaky: bool = False
    when: list[list[str]] = []
    case: dict[str, Any] | None = None
    earlier: list[dict[str, Any]] = []
    case_file: str | None = None


def read_known_text(path: Path) -> str:
    with blaming(path):
        return read_limited(path, MAX_KNOWN_MIB).decode("utf-8-sig")


def read_known(path: Path, op_files: Sequence[str]) -> list[Pinned]:
    """Raises CannotRun with the file, the line and the cause."""
    if not path.exists():
        raise CannotRun(
            f"There is no file {path}. Run without --known, then `kernelparity accept --known {path}`."
        )
    text = read_known_text(path)
    entries = _parse(path, text)
    starts = [match.start() for match in _HEADER.finditer(text)]
    starts = starts if len(starts) == len(entries) else [0] * len(entries)
    known: dict[str, Pinned] = {}
    for plain, start, end in zip(entries, starts, [*starts[1:], len(text)], strict=False):
        try:
            entry = msgspec.convert(plain, _Entry)
            if entry.id in known:
                raise ValueError(f"id: {entry.id} is used twice")
            known[entry.id] = _pinned(entry, path.parent, op_files)
        except (ValueError, CannotRun) as error:
            line = _line_of(str(error), text, start, end)
            raise CannotRun(f"{path}:{line}: {str(error).rstrip('.')}.") from None
    return list(known.values())


def _parse(path: Path, text: str) -> list[Any]:
    with blaming(path):
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            at = re.search(r"at line (\d+)", str(error))
            line = at[1] if at else text.count("\n") + 1
            raise CannotRun(f"{path}:{line}: this is not TOML: {error}.") from None
    try:
        entries = document.pop("finding", [])
        check_format(document.pop("format", FORMAT), FORMAT)
        if document or not isinstance(entries, list):
            stray = min(document, default="finding")
            raise ValueError(f"{stray:.40}: only `format` and `[[finding]]` belong at the top")
    except ValueError as error:
        raise CannotRun(f"{path}:{_line_of(str(error), text, 0, len(text))}: {error}.") from None
    return entries


def _line_of(message: str, text: str, start: int, end: int) -> int:
    """The line of the key that a message names, or else the first line of the entry."""
    for key in re.findall(r"`\$\.(\w+)|unknown field `(\w+)`|^(\w+)[: ]|(format) \d", message):
        found = re.compile(rf"^[ \t\[]*(\w+\.)?{''.join(key)}\b", re.MULTILINE).search(
            text, start, end
        )
        start = found.start() if found else start
    return text.count("\n", 0, start) + 1


def _pinned(entry: _Entry, folder: Path, op_files: Sequence[str]) -> Pinned:
    op = find_op(entry.op, op_files)
    if entry.case is not None and entry.case_file is None:
        case, *earlier = (case_from_plain(op, call) for call in (entry.case, *entry.earlier))
        stored = StoredCase(op, case, tuple(earlier))
    elif entry.case_file is not None and entry.case is None:
        stored = read_case(folder / entry.case_file, op_files, op.name)
    else:
        raise ValueError("a finding needs either a case or a case_file")
    regions = region_names(op, stored.case)
    if strays := [region for needed in entry.when for region in needed if region not in regions]:
        raise ValueError(f"when: {op.name} has no region {strays[0]!r:.80}")
    return Pinned(
        role="known",
        backend=entry.backend,
        calls=calls_of(stored),
        id=entry.id,
        kind=entry.kind,
        output=entry.output,
        conditions=entry.when,
        flaky=entry.flaky,
        reason=entry.reason,
    )


def assign_backends(known: Sequence[Pinned], backends: Sequence[str]) -> list[Pinned]:
    """An entry that names no backend is for the run's only one, or its only one not built in."""
    ports = backends if len(backends) == 1 else [b for b in backends if not is_built_in(b)]
    unnamed = [entry.id for entry in known if not entry.backend]
    if unnamed and len(ports) != 1:
        raise CannotRun(
            f"The known finding {unnamed[0]} could be for any of {', '.join(backends)}. "
            "Give it a `backend`, or check one backend at a time."
        )
    return [msgspec.structs.replace(entry, backend=entry.backend or ports[0]) for entry in known]
