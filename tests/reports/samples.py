"""Reports built by hand, small enough to reason about."""

import numpy as np
from msgspec.structs import replace

from kernelparity.core.cases import Case, string_array
from kernelparity.core.encoding import DtypeAttr, encode_case, encode_tensor
from kernelparity.core.notation import format_call, format_tensor
from kernelparity.reports import model

HOSTILE = (
    "</script><img src=x onerror=alert(1)><!-- ]]> &amp; [bold red]x[/] [a](http://localhost/) "
    "``` `a|b` \\| **b** \x1b[2J\x07\x00\r\u202e\x9b\uffff\udc80 \"'\n# forged\n{{ 7*7 }}"
)
RAW = "\x1b\x07\x00\r\u202e\x9b\uffff\udc80"


def window(name, tensor, **fields):
    shown = {"shape": list(tensor.shape), "start": 0, **fields}
    return model.Window(name=name, values=encode_tensor(tensor.ravel()), **shown)


def answer(tensor, **fields):
    outputs = [window("output", tensor, **fields)]
    return model.Answer(status="ok", text=format_tensor(tensor), outputs=outputs)


def rejection(message):
    return model.Answer(status="rejected", text=f"rejected: {message}", message=message)


def finding(id, op, case, expected, actual, **fields):
    example = model.Example(
        call=format_call(op, case),
        inputs=[window(name, tensor) for name, tensor in case.tensors()],
        layout=case.layout,
        elements=case.elements,
        expected=expected,
        actual=actual,
        difference="the answers differ",
    )
    defaults = {
        "backend": "port.py",
        "status": "new",
        "kind": "value",
        "output": "output",
        "title": "gives a wrong value",
        "case": encode_case(op, case),
        "case_file": f"findings/{id}.json",
    }
    return model.Finding(id=id, op=op, smallest=example, **defaults | fields)


def negative_bin(id="negative-bin", **fields):
    case = Case({"arr": np.int32([0, -1]), "size": np.array(2, np.int32), "weights": np.int32([])})
    defaults = {
        "kind": "accepted",
        "title": "accepts a negative bin that TensorFlow rejects",
        "conditions": [["invalid: a negative bin"]],
        "regions": ["invalid: a negative bin", "rank: 1"],
        "occurrences": 12,
        "matching": 14,
    }
    expected = rejection("Input arr must be non-negative!")
    return finding(id, "Bincount", case, expected, answer(np.int32([1, 0])), **defaults | fields)


def inexact_abs(id="inexact-abs", count=2, **fields):
    """Every odd element is 7 ULP too high."""
    exact = np.full(count, 5, np.float32)

    def moved(ulp):
        return (exact.view(np.int32) + np.int32(ulp)).view(np.float32)

    wrong = list(range(1, count, 2))
    bounds = {"low": encode_tensor(moved(-4)), "high": encode_tensor(moved(4))}
    defaults = {
        "conditions": [["dtype: complex64"]],
        "regions": ["dtype: complex64"],
        "tensorflow_attrs": {"Tout": DtypeAttr("float32")},
    }
    return finding(
        id,
        "ComplexAbs",
        Case({"x": np.full(count, 3 + 4j, np.complex64)}),
        answer(exact, wrong=wrong, **bounds),
        answer(moved(np.arange(count) % 2 * 7), wrong=wrong),
        **defaults | fields,
    )


def result(backend="port.py", op="Bincount", **fields):
    return model.Result(backend=backend, op=op, **{"compared": 100} | fields)


