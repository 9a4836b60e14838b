"""A finding as a Jasmine test of TensorFlow.js, which passes once it answers as TensorFlow does."""

import json
import math
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import indent
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, Case, Layout, dtype_name
from kernelparity.core.encoding import Tensor, decode_case, decode_tensor
from kernelparity.ports.tfjs.calls import CONVERTER, Call, calls, functions_for
from kernelparity.reports.escaping import clip
from kernelparity.reports.model import Finding, Window

_READ_CASE_FILE = """\
const packed = typeof require === 'function' ?
    require('fs').readFileSync(`${__dirname}/${caseFile}`) : await (await fetch(caseFile)).blob();
const {body} = new Response(packed);
const saved = await new Response(
    caseFile.endsWith('.gz') ? body.pipeThrough(new DecompressionStream('gzip')) : body).json();"""

# What the adapter does to each backend before any call.
_SET_UP = {
    "tfjs-wasm": "const {wasm} = tf.backend();\n"
    "const heap = guardedHeap(wasm);\n"
    "for (const name of ['_malloc', '_free']) spyOn(wasm, name).and.callFake(heap[name]);",
    "tfjs-webgl": "tf.env().set('WEBGL_CPU_FORWARD', false);",
    "tfjs-webgpu": "tf.env().set('WEBGPU_CPU_FORWARD', false);",
}

_FILE_TIMEOUT_MS = 120_000
_MOST_CHARACTERS = 300


def jasmine_test(finding: Finding) -> str:
    """One `it` that needs only `tf`, and makes the call as the adapter does."""
    call = calls().get(finding.op)
    case = None if isinstance(finding.case, str) else decode_case(finding.case)
    header = [f"Finding {finding.id} of {finding.backend}: {finding.smallest.difference}"]
    if call is None or (case and set(call.parameters) - {*case.inputs, *case.attrs}):
        return _comments([*header, "TensorFlow.js has no function for this call."])
    reads_file = case is None or bool(finding.earlier)
    scope = "`tf`, with the converter's functions," if call.route == CONVERTER else "`tf`"
    header.append(f"The call goes {call.route}. Run it with {scope} in scope.")
    if reads_file:
        header.append("Keep this file beside its case file.")
    if finding.flaky:
        header.append(f"It failed in {finding.flaky.failures} of {finding.flaky.tries} tries.")
    steps = "\n".join(_steps(finding, call, case))
    body = indent("\n\n".join([steps, *functions_for(steps)]), "  ")
    timeout = f", {_FILE_TIMEOUT_MS}" if reads_file else ""
    name = _string(clip(f"matches TensorFlow: {finding.title}", _MOST_CHARACTERS))
    return f"{_comments(header)}it({name}, async () => {{\n{body}\n}}{timeout});\n"


def _steps(finding: Finding, call: Call, case: Case | None) -> Iterator[str]:
    if finding.backend in _SET_UP:
        yield _SET_UP[finding.backend]
    if case is None or finding.earlier:
        yield f"const caseFile = {_string(PurePosixPath(finding.case_file).name)};"
        yield _READ_CASE_FILE
    if finding.earlier:
        yield from _earlier_calls(finding)
    if case is None:
        yield f"const {{{', '.join(call.parameters)}}} = argumentsOf(saved.case);"
    else:
        yield from (f"const {name} = {_argument(case, name)};" for name in call.parameters)
    yield f"const run = async () => {call.source};"
    if finding.kind == "mutated":
        yield f"const given = [{', '.join(call.parameters)}].flat().filter((x) => x.dataId);"
        yield "const held = () => given.map(({dataId}) => tf.backend().readSync(dataId));"
        yield "const before = structuredClone(held());"
    if finding.smallest.expected.status == "rejected":
        yield "// TensorFlow rejects this. A TypeError or a RangeError is a crash, not a refusal."
        yield "const thrown = await run().then(() => null, (error) => error);"
        yield "expect(thrown?.constructor).toBe(Error);"
    else:
        yield from _answer_checks(finding, call)
    if finding.kind == "mutated":
        yield "expect(held()).toEqual(before);"
    if finding.kind == "mutated" and finding.backend == "tfjs-wasm":
        yield "expect(heap.hasOverflowed()).toBe(false);"


def _earlier_calls(finding: Finding) -> Iterator[str]:
    yield "// The fault shows only after these calls, whatever comes of them."
    yield "const functions = {"
    for op, call in calls().items():
        if any(text.startswith(f"{op}(") for text in finding.earlier):
            yield indent(f"{op}: {call.function},", "  ")
    yield "};"
    yield "for (const call of saved.earlier) {"
    yield "  tf.engine().startScope();"
    yield "  try {"
    yield "    for (const x of await functions[call.op](argumentsOf(call))) await x.data();"
    yield "  } catch {}"
    yield "  tf.engine().endScope();"
    yield "}"


