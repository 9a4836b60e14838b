"""Writing the known-findings file from a report. The owner's comments and reasons are kept."""

import re
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from kernelparity.backends.catalog import is_built_in
from kernelparity.core.errors import CannotRun
from kernelparity.formats.case_files import StoredCase
from kernelparity.formats.known_text import (
    FORMAT,
    MAX_KNOWN_MIB,
    Entry,
    Passage,
    parse_entries,
    read_known_text,
)
from kernelparity.formats.plain_cases import case_to_plain
from kernelparity.formats.reading import MIB, blaming
from kernelparity.reports.escaping import one_line
from kernelparity.reports.model import Finding, Report
from kernelparity.reports.storage import write_atomically

_OPENING = f"""\
# Faults that `kernelparity check --known` waives. Each entry waives one kind of failure, in the
# regions listed under `when`, for as long as its case still fails.
format = {FORMAT}
"""
_COMMENT_OR_BLANK = re.compile(r"\s*(#|$)")


def entry_text(finding: Finding, inline: StoredCase | None) -> str:
    """The finding as a `[[finding]]`. Without an inline case, it names the case's file."""
    entry = Entry(
        id=finding.id,
        reason=one_line(finding.reason or finding.title),
        # A port's path or command differs from machine to machine, so it is left unsaid.
        backend=finding.backend if is_built_in(finding.backend) else "",
        op=finding.op,
        kind=finding.kind,
        output=finding.output,
        flaky=finding.flaky is not None,
        when=finding.conditions,
        case=case_to_plain(inline.case) if inline else None,
        earlier=list(map(case_to_plain, inline.earlier)) if inline else [],
        case_file=None if inline else finding.case_file,
    )
    return _text_of(entry)


def _text_of(entry: Entry) -> str:
    lines = ["[[finding]]"]
    for key, value in msgspec.structs.asdict(entry).items():
        if key == "case" and value:
            lines += [f"case.{name} = {_inline(argument)}" for name, argument in value.items()]
        elif isinstance(value, list) and value:
            lines += [f"{key} = [", *(f"    {_inline(member)}," for member in value), "]"]
        elif value:
            lines.append(f"{key} = {_inline(value)}")
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(member)}' for key, member in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(tomlkit.item(value).as_string())


def accept(report: Report, folder: Path, path: Path, reason: str | None) -> tuple[int, int]:
    """Add the report's new findings and drop its stale ones. Returns how many of each."""
    new = [finding for finding in report.findings if finding.status == "new"]
    if report.partial and any(not finding.shrunk for finding in new):
        raise CannotRun("The report is partial, with findings not yet shrunk. Run the check again.")
    original = read_known_text(path) if path.exists() else _OPENING
    text = original.replace("\r\n", "\n")
    present = parse_entries(path, text)
    stale_ids = {entry.id for entry in report.stale}
    stale = [(entry, passage) for entry, passage in present if entry.id in stale_ids]
    for _, passage in reversed(stale):
        text = _without(passage, text)

    kept_ids = {entry.id for entry, _ in present} - stale_ids
    added = [finding for finding in new if finding.id not in kept_ids]
    several_ports = sum(not is_built_in(backend) for backend in report.backends) > 1
    for finding in added:
        entry = _entry_of(finding, folder, path)
        entry.reason = one_line(reason) if reason else entry.reason
        entry.backend = finding.backend if several_ports else entry.backend
        text = f"{text.rstrip()}\n\n{_text_of(entry)}".lstrip()

    data = (text.replace("\n", "\r\n") if "\r\n" in original else text).encode()
    if len(data) > MAX_KNOWN_MIB * MIB:
        raise CannotRun(f"{path} would be past the limit of {MAX_KNOWN_MIB} MiB. Fix some first.")
    in_use = {entry.case_file for entry, _ in parse_entries(path, text)}
    write_atomically(path.resolve(), data)
    for name in {entry.case_file for entry, _ in stale} - in_use:
        if name and Path(name).parent == _cases_folder(path):
            (path.parent / name).unlink(missing_ok=True)
    return len(added), len(stale)


def _without(passage: Passage, text: str) -> str:
    """Cut an entry, with the comment right above it. The comments after it are another's."""
    before = text[: passage.start].split("\n")[:-1]
    while before and before[-1].lstrip().startswith("#") and "" in before:
        before.pop()
    lines = passage.text[passage.start : passage.end].splitlines(keepends=True)
    while _COMMENT_OR_BLANK.match(lines[-1]):
        lines.pop()
    after = text[passage.start + sum(map(len, lines)) :]
    return "\n\n".join(filter(None, ["\n".join(before).rstrip(), after.strip()])) + "\n"


def _entry_of(finding: Finding, folder: Path, path: Path) -> Entry:
    """The finding's entry. A large case is copied out of the report, to beside the file."""
    entries = parse_entries(folder / f"report.json, finding {finding.id}", finding.known_entry)
    if len(entries) != 1:
        raise CannotRun(f"{folder} holds no entry for {finding.id}. Run the check again.")
    ((entry, _),) = entries
    if entry.case_file:
        entry.case_file = (_cases_folder(path) / Path(finding.case_file).name).as_posix()
        with blaming(folder / finding.case_file):
            content = (folder / finding.case_file).read_bytes()
        write_atomically(path.parent / entry.case_file, content)
    return entry


def _cases_folder(path: Path) -> Path:
    return Path(f"{path.stem}-cases")
