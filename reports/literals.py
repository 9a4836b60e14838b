"""Tensors and attributes as Python source that gives back the same bits."""

import math
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, dtype_name
from kernelparity.core.dtypes import is_bfloat16, is_inexact
from kernelparity.core.floats import parts
from kernelparity.core.notation import format_value


def tensor_source(tensor: Array) -> str:
    """A `tf.constant`. Without it TensorFlow would cast a NumPy input to the op's default dtype."""
    return f"tf.constant({_array_source(tensor)})" if tensor.size else _empty_source(tensor)


def attr_source(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(attr_source, value))}]"
    if isinstance(value, np.dtype):
        return f"tf.{dtype_name(value)}"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _empty_source(tensor: Array) -> str:
    return f"tf.constant([], {attr_source(tensor.dtype)}, shape={tensor.shape})"


def _array_source(tensor: Array) -> str:
    if tensor.dtype.kind == "O":
        return f"np.array({tensor.tolist()!r}, object)"
    dtype = "tf.bfloat16.as_numpy_dtype" if is_bfloat16(tensor.dtype) else f"np.{tensor.dtype}"
    if not is_inexact(tensor.dtype):
        return f"np.array({tensor.tolist()!r}, {dtype})"
    floats = parts(tensor)
    if all(map(_has_exact_literal, floats)):
        return f"np.array({_nested(tensor)}, {dtype})"
    words = ", ".join(f"{word:#x}" for word in floats.view(f"u{floats.itemsize}").tolist())
    shaped = "" if tensor.ndim == 1 else f".reshape({tensor.shape})"
    return f"np.array([{words}], np.uint{8 * floats.itemsize}).view({dtype}){shaped}"


def _has_exact_literal(value: Any) -> bool:
    """False for a NaN with a sign or a payload, and for digits that round twice."""
    with np.errstate(invalid="ignore"):
        return bool(type(value)(float(format_value(value))).tobytes() == value.tobytes())


def _nested(values: Any) -> str:
    if values.ndim:
        return f"[{', '.join(map(_nested, values))}]"
    if values.dtype.kind == "c":
        return f"complex({_float_source(values.real)}, {_float_source(values.imag)})"
    return _float_source(values)


def _float_source(value: Any) -> str:
    return format_value(value).replace("inf", "np.inf").replace("nan", "np.nan")
