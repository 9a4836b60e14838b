"""Tensors and attributes as Python source that gives back the same bits."""

import math
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, dtype_name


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
    if tensor.dtype.kind not in "fc":
        return f"np.array({tensor.tolist()!r}, np.{tensor.dtype})"
    parts = tensor.ravel().view(tensor.real.dtype)
    if all(map(_has_exact_literal, parts)):
        return f"np.array({_nested(tensor)}, np.{tensor.dtype})"
    words = ", ".join(f"{word:#x}" for word in parts.view(f"u{parts.itemsize}").tolist())
    shaped = "" if tensor.ndim == 1 else f".reshape({tensor.shape})"
    return f"np.array([{words}], np.uint{8 * parts.itemsize}).view(np.{tensor.dtype}){shaped}"


def _has_exact_literal(value: Any) -> bool:
    """False for a NaN with a sign or a payload, and for digits that round twice."""
    with np.errstate(invalid="ignore"):
        return bool(type(value)(float(str(value))).tobytes() == value.tobytes())


def _nested(values: Any) -> str:
    if values.ndim:
        return f"[{', '.join(map(_nested, values))}]"
    if values.dtype.kind == "c":
        return f"complex({_float_source(values.real)}, {_float_source(values.imag)})"
    return _float_source(values)


def _float_source(value: Any) -> str:
    return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
