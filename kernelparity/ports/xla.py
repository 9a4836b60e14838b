"""TensorFlow's own ops, compiled by XLA (`jit_compile=True`) for the default device.

XLA has no kernel for StringToHashBucketFast or RaggedRange. It compiles anew for every shape and
every `size`. Padding would avoid that, but would also hide the faults that depend on shape.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

Array = NDArray[Any]

VERSIONS = {
    "tensorflow": tf.__version__,
    "device": "GPU" if tf.config.get_visible_devices("GPU") else "CPU",
}
# A compilation takes some 60 ms.
CAPABILITIES = {op: {"max_shapes": 220} for op in ("Bincount", "DenseBincount", "ComplexAbs")}


def bincount(arr: Array, size: Array, weights: Array) -> Array:
    return _run("Bincount", {"arr": arr, "size": size, "weights": weights})


def dense_bincount(input: Array, size: Array, weights: Array, binary_output: bool) -> Array:
    inputs = {"input": input, "size": size, "weights": weights}
    return _run("DenseBincount", inputs, binary_output=binary_output)


def complex_abs(x: Array) -> Array:
    return _run("ComplexAbs", {"x": x}, Tout=tf.as_dtype(x.real.dtype))


def _run(op: str, inputs: dict[str, Array], **attrs: Any) -> Array:
    tensors = {name: tf.constant(array) for name, array in inputs.items()}
    function = _trace(op, tuple((name, tensor.dtype) for name, tensor in tensors.items()), **attrs)
    try:
        return np.asarray(function(**tensors))
    except tf.errors.InvalidArgumentError as error:
        # The rest is a Python stack trace.
        raise ValueError(error.message.partition("\n\nStack trace")[0]) from None


@cache
def _trace(op: str, dtypes: tuple[tuple[str, Any], ...], **attrs: Any) -> Callable[..., Any]:
    """One graph for all shapes: tracing is slow, and it is XLA that should judge the shapes."""
    raw_op = getattr(tf.raw_ops, op)
    function = tf.function(
        lambda **tensors: raw_op(**tensors, **attrs), jit_compile=True, autograph=False
    )
    traced: Callable[..., Any] = function.get_concrete_function(
        **{name: tf.TensorSpec(None, dtype) for name, dtype in dtypes}
    )
    return traced