def report(findings=(), results=None, *, run=None, **fields):
    if results is None:
        pairs = dict.fromkeys((f.backend, f.op) for f in findings) or [("port.py", "Bincount")]
        results = [result(*pair) for pair in pairs]
    settings = {
        "kernelparity": "0.1.0",
        "platform": {"python": "3.11.2"},
        "started": "2026-01-02T03:04:05+00:00",
        "seconds": 12.5,
        "seed": 41,
        "profile": "portable",
        "tier": "standard",
        "cases": 100,
        "time": None,
        "shards": [0],
        "shard_count": 1,
        "oracle": model.Identity("tensorflow", {"tensorflow": "2.22.0"}),
    }
    defaults = {
        "format": model.FORMAT,
        "partial": False,
        "backends": {r.backend: model.Identity(r.backend, {"driver": "9.8.7"}) for r in results},
    }
    return model.Report(
        run=model.Run(**settings | (run or {})),
        results=results,
        findings=list(findings),
        **defaults | fields,
    )


def pictured_result(backend="port.py"):
    rungs = {f"elements: more than {2**power:,} elements": 9 * (power < 3) for power in range(6)}
    cells = [model.ErrorCell(0, 0, 50, 0, 0), model.ErrorCell(64, -64, 30, 5, 3)]
    return result(
        backend,
        "ComplexAbs",
        tolerated=17,
        unsupported=23,
        unjudged=2,
        abandoned=5,
        allowances={"abs-ulp": 17},
        quirks={"signalling-nan": 3},
        left_out=["complex128"],
        coverage={"dtype: complex64": 100, "dtype: complex128": 0, **rungs},
        ulp={
            "float32": model.UlpHistogram(
                [900, 70, 0, 0, 0, 3] + [0] * 4, [0] * 5 + [3] + [0] * 4, 4
            )
        },
        error_maps={"float32": model.ErrorMap("real part", "imaginary part", -128, 64, 64, cells)},
    )


def varied_report():
    """Every state of the matrix, and every section of the page."""
    findings = [
        negative_bin(),
        inexact_abs(worst=inexact_abs(count=6).smallest),
        negative_bin("shared-bin", backend="tfjs-cpu"),
        inexact_abs("known-abs", backend="tfjs-cpu", status="known", reason="fast square root"),
    ]
    results = [
        result(mismatched=12),
        pictured_result(),
        result(op="RaggedRange", compared=0, implemented=False),
        result(op="DenseBincount"),
        result("tfjs-cpu"),
        result("tfjs-cpu", "ComplexAbs"),
        result("tfjs-cpu", "RaggedRange", compared=0, unsupported=100),
        result("tfjs-cpu", "DenseBincount"),
    ]
    stale = [model.Stale("old-fault", "tfjs-cpu", "DenseBincount", "drops a row", "it passes")]
    glossary = {"abs-ulp": "A few ULP of rounding.", "signalling-nan": "It varies by platform."}
    return report(findings, results, stale=stale, glossary=glossary)


def hostile_report():
    """HOSTILE in every field that holds text."""
    text = HOSTILE
    strings = string_array([b"</script>\xff\x00\x1b[2J`|"])
    said = model.Answer(status="crashed", text=text, message=text, stderr=text)
    found = finding(
        "hostile",
        text,
        Case({text: strings}),
        answer(strings, wrong=[0]),
        said,
        backend=text,
        title=text,
        output=text,
        earlier=[text],
        conditions=[[text]],
        reason=text,
    )
    example = replace(found.smallest, call=text, difference=text)
    found = replace(found, smallest=example, worst=example)
    pictured = pictured_result(text)
    counts = replace(
        pictured,
        op=text,
        allowances={text: 1},
        quirks={text: 1},
        left_out=[text],
        unchecked=text,
        coverage={f"{text}: {text}": 0},
        ulp={text: pictured.ulp["float32"]},
        error_maps={text: replace(pictured.error_maps["float32"], x_label=text, y_label=text)},
    )
    who = model.Identity(text, {text: text})
    return report(
        [found, replace(found, id="hostile-known", status="known")],
        [counts],
        run={"oracle": who, "platform": {text: text}, "op_files": [text], "started": text},
        backends={text: who},
        stale=[model.Stale(text, text, text, text, text)],
        errors=[text],
        glossary={text: text},
    )
