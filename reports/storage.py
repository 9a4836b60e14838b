"""A report's folder: writing it, and reading it back."""

import json
import secrets
from collections.abc import Mapping
from pathlib import Path

import msgspec

from kernelparity.core.errors import CannotRun
from kernelparity.reports import integrity
from kernelparity.reports.escaping import one_line
from kernelparity.reports.junit import render_junit
from kernelparity.reports.markdown import render_markdown
from kernelparity.reports.model import FORMAT, Report
from kernelparity.reports.page import render_page
from kernelparity.reports.reproducer import reproducers

_REPORT = "report.json"
_RUN_AGAIN = "Run `kernelparity check` to write it again."


class _Versioned(msgspec.Struct):
    format: int


def save(report: Report, directory: Path, files: Mapping[str, bytes]) -> None:
    """Writes `files` (by path from the folder), the reproducers and every format. Deletes nothing.

    report.json goes last, so whatever it names is already there.
    """
    contents = dict(files)
    for path in contents:
        integrity.check_inside(path)
    for finding in report.findings:
        integrity.check_paths(finding)
        contents |= {path: source.encode() for path, source in reproducers(finding).items()}
    contents["report.html"] = render_page(report, directory).encode()
    contents["junit.xml"] = render_junit(report, directory)
    contents["summary.md"] = render_markdown(report, directory).encode()
    contents[_REPORT] = _encode(report)
    for path, data in contents.items():
        write_atomically(directory / path, data)


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, whenever the process dies. Makes the folder."""
    # Not tempfile, whose files only their owner can read.
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _refusal(
            f"Cannot write {path}: {error.strerror}. Choose a folder that you can write to."
        ) from error


def load(path: Path) -> Report:
    """Reads a report.json, given it or its folder."""
    try:
        path = path / _REPORT if path.is_dir() else path
        data = path.read_bytes()
    except OSError as error:
        raise _refusal(
            f"Cannot read {path}: {error.strerror}. Name a {_REPORT} or the folder that holds it."
        ) from error
    try:
        version = msgspec.json.decode(data, type=_Versioned).format
        if version > FORMAT:
            raise _refusal(
                f"{path} has report format {version}, and this kernelparity reads format {FORMAT}. "
                "Upgrade kernelparity."
            )
        if version != FORMAT:
            raise ValueError(f"there is no format {version}")
        report = msgspec.json.decode(data, type=Report)
        integrity.check_report(report)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        problem = "is cut off" if "truncated" in str(error) else f"is not a valid report: {error}"
        raise _refusal(f"{path} {problem}. {_RUN_AGAIN}") from error
    return report


def _refusal(message: str) -> CannotRun:
    return CannotRun(one_line(message))


def _encode(report: Report) -> bytes:
    try:
        return msgspec.json.encode(report) + b"\n"
    except UnicodeEncodeError:
        # A lone surrogate, as Python makes of invalid UTF-8, has no place in JSON: it becomes "?".
        text = json.dumps(msgspec.to_builtins(report), ensure_ascii=False)
        return text.encode(errors="replace") + b"\n"
