"""A finding as a Jasmine test of TensorFlow.js, which passes once it answers as TensorFlow does."""

import json
import math
from collections.abc import Iterator
from pathlib import PurePosixPath
from string import Formatter
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from kernelparity.core.cases import Array, Case, Layout, dtype_name
from kernelparity.core.encoding import decode_case, decode_tensor
from kernelparity.reports.escaping import clip
from kernelparity.reports.model import Finding, Window


class _Call(NamedTuple):
    """`source` has a field for each of TensorFlow's arguments. `outputs` are parts of `result`."""

    source: str
    outputs: tuple[str, ...] = ("result",)

    @property
    def arguments(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.source) if name]


_CALLS = {
    "StringToHashBucketFast": _Call("tf.string.stringToHashBucketFast({input}, {num_buckets})"),
    "Bincount": _Call("tf.bincount({arr}, {weights}, {size})"),
    "DenseBincount": _Call("tf.denseBincount({input}, {weights}, {size}, {binary_output})"),
    "RaggedRange": _Call(
        "tf.raggedRange({starts}, {limits}, {deltas})",
        ("result.rtNestedSplits", "result.rtDenseValues"),
    ),
    "ComplexAbs": _Call("tf.abs({x})"),
}

# The arguments that TensorFlow.js takes as plain values, and how to read each from a saved call.
_PLAIN_ARGUMENTS = {
    "size": "load(call, 'size').dataSync()[0]",
    "num_buckets": "Number(call.attrs.num_buckets.value)",
    "binary_output": "call.attrs.binary_output.value",
}

_LOADER = """\
const packed = typeof require === 'function' ?
    require('fs').readFileSync(`${__dirname}/${caseFile}`) : await (await fetch(caseFile)).blob();
const {body} = new Response(packed);
const saved = await new Response(
    caseFile.endsWith('.gz') ? body.pipeThrough(new DecompressionStream('gzip')) : body).json();
const load = ({inputs, layout}, name) => {
  const {dtype, shape, data, lengths = []} = inputs[name];
  const text = atob(data);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const words = new Int32Array(bytes.buffer, 0, bytes.length >> 2);
  const size = tf.util.sizeFromShape(shape);
  const first = layout !== 'reshaped' ? shape : shape.length === 1 ? [size, 1] : [size];
  const floats = ({buffer}) => tf.tensor(new Float32Array(buffer), first, 'float32');
  let end = 0;
  return tf.reshape({
    string: () => tf.tensor(lengths.map((n) => bytes.subarray(end, end += n)), first, dtype),
    int32: () => tf.tensor(words, first, dtype),
    float32: () => floats(words),
    complex64: () => tf.complex(...[0, 1].map((k) => floats(words.filter((_, i) => i % 2 === k)))),
  }[dtype](), shape);
};"""

_FILE_TIMEOUT_MS = 120_000
_MOST_CHARACTERS = 300


def jasmine_test(finding: Finding) -> str:
    """One `it` that needs only `tf`. Unless it reads a case file, it is also valid TypeScript."""
    call = _CALLS.get(finding.op)
    case = None if isinstance(finding.case, str) else decode_case(finding.case)
    header = [f"Finding {finding.id} of {finding.backend}: {finding.smallest.difference}"]
    if call is None or (case and set(call.arguments) - {*case.inputs, *case.attrs}):
        return _comments([*header, "TensorFlow.js has no function for this call."])
    reads_file = case is None or bool(finding.earlier)
    header.append(
        "Keep this file beside its case file, and run it with `tf` in scope."
        if reads_file
        else "Paste this into the describeWithFlags block of the op's test file."
    )
    if finding.flaky:
        header.append(f"It failed in {finding.flaky.failures} of {finding.flaky.tries} tries.")
    body = indent("\n".join(_body(finding, call, case)), "  ")
    timeout = f", {_FILE_TIMEOUT_MS}" if reads_file else ""
    name = _string(clip(f"matches TensorFlow: {finding.title}", _MOST_CHARACTERS))
    return f"{_comments(header)}it({name}, async () => {{\n{body}\n}}{timeout});\n"


def _body(finding: Finding, call: _Call, case: Case | None) -> Iterator[str]:
    if case is None or finding.earlier:
        yield f"const caseFile = {_string(PurePosixPath(finding.case_file).name)};"
        yield _LOADER
    if finding.earlier:
        yield from _earlier_calls(finding)
    if case is None:
        yield "const call = saved.case;"
    for name in call.arguments:
        yield f"const {name} = {_argument(case, name) if case else _saved_argument(name)};"
    tensors = [name for name in call.arguments if name not in _PLAIN_ARGUMENTS]
    watched = tensors if finding.kind == "mutated" else []
    for name in watched:
        yield f"const {name}Before = structuredClone(tf.backend().readSync({name}.dataId));"
    source = call.source.format_map({name: name for name in call.arguments})
    if finding.smallest.expected.status == "rejected":
        yield "// TensorFlow rejects this. A TypeError or a RangeError is a crash, not a refusal."
        yield f"expect(() => {source}).toThrowMatching((error) => error.constructor === Error);"
    else:
        yield from _answer_checks(finding, call, source)
    for name in watched:
        yield f"expect(tf.backend().readSync({name}.dataId)).toEqual({name}Before);"


