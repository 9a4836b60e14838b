"""Reading a user's file within a size limit, and saying what is wrong with it."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kernelparity.errors import CannotRun


@contextmanager
def blaming(where: object) -> Iterator[None]:
    """Turn what a bad file raises into one line that starts with its name."""
    try:
        yield
    except OSError as error:
        raise CannotRun(f"{where}: {error.strerror or error}. Check the path.") from None
    except (EOFError, zlib.error):
        raise CannotRun(f"{where}: it is cut off or damaged. Save it again.") from None
    except RecursionError:
        raise CannotRun(
            f"{where}: it is nested too deeply. A tensor has at most 32 axes."
        ) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CannotRun(f"{where}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise CannotRun(f"{where}: {str(error).rstrip('.')}.") from None


def read_limited(path: Path, most_mib: int) -> bytes:
    """The limit of a .gz file is on what it unpacks to."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        data = file.read(most_mib * 2**20 + 1)
    if len(data) > most_mib * 2**20:
        raise ValueError(f"it is past the limit of {most_mib} MiB for such a file")
    return data


def check_format(found: object, newest: int) -> None:
    if type(found) is not int or found < 1:
        raise ValueError(f"format must be {newest}, not {found!r:.40}")
    if found > newest:
        raise ValueError(f"it has format {found}, newer than {newest}. Upgrade kernelparity")
