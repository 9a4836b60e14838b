"""Tensors as people type them, in JSON or TOML. No value is ever changed to make it fit a dtype.

A tensor is nested lists, or `{dtype, values}` with an optional `shape` for flat values.
"""

import math
import re
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
import numpy as np

from kernelparity.core.cases import Array, dtype_name, fingerprint, string_array
from kernelparity.core.dtypes import BOOL, COMPLEX, FLOATS, INTEGERS, STRING, is_float, numpy_dtype
from kernelparity.core.encoding import Count, Tensor, decode_tensor, encode_tensor
from kernelparity.core.notation import format_value
from kernelparity.formats.reading import MAX_RANK, field

_Shape = Annotated[list[Count], msgspec.Meta(max_length=MAX_RANK)]
_NON_FINITE = re.compile(r"\s*[+-]?(nan|inf|infinity)\s*", re.IGNORECASE)
_IMAGINARY_END = re.compile(r"(\d|\.|inf|nan)[ij]\)?\s*$", re.IGNORECASE)


def declared_dtype(plain: Any) -> str | None:
    return str(plain["dtype"]) if isinstance(plain, dict) and "dtype" in plain else None


def implied_dtype(plain: Any, dtypes: Sequence[str]) -> str:
    """TensorFlow's choice for bare values: the first dtype, of the right kind, that holds them."""
    values = _flatten(plain.get("values", []) if isinstance(plain, dict) else plain)[0]
    kinds = _kinds_of(values)
    chosen = next((dtype for kind in kinds for dtype in dtypes if dtype in kind), dtypes[0])
    if kinds[0] is INTEGERS and chosen in INTEGERS:
        holding = (d for d in dtypes if d in INTEGERS and _holds(d, min(values), max(values)))
        return next(holding, chosen)
    return chosen


def _kinds_of(values: Sequence[Any]) -> list[Sequence[str]]:
    """The groups of dtypes that bare values may stand for, the likeliest first."""
    types = set(map(type, values))
    if types == {bool}:
        return [BOOL]
    if types == {int}:
        return [INTEGERS, FLOATS]
    texts = [v for v in values if isinstance(v, str) and not _NON_FINITE.fullmatch(v)]
    if texts and all(map(_IMAGINARY_END.search, texts)):
        return [COMPLEX, STRING]
    return [STRING, COMPLEX] if texts or dict in types else [FLOATS, COMPLEX]


def _holds(dtype: str, least: int, greatest: int) -> bool:
    return np.iinfo(dtype).min <= least and greatest <= np.iinfo(dtype).max


def tensor_from_plain(plain: Any, dtype: str, *, implied: bool) -> Array:
    """Raises ValueError. Where the dtype was only `implied`, it must hold every digit typed."""
    if not isinstance(plain, dict) or "hex" in plain:
        plain = {"values": plain}
    if "data" in plain:
        return decode_tensor(msgspec.convert(plain, Tensor))
    if strays := set(plain) - {"dtype", "shape", "values"}:
        raise ValueError(f"a tensor has dtype, values and shape, but no {min(strays)!r:.40}")
    if "values" not in plain:
        raise ValueError("its values are missing")
    values, shape = _flatten(plain["values"])
    if "shape" in plain:
        with field("shape"):
            stated = msgspec.convert(plain["shape"], _Shape)
        if math.prod(stated) != len(values) or (len(shape) > 1 and shape != stated):
            raise ValueError(f"values of shape {shape} do not fill the shape {stated}")
        shape = stated
    if dtype == "string":
        return string_array([string_from_plain(value) for value in values]).reshape(shape)
    with np.errstate(all="ignore"):
        numbers = [_number(value, numpy_dtype(dtype), implied) for value in values]
    return np.array(numbers, numpy_dtype(dtype)).reshape(shape)


