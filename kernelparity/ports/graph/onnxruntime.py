"""ONNX Runtime's CPU provider, as it comes, on what tf2onnx makes of the op."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from logging.handlers import BufferingHandler
from typing import Any

# Telemetry is on by default. Only this, set before the import, stops all of it: see the package's
# Privacy.md.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tf2onnx.convert
from tf2onnx.handler import tf_op

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array, string_array
from kernelparity.core.dtypes import COMPLEX
from kernelparity.core.encoding import DTYPES
from kernelparity.ops.signatures import signature
from kernelparity.ports.graph import ONNX_OPSET
from kernelparity.ports.graph.constants import constant_inputs
from kernelparity.ports.graph.route import MAX_SHAPES
from kernelparity.ports.graph.runtime import FOLDED, Declined, Model, Refused
from kernelparity.ports.graph.tracing import Traced

# It has no complex tensors, and `InferenceSession.run` takes no bfloat16 array.
_DTYPES = tuple(name for name in DTYPES if name not in ("bfloat16", "complex64", "complex128"))
_NOT_CONVERTED = "tf2onnx fails to convert it"
_STATUS = onnxruntime.capi.onnxruntime_pybind11_state
_REFUSALS = (
    _STATUS.Fail,
    _STATUS.InvalidArgument,
    _STATUS.InvalidGraph,
    _STATUS.NotImplemented,
    _STATUS.RuntimeException,
)


class OnnxRuntime:
    name = "onnxruntime"
    jit_compile = False

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()  # for versions that do not read the variable
        self.versions = {
            "onnxruntime": onnxruntime.__version__,
            "tf2onnx": tf2onnx.__version__,
            "opset": str(ONNX_OPSET),
        }
        self._convertible = tf_op.create_mapping(ONNX_OPSET, None)
        # When tf2onnx fails on a node, it logs an error and returns a model all the same.
        self._errors = BufferingHandler(capacity=2**16)
        self._errors.setLevel(logging.ERROR)
        logging.getLogger("tf2onnx").addHandler(self._errors)
        logging.getLogger("tf2onnx").propagate = False

    def capabilities(self, op: str) -> Capabilities | None:
        declared = signature(op)
        tensors = (*declared.inputs, *declared.outputs)
        needs_complex = any({*declared.dtypes_of(each)} == {*COMPLEX} for each in tensors)
        if needs_complex or op not in self._convertible:
            return None
        return Capabilities(
            dtypes=_DTYPES, max_shapes=MAX_SHAPES, constants=constant_inputs(op), may_lack=True
        )

    def load(self, traced: Traced) -> Model:
        model = self._convert(traced)
        if _is_constant(model.graph):
            raise Declined(FOLDED)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # an error is raised too, and its log line has the time
        try:
            session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"]
            )
        except _REFUSALS as error:
            raise Refused(str(error)) from None
        return partial(_run, session, [spec.name for spec in traced.specs])

    def _convert(self, traced: Traced) -> Any:
        self._errors.flush()
        try:
            model, _ = tf2onnx.convert.from_function(
                traced.function, traced.specs, opset=ONNX_OPSET
            )
        except Exception as error:
            raise Declined(_NOT_CONVERTED) from error
        if self._errors.buffer:
            raise Declined(_NOT_CONVERTED)
        return model


def _is_constant(graph: Any) -> bool:
    """Whether no input reaches an output. The nodes are stored in topological order."""
    reached = {place.name for place in graph.input}
    for node in graph.node:
        if reached.intersection(node.input):
            reached.update(node.output)
    return reached.isdisjoint(place.name for place in graph.output)


def _run(session: Any, names: Sequence[str], inputs: Sequence[Array]) -> list[Array]:
    feed = dict(zip(names, map(_with_text, inputs), strict=True))
    try:
        outputs = session.run(
            None, {place.name: feed[place.name] for place in session.get_inputs()}
        )
    except _REFUSALS as error:
        raise Refused(str(error)) from None
    return list(map(_with_bytes, outputs))


def _with_text(tensor: Array) -> Array:
    """ONNX Runtime would take the `repr` of bytes for the string."""
    if tensor.dtype != object:
        return tensor
    try:
        return np.array([item.decode() for item in tensor.flat], object).reshape(tensor.shape)
    except UnicodeDecodeError:
        raise Declined("ONNX's strings must be UTF-8") from None


def _with_bytes(tensor: Array) -> Array:
    if tensor.dtype != object:
        return tensor
    return string_array([item.encode() for item in tensor.flat]).reshape(tensor.shape)


start = OnnxRuntime
