"""Reads the signatures of ops from TensorFlow's registries. As a program, it records them."""

import gzip
import inspect
import os
from pathlib import Path
from typing import Any

import msgspec

from kernelparity.ops.signatures import RECORDING, Argument, Attribute, Signature

# All that a case can hold, simplest first. Shrinking moves a case towards the start.
_DTYPES = (
    "float32", "int32", "float64", "int64", "float16", "bfloat16", "int8", "int16", "uint8",
    "uint16", "uint32", "uint64", "complex64", "complex128", "bool", "string",
)  # fmt: skip
_ATTRIBUTE_TYPES = ("int", "float", "bool", "string", "type", "shape")


def read_registries() -> dict[str, Any]:
    """The contents of a `Recording`, from the installed TensorFlow."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import tensorflow as tf
    from tensorflow.python.framework import kernels, op_def_registry

    # A kernel with a label is used only where a graph asks for it, as oneDNN's rewrites do.
    on_cpu: dict[str, list[Any]] = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type == "CPU" and not kernel.label:
            on_cpu.setdefault(kernel.op, []).append(kernel)
    definitions = {name: op_def_registry.get(name) for name in sorted(dir(tf.raw_ops))}
    names = [name for name, definition in definitions.items() if definition]
    signatures = [
        _signature(tf, definitions[name], on_cpu[name])
        for name in names
        if name in on_cpu and _is_plain(definitions[name])
    ]
    return {
        "tensorflow": tf.__version__,
        "names": names,
        "signatures": {found.name: found for found in signatures if _has_only_our_dtypes(found)},
    }


def _is_plain(definition: Any) -> bool:
    """A pure function of tensors and simple attributes, whose lists are each of one dtype."""
    arguments = [*definition.input_arg, *definition.output_arg]
    types = [attr.type.removeprefix("list(").removesuffix(")") for attr in definition.attr]
    return (
        not definition.is_stateful
        and not any(argument.is_ref or argument.type_list_attr for argument in arguments)
        and all(kind in _ATTRIBUTE_TYPES for kind in types)
    )


def _has_only_our_dtypes(found: Signature) -> bool:
    choices = [found.dtypes_of(argument) for argument in (*found.inputs, *found.outputs)]
    return all(dtypes and dtypes[0] in _DTYPES for dtypes in choices)


def _signature(tf: Any, definition: Any, kernels: list[Any]) -> Signature:
    def argument(name: str, arg: Any) -> Argument:
        return Argument(name, arg.type_attr or tf.as_dtype(arg.type).name, arg.number_attr or None)

    # The Python function renames some arguments, but keeps their order: the inputs, then the
    # attributes without a default, then the others.
    keywords = list(inspect.signature(getattr(tf.raw_ops, definition.name)).parameters)
    inferred = {name for arg in definition.input_arg for name in (arg.type_attr, arg.number_attr)}
    given = [attr for attr in definition.attr if attr.name not in inferred]
    given.sort(key=lambda attr: attr.HasField("default_value"))
    after_inputs = keywords[len(definition.input_arg) : -1]  # the last is the node's name
    renamed = dict(zip((attr.name for attr in given), after_inputs, strict=True))
    return Signature(
        definition.name,
        inputs=list(map(argument, keywords, definition.input_arg)),
        outputs=[argument(arg.name, arg) for arg in definition.output_arg],
        attrs=[_attribute(tf, attr, renamed.get(attr.name)) for attr in definition.attr],
        dtypes={
            attr.name: _kernel_dtypes(tf, attr, kernels)
            for attr in definition.attr
            if attr.type == "type"
        },
    )


def _attribute(tf: Any, attr: Any, keyword: str | None) -> Attribute:
    return Attribute(
        keyword or attr.name,
        attr.type,
        default=_plain(tf, attr.default_value) if attr.HasField("default_value") else None,
        allowed=[text.decode() for text in attr.allowed_values.list.s] or None,
        minimum=attr.minimum if attr.has_minimum else None,
        inferred=keyword is None,
    )


def _plain(tf: Any, value: Any) -> Any:
    """An `AttrValue` as JSON can hold it."""

    def member(field: str, held: Any) -> Any:
        match field:
            case "s":
                return held.decode()
            case "type":
                return tf.as_dtype(held).name
            case "shape":
                return None if held.unknown_rank else [dim.size for dim in held.dim]
            case "f":
                return repr(held)  # JSON has no infinity
        return held

    if (field := value.WhichOneof("value")) != "list":
        return member(field, getattr(value, field))
    return [
        member(kind.name, held) for kind, members in value.list.ListFields() for held in members
    ]


def _kernel_dtypes(tf: Any, attr: Any, kernels: list[Any]) -> list[str]:
    """The dtypes of a type variable that both the op's definition and some kernel allow."""

    def allowed(limit: Any) -> set[str]:
        return {tf.as_dtype(code).name for code in limit.allowed_values.list.type} or set(_DTYPES)

    found: set[str] = set()
    for kernel in kernels:
        limits = [allowed(limit) for limit in kernel.constraint if limit.name == attr.name]
        found |= allowed(attr).intersection(*limits)
    return [dtype for dtype in _DTYPES if dtype in found]


if __name__ == "__main__":
    Path(str(RECORDING)).write_bytes(gzip.compress(msgspec.json.encode(read_registries()), mtime=0))
