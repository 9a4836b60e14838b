"""A report's folder belongs to one run at a time, and never shows an earlier run's verdict.

This imports nothing heavy, so that a run can call it before anything else can fail.
"""

import codecs
import fcntl
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import check_folder_writable, refusing_errors

REPORT = "report.json"
PREVIOUS_REPORT = "previous-report.json"
PAGE, JUNIT, SUMMARY = "report.html", "junit.xml", "summary.md"
# How each file of ours begins, or what it holds early on. Any other is the user's, and is kept.
_OURS = {
    REPORT: rb'\s*(\{\s*"format"|\Z)',
    PREVIOUS_REPORT: rb'\s*(\{\s*"format"|\Z)',
    PAGE: rb"(?s).*<title>[^<]*kernelparity",
    JUNIT: rb'(?s).*<testsuites name="kernelparity"',
    SUMMARY: rb"## kernelparity\s",
}


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Holds the folder, and sets its report aside. Raises CannotRun if it is not ours to use.

    To save a report into the folder that it came from, load it first.
    """
    with ExitStack() as stack:
        with refusing_errors(f"Cannot write in {folder}"):
            # A run that writes nothing leaves no new folder behind.
            for missing in reversed([p for p in (folder, *folder.parents) if not p.exists()]):
                with suppress(FileExistsError):
                    missing.mkdir()
                    stack.callback(_remove_if_empty, missing)
            try:
                stack.enter_context(_locked(folder))
            except BlockingIOError:
                stack.pop_all()
                raise CannotRun(
                    f"Another run is writing to {folder}. Wait for it, or choose another folder."
                ) from None
            _set_report_aside(folder)
        check_folder_writable(folder)
        yield
        if _has_results(folder / REPORT):
            (folder / PREVIOUS_REPORT).unlink(missing_ok=True)


def set_aside_unless_claimed(folder: Path) -> None:
    """For a run that may never get as far as `claim`, and then has an error of its own to show."""
    with suppress(OSError, CannotRun), _locked(folder):
        _set_report_aside(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system releases the lock however the process ends, so none is ever left over."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _set_report_aside(folder: Path) -> None:
    for name, beginning in _OURS.items():
        if (path := folder / name).is_file() and not re.match(beginning, _beginning(path)):
            raise CannotRun(f"{path} is not kernelparity's. Move it, or choose another folder.")
    report, previous = folder / REPORT, folder / PREVIOUS_REPORT
    if not report.exists():
        return
    for rendering in PAGE, JUNIT, SUMMARY:
        (folder / rendering).unlink(missing_ok=True)
    # The report of a run that failed to start must not displace one that holds results.
    if previous.exists() and not _has_results(report):
        report.unlink()
    else:
        report.replace(previous)


def _beginning(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**14).removeprefix(codecs.BOM_UTF8)


def _has_results(report: Path) -> bool:
    try:
        return any(result["compared"] for result in json.loads(report.read_bytes())["results"])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
