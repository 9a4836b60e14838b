"""Inputs on which TensorFlow's own answer is an accident. No port is judged on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernelparity.core.cases import Case


@dataclass(frozen=True)
class Quirk:
    name: str
    op: str
    description: str
    applies: Callable[[Case], bool]


def _negative_survives_truncation(case: Case) -> bool:
    values = case["input"]
    if values.ndim != 2 or values.dtype != np.int64:
        return False
    return bool((values[values < 0].astype(np.int32) >= 0).any())


def _infinity_beside_signalling_nan(case: Case) -> bool:
    infinite = case["x"][np.isinf(case["x"])]
    if not infinite.size:
        return False
    parts = np.concatenate([infinite.real, infinite.imag])
    quiet_bit = 1 << (np.finfo(parts.dtype).nmant - 1)
    return bool((np.isnan(parts) & (parts.view(f"u{parts.itemsize}") & quiet_bit == 0)).any())


QUIRKS = (
    Quirk(
        "unchecked-negative",
        "DenseBincount",
        "At rank 2 TensorFlow checks a negative int64 value only after cutting it to 32 bits, so "
        "it can accept one that it rejects at rank 1.",
        _negative_survives_truncation,
    ),
    Quirk(
        "signalling-nan",
        "ComplexAbs",
        "An infinite part beats a quiet NaN, but beside a signalling NaN the answer is whatever "
        "the C library's hypot makes of it.",
        _infinity_beside_signalling_nan,
    ),
)


def find_quirk(op: str, case: Case) -> Quirk | None:
    return next((quirk for quirk in QUIRKS if quirk.op == op and quirk.applies(case)), None)
