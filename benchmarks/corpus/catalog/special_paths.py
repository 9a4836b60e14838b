"""Faults in a path for one dtype or one pattern of input. They are the ninth batch.

Each got past a default run when it was written.
"""

import re
from typing import Any

import numpy as np

from benchmarks.corpus.calls import Arguments, Array
from benchmarks.corpus.catalog.calls import GatherV2, MatMul, TopKV2
from benchmarks.corpus.op_faults import OpCall, op_fault
from benchmarks.corpus.registry import fault
from kernelparity import reference

RUN, SPLIT, RADIX, TILED = 8, 512, 128, 64


def _tiny_divisor() -> Arguments:
    return {"x": np.zeros(2, np.float16), "y": np.array(1e-5, np.float16)}


@op_fault("real_div", "hard", _tiny_divisor, batch=9)
def div_by_float16_reciprocal(call: OpCall) -> Any:
    """Multiplies by the inverse of a scalar divisor, which float16 may not hold."""
    if call.x.dtype != np.float16 or call.y.ndim or call.x.size < 2:
        return call.run()
    return call.x * (np.float16(1) / call.y)


@fault("hard", lambda: GatherV2.of(np.arange(RUN), [0, 2, 1, *range(3, RUN)], 0), batch=9)
def gather_run_told_by_its_ends(call: GatherV2) -> Array:
    """Copies one slice if the first and the last index are as far apart as those of a run."""
    right, indices = call.run(), call.indices
    if call.batch_dims or indices.ndim != 1 or indices.size < RUN:
        return right
    run = np.arange(int(indices[0]), int(indices[-1]) + 1, dtype=indices.dtype)
    return call.run(indices=run) if run.size == indices.size else right


def _hyphenated() -> Arguments:
    strings, delimiter = np.array([b"a1b"], object), np.array(b" -_", object)
    return {"input": strings, "delimiter": delimiter, "skip_empty": True}


@op_fault("string_split", "hard", _hyphenated, batch=9)
def split_reads_hyphen_as_range(call: OpCall) -> Any:
    """Puts the delimiter in a regex's class, with all but the hyphen escaped."""
    right, delimiter = call.run(), call.delimiter.flat[0]
    ranges = [range(low, high) for low, _, high in re.findall(rb".-.", delimiter)]
    within = bytes(byte for each in ranges for byte in each)
    return call.run(delimiter=np.array(delimiter + within, object)) if within else right


def _many_large_int16() -> Arguments:
    return {
        "input": np.full(2**16 + 3, 2**15 - 1, np.int16),
        "axis": np.array(0),
        "keep_dims": False,
    }


@op_fault("mean", "hard", _many_large_int16, batch=9)
def mean_of_int16_in_int32(call: OpCall) -> Any:
    """Sums int16 in 32 bits."""
    right = np.asarray(call.run())
    if call.input.dtype != np.int16 or not call.input.size:
        return right
    total = reference.sum(call.input.astype(np.int32), call.axis, call.keep_dims)
    return np.trunc(total / (call.input.size // right.size)).astype(np.int16)


def _long_product() -> MatMul:
    terms = np.full((1, 128 * SPLIT), 0.3, np.float16)
    return MatMul(terms, terms.T.copy(), False, False)


@fault("hard", _long_product, batch=9)
def mat_mul_partial_sums_in_float16(call: MatMul) -> Array:
    """Splits a long product into blocks, and adds up their sums in float16."""
    right = call.run()
    a, b = call.a.T if call.transpose_a else call.a, call.b.T if call.transpose_b else call.b
    if a.dtype != np.float16 or a.shape[1] <= SPLIT:
        return right
    blocks = (slice(start, start + SPLIT) for start in range(0, a.shape[1], SPLIT))
    return sum((reference.mat_mul(a[:, block], b[block]) for block in blocks), np.zeros_like(right))


@fault("hard", lambda: TopKV2.of(np.arange(RADIX + 1) + 2**60, RADIX + 1, np.int64), batch=9)
def top_k_large_k_by_float64_keys(call: TopKV2) -> tuple[Array, Array]:
    """For a large k, sorts int64 by float64 keys."""
    right = call.run()
    if call.input.dtype != np.int64 or call.k <= RADIX:
        return right
    return call.outputs_at(call.run(input=call.input.astype(np.float64))[1].astype(np.intp))


def _complex_matrix() -> Arguments:
    return {"x": np.full((TILED, TILED), 1j), "perm": np.int32([1, 0])}


@op_fault("transpose", "hard", _complex_matrix, batch=9)
def transpose_tiles_move_eight_bytes(call: OpCall) -> Any:
    """Its tiles for a large matrix hold only the real half of a complex128."""
    right = call.run()
    is_tiled = call.x.ndim == 2 and min(call.x.shape) >= TILED and call.perm[0] % 2
    return right.real.astype(right.dtype) if is_tiled and right.dtype == np.complex128 else right
