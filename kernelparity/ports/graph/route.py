"""The one route to every graph runtime: trace a case, have it converted and loaded, and run it."""

import traceback
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from cachetools import LRUCache
from msgspec.structs import replace

from kernelparity.core.cases import Case, fingerprint
from kernelparity.core.encoding import decode_case, encode_tensor
from kernelparity.ops.registry import BUILT_IN_OPS
from kernelparity.ops.signatures import has_signature
from kernelparity.ports.forking import declining_if_it_dies
from kernelparity.ports.graph.constants import constant_inputs
from kernelparity.ports.graph.runtime import Declined, Model, Refused, Runtime
from kernelparity.ports.graph.tracing import fed, trace
from kernelparity.protocol.messages import PROTOCOL, Greeting, Reply, Request
from kernelparity.protocol.serving import Answerer, printable

_DERIVED_ATTRS = {op.name: op.tensorflow_attrs for op in BUILT_IN_OPS}
MAX_SHAPES = 220
_CACHE_BYTES = 2**28
_BYTES_PER_MODEL = 2**19
_NOT_TRACED = "TensorFlow's own shape inference refuses the call, so the runtime never sees it"


def host(runtime: Runtime, ops: Sequence[str]) -> tuple[Greeting, Answerer]:
    """Offer those of `ops` that the runtime may have."""
    # Each core already has a job of its own.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    offered = {op: runtime.capabilities(op) for op in ops if has_signature(op)}
    greeting = Greeting(
        PROTOCOL,
        name=runtime.name,
        versions={"numpy": np.__version__, "tensorflow": tf.__version__, **runtime.versions},
        ops={op: capabilities for op, capabilities in offered.items() if capabilities},
        shares_process=True,
    )
    return greeting, _Router(runtime)


class _Entry(NamedTuple):
    """A model, or the reply to every case of a signature that has none."""

    loaded: Model | Reply
    size: int


class _Router:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._cache: LRUCache[Hashable, _Entry] = LRUCache(_CACHE_BYTES, lambda entry: entry.size)

    def __call__(self, request: Request) -> Reply:
        case, constants = decode_case(request), constant_inputs(request.op)
        key = request.op, _signature(case, constants)
        entry = self._cache.pop(key, None)
        loaded = entry.loaded if entry else self._load(request.op, case, constants)
        size = _BYTES_PER_MODEL
        if isinstance(loaded, Reply):
            reply = loaded
        else:
            inputs = list(fed(case, constants).values())
            try:
                outputs = loaded(inputs)
            except Exception as error:
                reply, outputs = _failure(error), []
            else:
                reply = Reply(0, "ok", [encode_tensor(output, copy=False) for output in outputs])
            size += sum(tensor.nbytes for tensor in (*inputs, *outputs))  # it may keep buffers
        with suppress(ValueError):  # it is larger than the whole cache
            self._cache[key] = _Entry(loaded, size)
        return replace(reply, id=request.id)

    def _load(self, op: str, case: Case, constants: Sequence[str]) -> Model | Reply:
        derived = _DERIVED_ATTRS[op](case) if op in _DERIVED_ATTRS else {}
        case = Case(case.inputs, {**case.attrs, **derived})
        try:
            with declining_if_it_dies(_NOT_TRACED):  # TensorFlow aborts on a few calls
                traced = trace(op, case, constants, jit_compile=self._runtime.jit_compile)
        except (ValueError, tf.errors.OpError):
            return _failure(Declined(_NOT_TRACED))
        try:
            return self._runtime.load(traced)
        except Exception as error:
            return replace(_failure(error), at_load=not isinstance(error, Declined))


def _signature(case: Case, constants: Sequence[str]) -> Hashable:
    """All that is compiled into a model."""
    tensors = tuple(
        (name, fingerprint(tensor) if name in constants else (tensor.dtype, tensor.shape))
        for name, tensor in case.tensors()
    )
    return tensors, repr(case.attrs)


def _failure(error: Exception) -> Reply:
    if isinstance(error, Declined):
        return Reply(0, "unsupported", message=printable(error))
    if isinstance(error, Refused):
        return Reply(0, "rejected", message=printable(error))
    traceback.print_exception(error)
    return Reply(0, "crashed", message=printable(f"{type(error).__name__}: {error}"))
