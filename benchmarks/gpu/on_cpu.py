"""The reference beside TensorFlow, one thread each, from NumPy arrays to NumPy arrays."""

import importlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.gpu.on_device import Row, outputs
from benchmarks.gpu.timing import median_seconds
from benchmarks.gpu.workloads import WORKLOADS, Call
from kernelparity import reference


def cpu_rows(names: list[str], count: int) -> Iterator[Row]:
    tf = importlib.import_module("tensorflow")
    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    yield "work", "reference ms", f"TensorFlow {tf.__version__} ms", "reference / TensorFlow"
    for name in names:
        call = WORKLOADS[name](count)
        if not all(map(np.array_equal, outputs(call.on(reference)), _on_tensorflow(tf, call))):
            raise SystemExit(f"the reference differs from TensorFlow on {name}")
        ours = median_seconds(partial(call.on, reference))
        theirs = median_seconds(partial(_on_tensorflow, tf, call))
        yield name, 1e3 * ours, 1e3 * theirs, ours / theirs


def _on_tensorflow(tf: Any, call: Call) -> list[Any]:
    arguments = {name: tf.constant(array) for name, array in call.tensors.items()}
    if call.op == "complex_abs":
        arguments["Tout"] = call.tensors["x"].real.dtype
    op = getattr(tf.raw_ops, call.op.title().replace("_", ""))
    return [tensor.numpy() for tensor in tf.nest.flatten(op(**arguments, **call.attributes))]
