"""A window on a tensor, laid out for reading, and the floats in which two windows differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.core.dtypes import is_inexact
from kernelparity.core.encoding import decode_tensor
from kernelparity.core.floats import parts, ulp_distance
from kernelparity.core.notation import format_value
from kernelparity.reports.model import Example, Window

_MOST_FLOATS = 8


@dataclass(frozen=True)
class Element:
    """`before` and `after` hold the brackets and commas round it."""

    before: str
    text: str
    after: str
    wrong: bool


@dataclass(frozen=True)
class Float:
    text: str
    bits: str


@dataclass(frozen=True)
class FloatPair:
    """`ulp` is None where either is NaN."""

    place: str
    expected: Float
    actual: Float
    ulp: int | None
    allowed: str


def elements(window: Window) -> list[Element]:
    """The elements within the brackets of the whole tensor, a row to a line."""
    values = decode_tensor(window.values).ravel()
    size = math.prod(window.shape)
    blocks = [math.prod(window.shape[axis:]) or 1 for axis in range(len(window.shape))]
    laid_out = []
    for offset, value in enumerate(values):
        index = window.start + offset
        opened = sum(index % block == 0 for block in blocks)
        closed = sum((index + 1) % block == 0 for block in blocks)
        before, after = "[" * opened, "]" * closed
        if offset == 0 and index:
            before = "[" * (len(blocks) - opened) + "…, " + before
        elif opened and blocks[-1] > 1:
            before = " " * (len(blocks) - opened) + before
        if offset + 1 < values.size:
            after += ",\n" if closed and blocks[-1] > 1 else ", "
        elif index + 1 < size:
            after += ", …" + "]" * (len(blocks) - closed)
        # format_value shortens a long string, and the window has already done that.
        text = repr(value) if isinstance(value, bytes) else format_value(value)
        laid_out.append(Element(before, text, after, offset in window.wrong))
    return laid_out


def extent(window: Window) -> str:
    """Which part of the tensor the window shows; empty if it shows all."""
    size, shown = math.prod(window.shape), math.prod(window.values.shape)
    last = window.start + shown - 1
    said = [f"elements {window.start:,} to {last:,} of {size:,}"] if shown < size else []
    return ", ".join(said + ["long strings cut short"] * window.clipped)


def differing_floats(example: Example) -> list[FloatPair]:
    """The first few wrong floats that both answers' windows hold."""
    pairs: list[FloatPair] = []
    for expected, actual in zip(example.expected.outputs, example.actual.outputs, strict=False):
        ours, theirs = decode_tensor(expected.values).ravel(), decode_tensor(actual.values).ravel()
        if not is_inexact(ours.dtype) or (ours.dtype, expected.shape) != (
            theirs.dtype,
            actual.shape,
        ):
            continue
        wrong = {side.start + offset for side in (expected, actual) for offset in side.wrong}
        for index in sorted(wrong):
            here, there = index - expected.start, index - actual.start
            if here in range(ours.size) and there in range(theirs.size):
                pairs += _pairs(expected, here, ours[here : here + 1], theirs[there : there + 1])
    return pairs[:_MOST_FLOATS]


def _pairs(window: Window, offset: int, expected: Array, actual: Array) -> Iterator[FloatPair]:
    """One pair for a float element, and one for each part of a complex element."""
    ends = [
        parts(decode_tensor(end).ravel()[offset : offset + 1])
        for end in (window.low, window.high)
        if end
    ]
    for part, suffix in enumerate([".real", ".imag"] if expected.dtype.kind == "c" else [""]):
        both = np.array([parts(expected)[part], parts(actual)[part]])
        ulp = None if np.isnan(both).any() else int(ulp_distance(both[:1], both[1:])[0])
        allowed = ""
        if len(ends) == 2:
            low, high = (format_value(end[part]) for end in ends)
            allowed = f"only {low}" if low == high else f"{low} to {high}"
        yield FloatPair(
            _place(window, offset) + suffix, _float(both[0]), _float(both[1]), ulp, allowed
        )


def _place(window: Window, offset: int) -> str:
    if not window.shape:
        return window.name
    position = np.unravel_index(window.start + offset, window.shape)
    return f"{window.name}[{', '.join(map(str, position))}]"


def _float(value: Any) -> Float:
    bits = int(value.view(f"u{value.itemsize}"))
    return Float(format_value(value), f"0x{bits:0{2 * value.itemsize}x}")