def _flatten(nested: Any) -> tuple[list[Any], list[int]]:
    values = [nested]
    shape: list[int] = []
    while any(isinstance(value, list) for value in values):
        lengths = {len(value) if isinstance(value, list) else None for value in values}
        if len(lengths) > 1:
            raise ValueError(f"its lists at depth {len(shape) + 1} differ in length")
        shape.append(len(values[0]))
        if len(shape) > MAX_RANK:
            raise ValueError(f"it is nested past the limit of {MAX_RANK} axes")
        values = [member for value in values for member in value]
    return values, shape


def string_from_plain(value: Any) -> bytes:
    if isinstance(value, dict) and set(value) == {"hex"} and isinstance(value["hex"], str):
        return bytes.fromhex(value["hex"])
    if not isinstance(value, str):
        raise ValueError(f'{value!r:.40} is no string. Quote it, or write bytes as {{"hex": "ff"}}')
    return value.encode()


def _number(value: Any, dtype: np.dtype[Any], implied: bool) -> Any:
    if value is None:  # which is what JavaScript and pandas write for NaN and infinity alike
        raise ValueError(f"null is no {dtype} value. Write nan or inf if that is meant")
    if dtype.kind == "c":
        real, imaginary = (_float(part, np.finfo(dtype).dtype, implied) for part in _parts(value))
        return complex(real, imaginary)
    if dtype.kind == "b" and isinstance(value, bool):
        return value
    if isinstance(value, str) and _NON_FINITE.fullmatch(value):
        value = float(value)
    if type(value) not in (int, float) or dtype.kind == "b":
        raise ValueError(f"{value!r:.40} is no {dtype} value. Numbers go without quotes")
    if is_float(dtype):
        return _float(value, dtype, implied)
    if not (np.iinfo(dtype).min <= value <= np.iinfo(dtype).max and value == int(value)):
        raise ValueError(f"{value!r:.40} is no {dtype} value")
    if isinstance(value, float) and abs(value) >= 2**53:
        raise ValueError(f"{value!r} may have lost digits. Write it as an integer")
    return int(value)


def _parts(value: Any) -> tuple[float, float]:
    """A bare number is refused: [3, 4] could mean one complex number or two."""
    try:
        text = re.sub(r"i(?=\)?$)", "j", value.replace(" ", "").lower())
        number = complex(text)
    except (AttributeError, ValueError):
        raise ValueError(f'{value!r:.40} is no complex number. Write one as "3+4j"') from None
    if sum(map(math.isinf, (number.real, number.imag))) > len(re.findall("inf", text)):
        raise ValueError(f"{value!r:.40} is out of the range of any float")
    return number.real, number.imag


def _float(value: float, dtype: np.dtype[Any], implied: bool) -> Any:
    too_large = type(value) is int and abs(value) > sys.float_info.max
    rounded = dtype.type(np.inf if too_large else value)
    if value != value or float(rounded) == value:
        return rounded
    if np.isinf(rounded) or rounded == 0:
        raise ValueError(f"{value!r:.40} is out of the range of {dtype}. Give a wider dtype")
    digits = format_value(rounded)
    if type(value) is int or (implied and float(digits) != value):
        raise ValueError(f"{value!r:.40} would become {digits} in {dtype}. Give the dtype meant")
    return rounded


def string_to_plain(string: bytes) -> Any:
    printable = string.isascii() and string.decode().isprintable()
    return string.decode() if printable else {"hex": string.hex()}


def tensor_to_plain(tensor: Array) -> dict[str, Any]:
    """Readable values where they give back the same bits, and the encoded form where not."""
    dtype = dtype_name(tensor.dtype)
    convert: Any = {
        "O": string_to_plain,
        "c": lambda value: format_value(value).strip("()"),
        "f": lambda value: float(format_value(value)),
    }.get("f" if is_float(tensor.dtype) else tensor.dtype.kind, lambda value: value.item())
    values = [convert(value) for value in tensor.flat]
    plain = {"dtype": dtype, "values": values if tensor.ndim else values[0]}
    if tensor.ndim > 1:
        plain["shape"] = list(tensor.shape)
    if fingerprint(tensor_from_plain(plain, dtype, implied=False)) == fingerprint(tensor):
        return plain
    encoded: dict[str, Any] = msgspec.to_builtins(encode_tensor(tensor))
    return encoded
