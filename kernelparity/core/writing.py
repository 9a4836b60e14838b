"""Writing files so that a reader sees the old content or the new, whenever the process dies."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kernelparity.core.errors import CannotRun


def write_atomically(path: Path, data: bytes) -> None:
    """For a file that the user names. A link is followed, and a pipe or device is written into."""
    with refusing_errors(f"Cannot write {path}"):
        if is_stream(path):
            path.write_bytes(data)
        else:
            replace_files({_followed(path): data})


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Replaces them in order, once all are written, so that a full disk changes none.

    A file keeps its mode. A link is replaced, since it could lead anywhere. Makes the folders.
    """
    # Not tempfile, whose files only their owner can read.
    drafts = {path: path.parent / f".{secrets.token_hex(8)}.tmp" for path in contents}
    with ExitStack() as cleanup:
        for path, draft in drafts.items():
            with refusing_errors(f"Cannot write {path}"):
                path.parent.mkdir(parents=True, exist_ok=True)
                exists = path.is_file()
                draft.touch(0o600 if exists else 0o666)
                cleanup.callback(draft.unlink, missing_ok=True)
                draft.write_bytes(contents[path])
                if exists:
                    shutil.copymode(path, draft)
        for path, draft in drafts.items():
            with refusing_errors(f"Cannot write {path}"):
                draft.replace(path)


def check_writable(path: Path) -> None:
    """Raises CannotRun, before any time is spent, if `write_atomically` would. Makes nothing."""
    with refusing_errors(f"Cannot write {path}"):
        if path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not is_stream(path):
            check_folder_writable(_followed(path).parent)
        elif not os.access(path, os.W_OK):  # opening a pipe would wait for its reader
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def check_folder_writable(folder: Path) -> None:
    """Raises CannotRun if no file can be made in it, or it cannot be made. Makes nothing."""
    with refusing_errors(f"Cannot write in {folder}"):
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, or a link to one."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def refusing_errors(problem: str) -> Iterator[None]:
    """Turns the system's error into CannotRun."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Make room" if is_full else "Choose a place that you can write to"
        raise CannotRun(f"{problem}: {error.strerror}. {advice}.") from error


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path
