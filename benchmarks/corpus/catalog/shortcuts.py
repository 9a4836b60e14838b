"""Shortcuts that are right on random inputs, and wrong on usual ones. They are the eighth batch.

They were written with sight of the generated cases, and aimed at what those then lacked.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.corpus.calls import Arguments, Array
from benchmarks.corpus.catalog.calls import Conv2D, MaxPool, Softmax, TopKV2
from benchmarks.corpus.op_faults import OpCall, op_fault
from benchmarks.corpus.registry import fault

BLOCK, THREADED, THREADS, CANDIDATES = 128, 2**17, 4, 4096
LONG_ROW, STAGE, KEPT = 2**14, 1024, 32
_PADS = [0, 0, 1, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 1, 0, 0]
_last_plans: dict[str, tuple[str, Any]] = {}


@fault("hard", lambda: Softmax.of([-np.inf] * BLOCK + [0]), batch=8)
def softmax_online_starts_masked(call: Softmax) -> Array:
    """Rescales its running sum by exp(-inf - -inf) when a row's first block is all masked."""
    right = call.run()
    is_lost = np.isneginf(call.logits[..., :BLOCK]).all(axis=-1, keepdims=True)
    return np.where(is_lost, np.array(np.nan, right.dtype), right)


def _strip() -> Arguments:
    return {
        "images": np.arange(512, dtype=np.float32).reshape(1, 1, -1, 1),
        "transforms": np.float32([[1, 0, 0, 0, 1, 0, 5e-5, 0]]),
        "output_shape": np.int32([1, 512]),
        "fill_value": np.array(0, np.float32),
        "interpolation": b"NEAREST",
        "fill_mode": b"CONSTANT",
    }


@op_fault("image_projective_transform_v3", "hard", _strip, batch=8)
def transform_nearly_affine(call: OpCall) -> Any:
    """Takes its affine path when the perspective terms are below 1e-4."""
    right = call.run()
    if np.any(np.abs(call.transforms[:, 6:]) >= 1e-4):
        return right
    return call.run(transforms=call.transforms * np.float32([1] * 6 + [0, 0]))


def _with_last_pads(call: Conv2D | MaxPool) -> Array:
    """Keeps one plan for each op, under a key that has the output's shape but not the pads."""
    right = call.run()
    keyed = {**call.arguments, "explicit_paddings": right}
    key = repr({name: getattr(value, "shape", value) for name, value in keyed.items()})
    if _last_plans.get(call.op, ("", None))[0] != key:
        _last_plans[call.op] = key, list(call.explicit_paddings)
    return call.run(explicit_paddings=_last_plans[call.op][1])


def _image() -> Array:
    return np.arange(4, dtype=np.float32).reshape(1, 2, 2, 1)


def _pools() -> list[MaxPool]:
    return [MaxPool(_image(), [1, 2, 2, 1], [1] * 4, b"EXPLICIT", pads) for pads in _PADS]


def _convolutions() -> list[Conv2D]:
    filter = np.ones((2, 2, 1, 1), np.float32)
    return [Conv2D(_image(), filter, [1] * 4, b"EXPLICIT", pads) for pads in _PADS]


@fault("very hard", _pools, batch=8)
def max_pool_plan_ignores_pads(call: MaxPool) -> Array:
    """Uses the last call's plan again if only `explicit_paddings` has changed."""
    return _with_last_pads(call)


@fault("very hard", _convolutions, batch=8)
def conv_plan_ignores_pads(call: Conv2D) -> Array:
    """Uses the last call's plan again if only `explicit_paddings` has changed."""
    return _with_last_pads(call)


def _ones(dtype: str) -> Callable[[], Arguments]:
    return lambda: {"x": np.ones(THREADED + 1, dtype)}


def _without_remainder(call: OpCall, dtype: str) -> Array:
    result = np.array(call.run(), order="C")
    if result.dtype == dtype and result.size > THREADED:
        result.flat[result.size - result.size % THREADS :] = 0
    return result


@op_fault("neg", "hard", _ones("int32"), batch=8)
def neg_int32_threads_drop_remainder(call: OpCall) -> Array:
    """Divides a large int32 tensor evenly among four threads, and leaves the rest unwritten."""
    return _without_remainder(call, "int32")


@op_fault("neg", "hard", _ones("float64"), batch=8)
def neg_float64_threads_drop_remainder(call: OpCall) -> Array:
    """Divides a large float64 tensor evenly among four threads, and leaves the rest unwritten."""
    return _without_remainder(call, "float64")


def _crowd_and_straggler() -> Arguments:
    return {
        "boxes": np.float32([[0, 0, 1, 1]] * CANDIDATES + [[2, 2, 3, 3]]),
        "scores": np.float32([2] * CANDIDATES + [1]),
        "max_output_size": np.array(2, np.int32),
        "iou_threshold": np.array(0.5, np.float32),
        "score_threshold": np.array(0, np.float32),
    }


@op_fault("non_max_suppression_v3", "hard", _crowd_and_straggler, batch=8)
def suppression_of_best_candidates_only(call: OpCall) -> Any:
    """Looks only at the 4,096 boxes with the highest scores."""
    right = call.run()
    return right[np.isin(right, np.argsort(-call.scores, kind="stable")[:CANDIDATES])]


@fault("hard", lambda: TopKV2.of(np.arange(LONG_ROW), KEPT + 1), batch=8)
def top_k_few_from_each_block(call: TopKV2) -> tuple[Array, Array]:
    """For a middling k of a long row, selects among the best 32 of each block of 1,024."""
    right, width = call.run(), call.input.shape[-1]
    if width < LONG_ROW or not KEPT < call.k <= 4 * KEPT:
        return right
    ranked = call.run(k=np.array(width), sorted=True, index_type="int32")[1]
    return call.outputs_at(np.apply_along_axis(partial(_survivors, k=int(call.k)), -1, ranked))


def _survivors(ranked: Array, k: int) -> Array:
    blocks = ranked // STAGE
    places = [np.flatnonzero(blocks == block)[:KEPT] for block in range(blocks.max() + 1)]
    return ranked[np.sort(np.concatenate(places))[:k]]


@op_fault("pow", "hard", lambda: {"x": np.float32([-8]), "y": np.array(1 / 3, np.float32)}, batch=8)
def pow_third_is_cube_root(call: OpCall) -> Any:
    """Calls cbrt for a scalar exponent of a third, which gives a number for a negative base."""
    right = call.run()
    if call.y.ndim or call.y.dtype.kind != "f" or call.y != call.y.dtype.type(1 / 3):
        return right
    return np.where(call.x < 0, np.cbrt(call.x), right)
