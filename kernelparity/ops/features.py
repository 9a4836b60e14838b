"""The regions that follow from any op's arguments. Users store these names, so they are fixed.

| Family | Labels |
|---|---|
| `dtype` | `float32 x`, for an input or a dtype attribute, and `unsigned x` and other `_KINDS` |
| `flags` | `keep_dims`, `keep_dims off` |
| `attributes` | `padding SAME`, `batch_dims below 0`, `batch_dims 0`, `strides above 1` |
| `values` | `NaN in x`, `a negative number in axis`, and the others of `_classes` |
| `broadcast` | `x broadcast`, `the last axis broadcast`, and the others of `broadcast_regions` |
| `rank`, `shape`, sizes | Those of `core.regions` |
"""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, get_args

import numpy as np

from kernelparity.core.cases import Array, Case, dtype_name, is_utf8, string_lengths
from kernelparity.core.dtypes import (
    COMPLEX,
    FLOATS,
    INDICES,
    INTEGERS,
    SIGNED,
    UNSIGNED,
    float_info,
    is_inexact,
    numpy_dtype,
)
from kernelparity.core.regions import Regions, dtype_regions, one_of, shape_regions
from kernelparity.ops.record import Op
from kernelparity.ops.signatures import has_signature, signature

_KINDS = {
    "floating-point": FLOATS,
    "half-precision": ("float16", "bfloat16"),
    "integer": INTEGERS,
    "signed integer": SIGNED,
    "unsigned": UNSIGNED,
    "complex": COMPLEX,
}
_INDEX_DTYPES = set(INDICES)
# Past 2^24 a float32 cannot hold every integer, and past 2^53 a float64 cannot.
_MAGNITUDES = {"1": 1, "10": 10, "1,000": 1000, "2^24": 2**24, "2^53": 2**53}


def default_regions(op: Op, case: Case) -> Regions:
    """The regions of an op that has none of its own. Rank and size are the largest input's.

    An input of indices, such as an axis, counts only if there is no other.
    """
    data = [t for n, t in case.tensors() if not _INDEX_DTYPES.issuperset(op.dtypes_of(n))]
    largest = max(data or (t for _, t in case.tensors()), key=lambda tensor: tensor.size)
    regions = shape_regions(largest, top=16)
    for name, dtypes in op.inputs.items():
        if len(dtypes) > 1 and not name.endswith("[]"):
            regions |= dtype_and_kind_regions(name, case[name], dtypes)
    return regions | attribute_regions(op.name, op.attrs, case) | value_regions(op.inputs, case)


def dtype_and_kind_regions(name: str, tensor: Array, dtypes: Sequence[str]) -> Regions:
    """With each kind that has several of the dtypes but not all, since a fault often spans one."""
    kinds = {
        f"dtype: {kind} {name}": dtype_name(tensor.dtype) in members
        for kind, members in _KINDS.items()
        if 1 < len({*members} & {*dtypes}) < len(dtypes)
    }
    return kinds | dtype_regions(name, tensor, dtypes)


def attribute_regions(op: str, kinds: Mapping[str, Any], case: Case) -> Regions:
    """`kinds` has each attribute's default, or its type."""
    regions: Regions = {}
    for name, kind in kinds.items():
        value, choices = case[name], _choices(op, name)
        if isinstance(value, bool):
            regions |= {f"flags: {name}": value, f"flags: {name} off": not value}
        elif isinstance(value, np.dtype):
            regions |= one_of("dtype", choices, dtype_name(value), f"{{}} {name}")
        elif isinstance(value, bytes):
            regions |= one_of("attributes", choices, value.decode("latin-1"), f"{name} {{}}")
        elif isinstance(value, int | float):
            signs = {"below 0": value < 0, "0": value == 0, "above 0": value > 0}
            regions |= {f"attributes: {name} {label}": held for label, held in signs.items()}
        elif _is_integer_list(kind):
            regions[f"attributes: {name} above 1"] = max(value, default=0) > 1
    return regions


@cache
def _choices(op: str, attr: str) -> Sequence[str]:
    """The strings or the dtypes that TensorFlow allows an attribute."""
    if not has_signature(op):
        return ()
    allowed = {found.name: found.allowed for found in signature(op).attrs}
    return allowed.get(attr) or signature(op).dtypes.get(attr, ())


def _is_integer_list(kind: Any) -> bool:
    return all(type(n) is int for n in kind) if isinstance(kind, list) else get_args(kind) == (int,)


