"""A few ops of the catalog on each real runtime. No case was written for the faults named here."""

import re
import subprocess
import sys

import numpy as np
import pytest

from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import find_backend
from kernelparity.core.cases import Case
from kernelparity.ports.forking import CAN_FORK
from kernelparity.ports.tfjs.calls import CONVERTER, FUNCTION, KERNEL
from tests.ports.checking import ROOT, check, jasmine_failures, kernelparity

ZERO = np.array(0, np.int32)
EMPTY_AXIS = "axes: an empty axis"
# An op that is right, and for each wrong one the kind of its fault and a region that it shows in.
SLICES = {
    "tfjs-cpu": (
        "Neg",
        {
            **dict.fromkeys(["Max", "Min", "Mean"], ("value", EMPTY_AXIS)),
            "Pow": ("value", "values: NaN in y"),
            "Conv2D": ("rejected", "window: several groups"),
            "Einsum": ("rejected", "equation: an upper-case label"),
        },
    ),
    "tfjs-wasm": (
        "LogicalNot",
        {
            **dict.fromkeys(["Sum", "Max"], ("value", EMPTY_AXIS)),
            "GatherV2": ("value", "attributes: batch_dims (above|below) 0"),
        },
    ),
    "tfjs-webgl": ("LogicalNot", {"FloorDiv": ("dtype", "dtype: float32 x")}),
    "tfjs-webgpu": ("LogicalNot", {"FloorDiv": ("dtype", "dtype: float32 x")}),
    "xla": ("LogicalNot", {"EluGrad": ("value", "values: NaN in outputs")}),
    "litert": ("LogicalNot", {"Max": ("accepted", "invalid: an axis named twice")}),
    "onnxruntime": ("LogicalNot", {"Erf": ("rejected", "dtype: float64 x")}),
}
NEEDS = {"tfjs-webgl": ("node", "browser"), "tfjs-webgpu": ("node", "browser")}
NEEDS |= dict.fromkeys(["tfjs-cpu", "tfjs-wasm"], ("node",))


@pytest.mark.parametrize(
    "backend",
    [pytest.param(name, marks=pytest.mark.needs(*NEEDS.get(name, ()))) for name in SLICES],
)
def test_a_slice_finds_the_faults_and_their_reproducers_show_them(backend, tmp_path):
    right, faults = SLICES[backend]
    cases = 110 if backend in ("tfjs-cpu", "tfjs-wasm") else 20
    checked = check(backend, tmp_path, *(f"--op={op}" for op in (right, *faults)), cases=cases)
    assert {finding.op for finding in checked.report.findings} == faults.keys()
    assert checked.compared[right] >= 20
    shown = []
    for op, (kind, region) in faults.items():
        own = [f for f in checked.report.findings if (f.op, f.kind) == (op, kind)]
        matching = [f for f in own if any(re.fullmatch(region, name) for name in f.regions)]
        assert matching, op
        shown.append(checked.folder / "findings" / matching[0].id)

    if backend.startswith("tfjs-"):
        specs = [path.with_suffix(".spec.js") for path in shown]
        assert all(jasmine_failures(backend.removeprefix("tfjs-"), specs))
    else:
        script = [sys.executable, shown[0].with_suffix(".py")]
        done = subprocess.run(script, capture_output=True, text=True)
        assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "The fault is still there.")


@pytest.mark.needs("node")
def test_each_finding_names_its_route(tmp_path):
    routes = {"FloorDiv": CONVERTER, "BitwiseAnd": FUNCTION, "AvgPoolGrad": KERNEL}
    checked = check("tfjs-cpu", tmp_path, *(f"--op={op}" for op in routes), cases=20)
    assert {finding.op: finding.route for finding in checked.report.findings} == routes


@pytest.mark.needs("node")
def test_without_the_converter_its_ops_are_named_with_the_command(tmp_path):
    packages = tmp_path / "node_modules/@tensorflow"
    packages.mkdir(parents=True)
    for name in "tfjs-core", "tfjs-backend-cpu":
        (packages / name).symlink_to(ROOT / "node_modules/@tensorflow" / name)
    quick = "check", "tfjs-cpu", "--tier=quick", "--cases=20", "--oracle=reference"
    assert kernelparity(*quick, "--op=Bincount", cwd=tmp_path).returncode == 0
    done = kernelparity(*quick, "--op=Bincount", "--op=Neg", cwd=tmp_path)
    assert done.returncode == 2
    assert "npm install @tensorflow/tfjs-converter" in " ".join(done.stdout.split())


def test_a_failed_conversion_a_model_that_does_not_load_and_a_refused_call_differ():
    bounds = {"starts": np.int32([0]), "limits": np.int32([1]), "deltas": np.int32([0])}
    erf = "Erf", Case({"x": np.float64([1])})
    zero_step = "RaggedRange", Case(bounds, {"Tsplits": np.dtype(np.int64)})
    outcomes = []
    for name, calls in ("litert", [erf]), ("onnxruntime", [erf, zero_step]):
        with Backend(find_backend(name, [op for op, _ in calls]), 60, memory_gib=4) as runtime:
            outcomes += [runtime.call(op, case, 1) for op, case in calls]
    assert [(outcome.status, outcome.at_load) for outcome in outcomes] == [
        ("unsupported", False),
        ("rejected", True),
        ("rejected", False),
    ]


def test_litert_says_the_same_each_time_that_it_refuses_a_call():
    case = Case({"x": np.int32([1]), "y": np.int32([0])})
    with Backend(find_backend("litert", ["FloorDiv"]), 60, memory_gib=4) as runtime:
        (message,) = {runtime.call("FloorDiv", case, 1).message for _ in range(3)}
    assert message.count("Division by 0") == 1


def test_litert_is_given_a_string_of_rank_0_as_its_bytes():
    with Backend(find_backend("litert", ["Fill"]), 60, memory_gib=4) as runtime:
        for string in b"", b"a", b"\xff\0":
            case = Case({"dims": np.int32([2]), "value": np.array(string, object)})
            assert runtime.call("Fill", case, 2).outputs[0].tolist() == [string] * 2


@pytest.mark.skipif(not CAN_FORK, reason="only a fork's parent can tell where it died")
def test_tensorflow_s_abort_is_not_the_runtime_s_and_an_error_status_is_a_refusal():
    def splitting(dtype):
        inputs = {"value": np.float32([7]), "size_splits": np.ones(1, dtype), "axis": ZERO}
        return Case(inputs, {"num_split": 1})

    empty = Case({"input": np.float32([]), "dimension": ZERO}, {"output_type": ZERO.dtype})
    with Backend(find_backend("onnxruntime", ["SplitV", "ArgMax"]), 60, memory_gib=4) as runtime:
        outcomes = [runtime.call("SplitV", splitting(dtype), 1) for dtype in ("i1", "i1", "i4")]
        outcomes.append(runtime.call("ArgMax", empty, 1))
    assert [outcome.status for outcome in outcomes] == [*["unsupported"] * 2, "ok", "rejected"]


def test_onnxruntime_does_not_offer_an_op_that_needs_complex_tensors():
    ops = ["Abs", "ComplexAbs", "FFT", "RFFT"]
    with Backend(find_backend("onnxruntime", ops), 60, memory_gib=4) as runtime:
        assert list(runtime.greeting.ops) == ["Abs"]
