"""A case saved by `numpy.savez`, one array an argument. Nothing in it is ever unpickled."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from kernelparity.cases import Array, string_array

MAX_NPZ_MIB = 1024
_MOST_ELEMENTS = 2**28


def read_npz(path: Path) -> dict[str, Any]:
    """The arguments by name. Arrays called `name[0]`, `name[1]` and so on make a list."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_NPZ_MIB * 2**20:
                raise ValueError(f"it unpacks to more than the limit of {MAX_NPZ_MIB} MiB")
            arrays = {
                name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()
            }
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise ValueError(f"it is no readable .npz file ({error}). Use numpy.savez") from None
    arguments: dict[str, Any] = {}
    for name, array in arrays.items():
        if member := re.fullmatch(r"(.+)\[\d+\]", name):
            count = sum(other.startswith(f"{member[1]}[") for other in arrays)
            arguments[member[1]] = [arrays.get(f"{member[1]}[{index}]") for index in range(count)]
        elif name in ("op", "layout") and array.size == 1 and array.dtype.kind == "O":
            arguments[name] = array.item().decode()
        else:
            arguments[name] = array
    return arguments


def _array(archive: zipfile.ZipFile, member: str) -> Array:
    name = member.removesuffix(".npy")
    try:
        with archive.open(member) as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        if array.size > _MOST_ELEMENTS:
            raise MemoryError
        if array.dtype.kind in "SU":
            strings = [s if isinstance(s, bytes) else s.encode() for s in array.ravel().tolist()]
            return string_array(strings).reshape(array.shape)
    except MemoryError:
        raise ValueError(f"{name}: it is past the limit of {_MOST_ELEMENTS:,} elements") from None
    except ValueError as error:
        if "pickle" in str(error):
            cause = (
                "it holds pickled objects, which are never loaded. Save strings with dtype S or U"
            )
            raise ValueError(f"{name}: {cause}") from None
        raise ValueError(f"{name}: {error}") from None
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)
