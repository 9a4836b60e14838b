"""Reading a user's file within a size limit, and saying what is wrong with it."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from kernelparity.core.errors import CannotRun

MIB = 2**20
MAX_RANK = 32


@contextmanager
def blaming(where: object) -> Iterator[None]:
    """Turn what a bad file raises into one line that starts with its name."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise CannotRun(f"{where}: it is cut off or damaged. Save it again.") from None
    except OSError as error:
        raise CannotRun(f"{where}: {error.strerror or error}. Check the path.") from None
    except RecursionError:
        raise CannotRun(f"{where}: it is nested past the limit of {MAX_RANK} axes.") from None
    except UnicodeDecodeError:
        raise CannotRun(f"{where}: this is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise CannotRun(f"{where}: {str(error).rstrip('.')}.") from None


@contextmanager
def field(name: str) -> Iterator[None]:
    """Say which field of a file a ValueError is about."""
    try:
        yield
    except (ValueError, CannotRun) as error:
        raise ValueError(f"{name}: {error}") from None


def open_unpacked(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def read_limited(path: Path, most_mib: int) -> bytes:
    """The limit of a .gz file is on what it unpacks to."""
    if path.stat().st_size <= most_mib * MIB:
        with open_unpacked(path) as file:
            data = file.read(most_mib * MIB + 1)
        if len(data) <= most_mib * MIB:
            return data
    raise ValueError(f"it is past the limit of {most_mib} MiB for such a file")


def check_format(found: object, newest: int) -> None:
    if type(found) is not int or found < 1:
        raise ValueError(f"format must be {newest}, not {found!r:.40}")
    if found > newest:
        raise ValueError(f"format {found} is newer than {newest}. Upgrade kernelparity")
