"""Ports with three independent faults in one op, which one run must report separately."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.corpus import faults
from benchmarks.corpus.calls import Arguments, Array, Kernel
from benchmarks.corpus.registry import FAULTS, Port
from kernelparity import reference


@dataclass(frozen=True)
class Triple:
    name: str
    op: str
    kernel: Kernel
    faults: tuple[str, ...]
    """The three faults' names in `FAULTS`."""
    triggers: tuple[Callable[[Arguments], bool], ...]
    """For each fault, whether it alone changes the outcome of a call with these arguments."""


def _triple(name: str, *bodies: Callable[..., object]) -> Triple:
    """Stack three stateless faults, outermost first: each takes the next for the right kernel."""
    outer, middle, inner = map(Port.of, bodies)
    names = tuple(body.__name__ for body in bodies)
    triggers = tuple(partial(_touches, fault) for fault in names)
    return Triple(name, outer.call_type.op, outer.over(middle.over(inner)), names, triggers)


def _touches(name: str, arguments: Arguments) -> bool:
    fault = FAULTS[name]
    return _outcome(fault.kernel, arguments) != _outcome(getattr(reference, fault.op), arguments)


def _outcome(kernel: Kernel, arguments: Arguments) -> object:
    """A value that is equal for equal outcomes; all NaNs are alike, and so are all rejections."""
    try:
        result = kernel(**arguments)
    except ValueError:
        return "rejected"
    outputs: tuple[Array, ...] = result if isinstance(result, tuple) else (result,)
    alike = [np.where(np.isnan(o), np.nan, o) if o.dtype.kind == "f" else o for o in outputs]
    return [(output.dtype, output.shape, output.tobytes()) for output in alike]


_hash, _bincount, _dense = faults.string_to_hash_bucket_fast, faults.bincount, faults.dense_bincount
_range, _abs = faults.ragged_range, faults.complex_abs

# In a "values" triple all three faults give wrong values, and the last is frequent enough to hide
# the others. In a "mixed" triple they give findings of different kinds.
_TRIPLES = [
    _triple(
        "hash_values",
        _hash.hash_drops_trailing_nul,
        _hash.hash_buckets_in_32_bits,
        _hash.hash_mistyped_constant,
    ),
    _triple(
        "hash_mixed",
        _hash.hash_at_most_six_axes,
        _hash.hash_replaces_invalid_utf8,
        _hash.hash_extra_block_at_multiples,
    ),
    _triple(
        "bincount_values",
        _bincount.bincount_bins_wrap_in_workgroup_memory,
        _bincount.bincount_int64_through_double,
        _bincount.bincount_plain_add,
    ),
    _triple(
        "bincount_mixed",
        _bincount.bincount_empty_input_returns_early,
        _bincount.bincount_drops_negatives,
        _bincount.bincount_saturates,
    ),
    _triple(
        "dense_values",
        _dense.dense_index_in_32_bits,
        _dense.dense_binary_looks_at_weights,
        _dense.dense_merges_rows,
    ),
    _triple(
        "dense_mixed",
        _dense.dense_rejects_size_zero,
        _dense.dense_squeezes_single_row,
        _dense.dense_int32_weights_through_float,
    ),
    _triple(
        "range_values",
        _range.range_double_delta_in_float,
        _range.range_int64_values_through_double,
        _range.range_search_lands_on_empty_row,
    ),
    _triple(
        "range_mixed",
        _range.range_splits_always_int64,
        _range.range_accepts_zero_delta_when_empty,
        _range.range_length_by_reciprocal,
    ),
    _triple(
        "abs_values",
        _abs.abs_infinity_over_infinity,
        _abs.abs_squares_overflow,
        _abs.abs_real_shortcut_keeps_sign,
    ),
    _triple(
        "abs_rare_values",
        _abs.abs_drops_vector_tail,
        _abs.abs_max_swallows_nan,
        _abs.abs_overflows_early,
    ),
]
TRIPLES = {triple.name: triple for triple in _TRIPLES}
