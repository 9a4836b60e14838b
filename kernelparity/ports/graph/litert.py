"""LiteRT's interpreter, as it comes, on what TensorFlow's converter makes of built-in operators.

Neither has telemetry: in their public builds, every method of `TFLiteMetrics` is empty.
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import tensorflow as tf
from absl import logging
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array
from kernelparity.ports.graph.constants import constant_inputs
from kernelparity.ports.graph.route import MAX_SHAPES
from kernelparity.ports.graph.runtime import FOLDED, Declined, Model, Refused
from kernelparity.ports.graph.tracing import Traced


class LiteRt:
    name = "litert"
    jit_compile = False

    def __init__(self) -> None:
        self.versions = {"ai-edge-litert": version("ai-edge-litert")}
        logging.set_verbosity(logging.ERROR)  # the converter gives the same advice every time

    def capabilities(self, op: str) -> Capabilities:
        return Capabilities(max_shapes=MAX_SHAPES, constants=constant_inputs(op), may_lack=True)

    def load(self, traced: Traced) -> Model:
        model = _convert(traced)
        if _is_constant(model):
            raise Declined(FOLDED)
        try:
            interpreter = Interpreter(model_content=model, num_threads=1)
            interpreter.allocate_tensors()
        except (RuntimeError, ValueError) as error:
            raise Refused(str(error).strip()) from None
        return _Model(interpreter)


def _convert(traced: Traced) -> bytes:
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced.concrete])
    # Without SELECT_TF_OPS, the converter fails where it would call TensorFlow's kernel (Flex).
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    converter.exclude_conversion_metadata = True
    try:
        return bytes(converter.convert())
    except Exception as error:
        raise Declined("the converter cannot make it of LiteRT's built-in operators") from error


def _is_constant(model: bytes) -> bool:
    """Whether no input reaches an output. The operators are stored in the order that they run."""
    graph = schema.ModelT.InitFromPackedBuf(model).subgraphs[0]
    reached = set(graph.inputs)
    for operator in graph.operators or ():
        if reached.intersection(operator.inputs):
            reached.update(operator.outputs)
    return reached.isdisjoint(graph.outputs)


class _Model:
    def __init__(self, interpreter: Any) -> None:
        self._interpreter = interpreter
        self._said = ""  # each error's text begins with all that the interpreter has said before

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        interpreter = self._interpreter
        for place, tensor in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(place["index"], _for_interpreter(tensor))
        try:
            interpreter.invoke()
        except RuntimeError as error:
            message, self._said = str(error).removeprefix(self._said), str(error)
            raise Refused((message or self._said).strip()) from None
        return [interpreter.get_tensor(out["index"]) for out in interpreter.get_output_details()]


def _for_interpreter(tensor: Array) -> Array:
    """The interpreter reads a string of rank 0 from the array's own memory, whatever its dtype."""
    if tensor.dtype != object or tensor.ndim:
        return tensor
    return np.ndarray((), f"S{len(tensor.item())}", tensor.item())


start = LiteRt
