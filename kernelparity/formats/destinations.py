"""Refusing to write over a file of the user's, which a slip on the command line can name."""

from contextlib import suppress
from pathlib import Path

import msgspec

from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import check_writable
from kernelparity.formats.vectors import numbered_lines


def check_destination(path: Path, command: str, key: str) -> None:
    """Raises CannotRun unless the file can be written, and is new, empty or the command's own.

    The command's own files start with a line of JSON that has `format` and `key`.
    """
    check_writable(path)
    if not (path.is_file() and path.stat().st_size):
        return
    with suppress(CannotRun, msgspec.DecodeError, RecursionError, StopIteration):
        _, line = next(numbered_lines(path))
        if {"format", key} <= msgspec.json.decode(line, type=dict[str, msgspec.Raw]).keys():
            return
    raise CannotRun(
        f"{path} does not read as a file that {command} wrote. Give another name, or delete it."
    )
