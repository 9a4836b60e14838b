"""The reference beside TensorFlow, one thread each, from NumPy arrays to NumPy arrays."""

import importlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.gpu.on_device import Row, outputs
from benchmarks.gpu.timing import median_seconds
from benchmarks.gpu.workloads import WORKLOADS
from kernelparity import reference


def cpu_rows(names: list[str], count: int) -> Iterator[Row]:
    tf = importlib.import_module("tensorflow")
    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    call_tensorflow = importlib.import_module("benchmarks.plain_suite").call_tensorflow
    yield "work", "reference ms", f"TensorFlow {tf.__version__} ms", "reference / TensorFlow"
    for name in names:
        call = WORKLOADS[name](count)
        on_tensorflow = partial(call_tensorflow, call.op, call.tensors | call.attributes)
        if not all(map(np.array_equal, outputs(call.on(reference)), on_tensorflow())):
            raise SystemExit(f"the reference differs from TensorFlow on {name}")
        ours = median_seconds(partial(call.on, reference))
        theirs = median_seconds(on_tensorflow)
        yield name, 1e3 * ours, 1e3 * theirs, ours / theirs