def _answer_checks(finding: Finding, call: Call) -> Iterator[str]:
    on_webgpu = finding.backend == "tfjs-webgpu"
    if on_webgpu:
        yield "// WebGPU does not throw its errors, and may leave an earlier answer in the buffer."
        yield "const {device} = Object(tf.backend());"
        yield "device?.pushErrorScope('validation');"
    yield "const results = await run();"
    for index, window in enumerate(finding.smallest.expected.outputs[: call.outputs]):
        output = f"results[{index}]"
        yield f"expect({output}.dtype).toBe('{window.values.dtype}');"
        yield f"expect({output}.shape).toEqual({window.shape});"
        yield from _value_checks(output, f"values{index}", window)
    if on_webgpu:
        yield "expect((await device?.popErrorScope())?.message).toBeUndefined();"
    if finding.backend == "tfjs-webgl" and finding.kind == "crashed":
        yield "expect(tf.backend().getGPGPUContext().gl.getError()).toBe(0);"


def _value_checks(output: str, variable: str, window: Window) -> Iterator[str]:
    values = _flat(window.values)
    parts = 2 if window.values.dtype == "complex64" else 1
    start = window.start * parts
    whole = values.size == math.prod(window.shape) * parts
    part = "" if whole else f".slice({start}, {start + values.size})"
    if values.dtype.kind == "O":
        yield from _string_checks(f"(await {output}.bytes()){part}", values, window.clipped)
        return
    yield f"const {variable} = Array.from((await {output}.data()){part});"
    low, high = (_flat(bound or window.values) for bound in (window.low, window.high))
    ranged = low < high if values.dtype.kind == "f" else np.zeros(values.size, bool)
    if not ranged.any():
        yield f"expect({variable}).toEqual([{', '.join(map(_exact, values))}]);"
        return
    for index, value in enumerate(values):
        subject = f"expect({variable}[{index}])"
        if not ranged[index]:
            yield f"{subject}.toEqual({_exact(value)});"
        elif np.isnan(value):
            yield f"// TensorFlow gives NaN, and {variable}[{index}] may also be a number."
        else:
            yield f"// TensorFlow gives {value!s}."
            yield f"{subject}.toBeGreaterThanOrEqual({_exact(low[index])});"
            yield f"{subject}.toBeLessThanOrEqual({_exact(high[index])});"


def _string_checks(source: str, strings: Array, clipped: bool) -> Iterator[str]:
    """Compares text with one character for each byte."""
    end = f", {max(map(len, strings))}" if clipped else ""
    text = f"(bytes) => String.fromCharCode(...bytes.slice(0{end}))"
    yield f"expect(Array.from({source}, {text}))"
    yield f"    .toEqual([{', '.join(map(_plain, strings))}]);"


def _flat(tensor: Tensor) -> Array:
    """The numbers of `data()`, which has two for a complex element, and 0 or 1 for a bool."""
    values = decode_tensor(tensor).ravel()
    if values.dtype.kind == "c":
        return values.view(values.real.dtype)
    return values.astype(np.uint8) if values.dtype.kind == "b" else values


def _argument(case: Case, name: str) -> str:
    if name in case.attrs:
        return _plain(case[name])
    if isinstance(case[name], list):
        return f"[{', '.join(_tensor(member, case.layout) for member in case[name])}]"
    return _tensor(case[name], case.layout)


def _plain(value: Any) -> str:
    """An attribute, as `attributeOf` in the prelude gives it."""
    if isinstance(value, list):
        return f"[{', '.join(map(_plain, value))}]"
    if isinstance(value, bytes):
        return _string(value.decode("latin-1"))
    if isinstance(value, np.dtype):
        return _string(dtype_name(value))
    return _exact(value)


def _tensor(tensor: Array, layout: Layout = "contiguous") -> str:
    shape = list(tensor.shape)
    if layout == "reshaped":
        first = tensor.reshape((tensor.size, 1) if tensor.ndim == 1 else tensor.size)
        return f"tf.reshape({_tensor(first)}, {shape})"
    if tensor.dtype.kind == "c":
        return f"tf.complex({_tensor(tensor.real)}, {_tensor(tensor.imag)})"
    dtype = dtype_name(tensor.dtype).replace("int64", "int32")
    return f"tf.tensor({_elements(tensor.ravel())}, {shape}, '{dtype}')"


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
    if isinstance(value, float | np.floating):
        return _spelled(repr(float(value)))
    return str(value).lower() if isinstance(value, int | np.generic) else _string(str(value))


def _spelled(number: str) -> str:
    return number.replace("inf", "Infinity").replace("nan", "NaN").removesuffix(".0")


def _string(text: str) -> str:
    """Plain ASCII, and unable to close a script element either."""
    return json.dumps(text).replace("<", "\\u003c").replace("\x7f", "\\u007f")


def _comments(lines: list[str]) -> str:
    return "".join(f"// {_string(clip(line, _MOST_CHARACTERS))[1:-1]}\n" for line in lines)