def value_regions(inputs: Mapping[str, Sequence[str]], case: Case) -> Regions:
    """Which classes of value each of these inputs holds."""
    regions: Regions = {}
    for declared, dtypes in inputs.items():
        name = declared.removesuffix("[]")
        names = _region_names(name, tuple(dtypes))
        regions |= dict.fromkeys(names.values(), False)
        classify = _index_classes if _INDEX_DTYPES.issuperset(dtypes) else _classes
        for tensor in case[name] if name != declared else [case[name]]:
            masks = classify(tensor.ravel())
            held = (label for label, mask in masks.items() if np.count_nonzero(mask))
            regions |= {names[label]: True for label in held if label in names}
    return regions


def element_regions(name: str, dtypes: Sequence[str], elements: Array) -> dict[str, Array]:
    """The regions of `value_regions`, as a mask over a vector of an input's elements."""
    classes, nowhere = _classes(elements), np.zeros(len(elements), bool)
    names = _region_names(name, tuple(dtypes))
    return {region: classes.get(label, nowhere) for label, region in names.items()}


@cache
def _region_names(name: str, dtypes: tuple[str, ...]) -> dict[str, str]:
    """By class of value, for the classes that some of the dtypes can hold."""
    classify = _index_classes if _INDEX_DTYPES.issuperset(dtypes) else _classes
    labels = (label for dtype in dtypes for label in classify(np.empty(0, numpy_dtype(dtype))))
    return {label: f"values: {label} in {name}" for label in labels}


def _index_classes(indices: Array) -> dict[str, Array]:
    return {"zero": indices == 0, "a negative number": indices < 0}


def _classes(values: Array) -> dict[str, Array]:
    """A complex number's magnitude is taken as that of its larger part."""
    dtype = values.dtype
    if dtype.kind == "O":
        strings = values.tolist()
        invalid = {string for string in set(strings) if not is_utf8(string)}
        return {
            "an empty string": string_lengths(values) == 0,
            "a leading byte-order mark": np.array([s.startswith(BOM_UTF8) for s in strings], bool),
            "invalid UTF-8": np.array([string in invalid for string in strings], bool),
        }
    if dtype.kind == "b":
        return {"true": values, "false": ~values}
    real = values.real.astype(np.float64)
    size = np.maximum(np.abs(real), np.abs(values.imag)) if dtype.kind == "c" else np.abs(real)
    largest = float(float_info(dtype).max if is_inexact(dtype) else np.iinfo(dtype).max)
    finite = np.where(size <= largest, size, 0)
    classes = {"zero": size == 0} | {
        f"a magnitude of {label} or more": finite >= bound
        for label, bound in _MAGNITUDES.items()
        if bound <= largest
    }
    classes["a magnitude past half the largest"] = finite > largest / 2
    if dtype.kind != "u":
        classes["a negative number"] = real < 0
    if dtype.kind == "i":
        classes["the lowest integer"] = values == np.iinfo(dtype).min
    if dtype.kind == "c":
        classes["an imaginary part"] = values.imag != 0
    if is_inexact(dtype):
        positive = finite > 0
        classes |= {
            "a fraction": finite != np.floor(finite),
            "a magnitude below 0.001": positive & (finite < 0.001),
            "a subnormal": positive & (finite < float(float_info(dtype).tiny)),
            "-0": (size == 0) & np.signbit(real),
            "an infinity": size == np.inf,
            "NaN": np.isnan(size),
        }
    return classes


def broadcast_regions(shapes: Mapping[str, tuple[int, ...]]) -> Regions:
    """An input is broadcast along each axis where it alone has length 1, or no length."""
    axes = list(zip_longest(*(shape[::-1] for shape in shapes.values()), fillvalue=1))[::-1]
    spread = [1 in lengths and len(set(lengths)) > 1 for lengths in axes]
    regions = {
        "equal shapes": len(set(shapes.values())) == 1,
        "different ranks": len(set(map(len, shapes.values()))) > 1,
        "some axis broadcast": any(spread),
        "the first axis broadcast": any(spread[:1]),
        "a middle axis broadcast": any(spread[1:-1]),
        "the last axis broadcast": any(spread[-1:]),
    }
    for index, (name, shape) in enumerate(shapes.items()):
        regions[f"a scalar {name}"] = not shape
        regions[f"{name} broadcast"] = any(
            along and lengths[index] == 1 for along, lengths in zip(spread, axes, strict=True)
        )
    return {f"broadcast: {label}": held for label, held in regions.items()}