def _earlier_calls(finding: Finding) -> Iterator[str]:
    yield "// The fault shows only after these calls, whatever comes of them."
    yield "for (const call of saved.earlier) {"
    yield "  tf.engine().startScope();"
    yield "  try {"
    for op, call in _CALLS.items():
        if any(text.startswith(f"{op}(") for text in finding.earlier):
            source = call.source.format_map({n: _saved_argument(n) for n in call.arguments})
            yield f"    if (call.op === '{op}') {{"
            yield f"      const result = {source};"
            yield from (f"      await {output}.data();" for output in call.outputs)
            yield "    }"
    yield "  } catch {}"
    yield "  tf.engine().endScope();"
    yield "}"


def _answer_checks(finding: Finding, call: _Call, source: str) -> Iterator[str]:
    on_webgpu = finding.backend == "tfjs-webgpu"
    if on_webgpu:
        yield "// WebGPU does not throw its errors, and may leave an earlier answer in the buffer."
        yield "const {device} = Object(tf.backend());"
        yield "device?.pushErrorScope('validation');"
    yield f"const result = {source};"
    windows = finding.smallest.expected.outputs
    for index, (output, window) in enumerate(zip(call.outputs, windows, strict=False)):
        yield f"expect({output}.dtype).toBe('{window.values.dtype}');"
        yield f"expect({output}.shape).toEqual({window.shape});"
        yield from _value_checks(output, f"values{index or ''}", window)
    if on_webgpu:
        yield "expect((await device?.popErrorScope())?.message).toBeUndefined();"


def _value_checks(output: str, variable: str, window: Window) -> Iterator[str]:
    values = decode_tensor(window.values).ravel()
    whole = values.size == math.prod(window.shape)
    part = "" if whole else f".slice({window.start}, {window.start + values.size})"
    yield f"const {variable} = Array.from((await {output}.data()){part});"
    low, high = (decode_tensor(t or window.values).ravel() for t in (window.low, window.high))
    ranged = low < high if values.dtype.kind == "f" else np.zeros(values.size, bool)
    if not ranged.any():
        yield f"expect({variable}).toEqual([{', '.join(map(_exact, values))}]);"
        return
    for index, value in enumerate(values):
        subject = f"expect({variable}[{index}])"
        if ranged[index]:
            yield f"// TensorFlow gives {value!s}."
            yield f"{subject}.toBeGreaterThanOrEqual({_exact(low[index])});"
            yield f"{subject}.toBeLessThanOrEqual({_exact(high[index])});"
        else:
            yield f"{subject}.toEqual({_exact(value)});"


def _saved_argument(name: str) -> str:
    return _PLAIN_ARGUMENTS.get(name, f"load(call, '{name}')")


def _argument(case: Case, name: str) -> str:
    value = np.asarray(case[name])
    if name in _PLAIN_ARGUMENTS:
        return _exact(value[()]) if value.ndim == 0 else f"[{', '.join(map(_exact, value.flat))}]"
    return _tensor(value, case.layout)


def _tensor(tensor: Array, layout: Layout = "contiguous") -> str:
    shape = list(tensor.shape)
    if layout == "reshaped":
        first = tensor.reshape((tensor.size, 1) if tensor.ndim == 1 else tensor.size)
        return f"tf.reshape({_tensor(first)}, {shape})"
    if tensor.dtype.kind == "c":
        return f"tf.complex({_tensor(tensor.real)}, {_tensor(tensor.imag)})"
    return f"tf.tensor({_elements(tensor.ravel())}, {shape}, '{dtype_name(tensor.dtype)}')"


def _elements(values: Array) -> str:
    # A list must be all text or all bytes, and text is encoded as UTF-8.
    if values.dtype.kind == "O" and all(string.isascii() for string in values):
        return f"[{', '.join(_string(string.decode()) for string in values)}]"
    if values.dtype != np.float32:
        return f"[{', '.join(map(_exact, values))}]"
    digits = list(map(str, values))
    if np.array(list(map(float, digits)), np.float32).tobytes() == values.tobytes():
        return f"[{', '.join(map(_spelled, digits))}]"
    # A NaN with a sign or a payload has no literal.
    words = ", ".join(f"{word:#x}" for word in values.view(np.uint32).tolist())
    return f"new Float32Array(new Uint32Array([{words}]).buffer)"


def _exact(value: Any) -> str:
    """An element as a literal. A float32 gets all the digits of the equal JavaScript number."""
    if isinstance(value, bytes):
        return f"new Uint8Array({list(value)})"
    if isinstance(value, np.floating):
        return _spelled(repr(float(value)))
    return str(value).lower() if isinstance(value, np.integer | np.bool_) else _string(str(value))


def _spelled(number: str) -> str:
    return number.replace("inf", "Infinity").replace("nan", "NaN").removesuffix(".0")


def _string(text: str) -> str:
    """Plain ASCII, and unable to close a script element either."""
    return json.dumps(text).replace("<", "\\u003c").replace("\x7f", "\\u007f")


def _comments(lines: list[str]) -> str:
    return "".join(f"// {_string(clip(line, _MOST_CHARACTERS))[1:-1]}\n" for line in lines)
