"""Where a Python port's functions come from, so that two builds can be told apart."""

import hashlib
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def origins(functions: Mapping[str, Any], versions: Mapping[str, str]) -> dict[str, str]:
    """By op, a digest of its function's place. Closures have none, as they may differ anyway."""
    places = {
        op: (file, function.__qualname__, sorted(versions.items()))
        for op, function in functions.items()
        if (file := file_of(function)) and not function.__closure__
    }
    return {op: hashlib.sha256(ascii(place).encode()).hexdigest() for op, place in places.items()}


def file_of(function: Any) -> Path | None:
    return Path(function.__code__.co_filename).resolve() if inspect.isfunction(function) else None
