"""WGSL files as ports: docs/shaders.md, examples/shaders, and what `Shader` binds and refuses."""

import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

from kernelparity.backends.catalog import has_tensorflow
from kernelparity.gpu_wgpu import Output, Shader, ShaderError, selection
from kernelparity.gpu_wgpu.user_shader_device import devices
from kernelparity.reports.storage import load
from tests.ports.checking import ROOT, check, kernelparity

EXAMPLES = ROOT / "examples/shaders"
PAGE = (ROOT / "docs/shaders.md").read_text(encoding="utf-8")
WGSL, PORT, COMMAND, MESSAGE = (
    re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]
    for language in ("wgsl", "python", "sh", "text")
)
X = "@group(0) @binding(0) var<storage> x: array<f32>;\n"
Y = "@group(0) @binding(1) var<storage, read_write> y: array<f32>;\n"
ONES = np.ones(3, np.float32)


def main(body, name="main"):
    return (
        f"@compute @workgroup_size(1)\nfn {name}(@builtin(global_invocation_id) id: vec3u) {{\n"
        f"let i = id.x;\n{body}\n}}\n"
    )


COPY = X + Y + main("y[i] = x[i];")


@pytest.fixture(autouse=True)
def on_lavapipe(monkeypatch):
    monkeypatch.setenv("KERNELPARITY_ADAPTER", "lavapipe")
    monkeypatch.setattr(selection, "_chosen", None)  # other tests get their own choice back


@pytest.fixture
def shader(tmp_path):
    def compiled(text, *arguments, encoding="utf-8", **options):
        (tmp_path / "k.wgsl").write_bytes(text.encode(encoding))
        return Shader(tmp_path / "k.wgsl", *arguments, **options)

    return compiled


def save(folder, wgsl=WGSL, port=PORT):
    (folder / "relu.wgsl").write_text(wgsl)
    (folder / "relu_port.py").write_text(port)


@pytest.mark.skipif(not has_tensorflow(), reason="LeakyRelu has no recorded vectors")
def test_the_pages_example_passes_and_the_report_names_its_adapter(tmp_path):
    save(tmp_path)
    done = kernelparity(*shlex.split(COMMAND)[1:], "--tier=quick", "--cases=20", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    report = load(tmp_path / "kernelparity-report")
    assert report.results[0].compared >= 20
    assert report.backends["relu_port.py"].versions["adapter"] == "lavapipe"
    assert "relu.wgsl" in report.backends["relu_port.py"].versions
    assert (EXAMPLES / "leaky_relu.wgsl").read_text().endswith(WGSL)


@pytest.mark.skipif(not has_tensorflow(), reason="LeakyRelu has no recorded vectors")
def test_the_examples_pass_and_offer_no_other_op(tmp_path):
    # One port holds all three, to start TensorFlow once. `Any` is typing's, and also an op's name.
    (tmp_path / "all.py").write_text(
        f"import sys\nsys.path.append({str(EXAMPLES)!r})\n"
        "from leaky_relu import CAPABILITIES as A, leaky_relu\n"
        "from mat_mul import CAPABILITIES as B, mat_mul\n"
        "from reduce_sum import CAPABILITIES as C, Any, sum\n"
        "CAPABILITIES = A | B | C\n"
    )
    chosen = "--op=LeakyRelu", "--op=MatMul", "--op=reduction"
    checked = check(tmp_path / "all.py", tmp_path / "out", *chosen, cases=20)
    assert checked.exit_code == 0
    assert set(checked.compared) == {"LeakyRelu", "MatMul", "Sum"}


def test_the_missing_barrier_is_caught(tmp_path):
    right, wrong = (
        (EXAMPLES / name).read_text().splitlines()[2:]
        for name in ("reduce_sum.wgsl", "missing_barrier.wgsl")
    )
    right.remove("        workgroupBarrier();")
    assert wrong == right
    # Rank 1 shows the race too, and leaves far less to shrink and to explain.
    (tmp_path / "port.py").write_text(
        f"import sys\nsys.path.append({str(EXAMPLES)!r})\n"
        "from missing_barrier import CAPABILITIES, sum\n"
        "CAPABILITIES['Sum']['max_rank'] = 1\n"
    )
    options = "--op=Sum", "--oracle=reference"
    checked = check(tmp_path / "port.py", tmp_path / "out", *options, cases=30)
    assert checked.exit_code == 1
    assert all(f.title.startswith("gives wrong values") for f in checked.report.findings)


def test_a_compile_error_keeps_its_lines_and_exits_2(tmp_path):
    save(tmp_path, WGSL.replace("select(alpha", "select(alfa"))
    options = "relu_port.py", "--op=LeakyRelu", "--oracle=reference"
    done = kernelparity("check", *options, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, MESSAGE)


def test_a_compile_error_fails_under_pytest(tmp_path):
    save(tmp_path, WGSL.replace("select(alpha", "select(alfa"))
    options = "=relu_port.py", "-oracle=reference", "-op=LeakyRelu"
    command = [sys.executable, "-m", "pytest", "-q", *(f"--kernelparity{o}" for o in options)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    for line in MESSAGE.removeprefix("kernelparity: ").splitlines():
        assert line in done.stdout


def test_a_shader_that_is_made_during_a_call_ends_the_run(tmp_path):
    port = "def tanh(x):\n    from kernelparity.gpu_wgpu import Shader\n    Shader('relu.wgsl')\n"
    save(tmp_path, WGSL.replace("select(alpha", "select(alfa"), port)
    done = kernelparity("check", "relu_port.py", "--op=Tanh", "--oracle=reference", cwd=tmp_path)
    assert done.returncode == 2
    assert len(re.findall(r"makes a Shader during a call.*relu\.wgsl:8:", done.stdout)) == 1


def test_a_lost_device_is_a_crash_and_no_rejection(tmp_path):
    (tmp_path / "port.py").write_text(
        f"import sys\nsys.path.append({str(EXAMPLES)!r})\n"
        "from mat_mul import mat_mul\n"
        "from kernelparity.gpu_wgpu.user_shader_device import devices\n"
        "devices[next(iter(devices))].destroy()\n"
    )
    np.savez(tmp_path / "case.npz", a=ONES[None], b=ONES[:, None])
    options = "--op=MatMul", "--oracle=reference", "--no-shrink"
    done = kernelparity("replay", "case.npz", "port.py", *options, cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert re.search(r"crashed: ShaderError: mat_mul\.wgsl: .*(lost|invalid)", done.stdout)


def test_the_call_after_a_lost_device_gets_a_new_one(shader):
    first, second = shader(COPY), shader(COPY)
    for device in devices.values():
        device.destroy()
    with pytest.raises(ShaderError, match=r"k\.wgsl: .*(lost|invalid)"):
        first.run(3, x=ONES, y=Output(3))
    for copy in first, second:
        assert copy.run(3, x=ONES, y=Output(3)).tolist() == [1, 1, 1]


def test_an_unwritten_element_is_neither_zero_nor_nan(shader):
    copy = shader(COPY)
    assert copy.run(2, x=ONES, y=Output(3)).tolist() == [1, 1, -431602080]
    assert copy.run(0, x=ONES, y=Output(())) == -431602080
    assert copy.run(2, x=ONES, y=Output(3, fill=0)).tolist() == [1, 1, 0]


def test_an_array_is_bound_in_row_major_order(shader):
    x = np.arange(12, dtype=np.float32).reshape(3, 4).T[::-1]
    assert np.array_equal(shader(COPY).run(12, x=x, y=Output(x.shape)), x)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "int64", "complex128"])
def test_a_raw_variable_takes_any_dtype(shader, dtype):
    copy, x = shader(COPY.replace("f32", "u32"), raw=["x", "y"]), np.arange(5).astype(dtype)
    y = copy.run(-(-x.nbytes // 4), x=x, y=Output(5, dtype))
    assert (y.dtype, y.tolist()) == (x.dtype, x.tolist())


def test_an_unwritten_bool_does_not_pass_for_true(shader):
    with pytest.raises(ShaderError, match="a bool of y is unwritten"):
        shader(COPY, raw=["y"]).run(0, x=ONES, y=Output(4, bool))


@pytest.mark.parametrize(
    ("type", "dtype", "count"),
    [("f16", "f2", 5), ("f64", "f8", 5), ("i64", "i8", 5), ("vec2f", "c8", 5), ("vec4u", "u4", 2)],
)
def test_a_declared_type_takes_its_dtype(shader, type, dtype, count):
    copy, x = shader("enable f16;\n" + COPY.replace("f32", type)), np.arange(5).astype(dtype)
    assert copy.run(count, x=x, y=Output(5, dtype)).tolist() == x.tolist()


def test_a_struct_is_laid_out_as_the_compiler_reads_it(shader):
    declarations = """
        alias Count = u32;
        const SLOT: u32 = 3u;
        struct Inner { p: i32, q: vec2<f32> }
        struct All {  // a: f32, /* is no comment here
            a: Count, b: vec3f, c: f32, /* d: u32, /* nested */ e: u32, */
            @size(12) d: i32, @align(32) e: Inner, f: array<vec3<u32>, 2>, g: u32,
        }
        @binding(SLOT) @group(2)
        var<uniform> s : All;
    """
    members = "a b.x b.y b.z c d e.p e.q.x e.q.y f[0].x f[1].z g"
    body = "".join(f"y[{i}] = f32(s.{member});" for i, member in enumerate(members.split()))
    s = {"g": True, "a": np.int64(1), "b": (2, 3, 4), "c": 5.5, "d": -6, "e": {"p": 7, "q": [8, 9]}}
    y = shader(declarations + Y + main(body)).run(
        1, y=Output(12), s=s | {"f": [[10, 0, 0], [0, 0, 11]]}
    )
    assert y.tolist() == [1, 2, 3, 4, 5.5, -6, 7, 8, 9, 10, 11, 1]


def test_outputs_come_in_the_keywords_order_and_unused_variables_are_optional(shader):
    z = "override step: u32;\n@group(0) @binding(7) var<storage, read_write> z: atomic<u32>;\n"
    helper = "fn count() { atomicAdd(&z, step); }\n"
    text = X + Y + z + helper + main("y[i] = 2; count();", "both") + main("y[i] = x[i];", "copy")
    both = shader(text, "both", constants={"step": 5})
    for unused in {}, {"x": ONES}:
        z, y = both.run(2, z=Output((), fill=0), y=Output(2), **unused)
        assert (z.dtype, z.tolist(), y.tolist()) == (np.uint32, 10, [2, 2])


def test_empty_arrays_are_bound_unless_their_length_would_be_wrong(shader):
    empty = np.empty((0, 2), np.float32)
    measure = shader(X + Y + main("y[i] = f32(arrayLength(&x));"))
    assert measure.run(1, x=empty, y=Output((0, 2))).shape == (0, 2)
    assert (
        shader(X + Y + main("if i > 0 { y[0] = x[0]; } y[0] = 7;")).run(1, x=empty, y=Output(1))
        == 7
    )
    with pytest.raises(ShaderError, match=r"x is empty.*arrayLength"):
        measure.run(1, x=empty, y=Output(1))


@pytest.mark.parametrize(
    ("workgroups", "changes", "message"),
    [
        (1, {"x": None}, "nothing is bound to x"),
        (1, {"w": ONES}, "declares no buffer w, only: x, y, p"),
        (1, {"y": ONES}, "no binding is an Output"),
        (1, {"x": Output(1)}, "x is an Output: declare it as var<storage, read_write>"),
        (1, {"x": np.ones(1)}, "x is float64, but is declared as array<f32>"),
        (1, {"x": np.array([b""], object)}, "x holds Python objects"),
        (1, {"y": Output(-1)}, "negative dimensions"),
        (1, {"y": Output(2**25 + 1)}, "y has 134,217,732 bytes, and the adapter binds at most"),
        (1, {"p": {"n": 1}}, "p takes a dict of n, v, not n"),
        (1, {"p": {"n": -1, "v": (1, 2)}}, "p.n is uint32, which cannot hold -1"),
        (1, {"p": {"n": 0.5, "v": (1, 2)}}, "p.n is uint32, which cannot hold 0.5"),
        (1, {"p": {"n": 1, "v": 1}}, "p.v is declared as vec2f: 2 numbers, not 1"),
        (1, {"p": np.ones(1, np.uint32)}, "size 4 where the shader expects 16"),
        (65536, {}, "65,536 workgroups along one axis are more than the adapter's 65,535"),
        (1.5, {}, "one to three counts, not 1.5"),
    ],
)
def test_a_wrong_call_names_its_cause(shader, workgroups, changes, message):
    p = "struct P { n: u32, v: vec2f }\n@group(0) @binding(2) var<uniform> p: P;\n"
    bindings = {"x": ONES, "y": Output(1), "p": {"n": 1, "v": (1, 2)}} | changes
    with pytest.raises(ShaderError, match=f"^k.wgsl: .*{re.escape(message)}"):
        shader(X + Y + p + main("y[i] = x[p.n];")).run(
            workgroups, **{name: value for name, value in bindings.items() if value is not None}
        )
    assert not issubclass(ShaderError, ValueError)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (X + Y + main("y[i] = x[i] + i;"), {}, r":6: .*Add can't work.*`y\[i\] = x\[i\] \+ i;`"),
        (X + Y + main("x[i] = 1;"), {}, ":6: .*writing to this location is not permitted"),
        (X + Y + main("let i = 2;"), {}, ":6: redefinition of `i`"),
        (COPY[:-2], {}, r":\d: expected"),
        (COPY.replace("size(1)", "size(4096)"), {}, ": .*workgroup size"),
        (COPY, {"entry_point": "mian"}, ": it has no entry point mian, only: main"),
        (COPY + main("", "other"), {}, ": give entry_point, as one of: main, other"),
        (COPY, {"raw": ["w"]}, ": it declares no buffer w"),
        ("", {}, ": it has no @compute function"),
        (COPY, {"encoding": "utf-16"}, " is not UTF-8"),
        (COPY, {"encoding": "utf-16-le"}, " is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_wrong_file_names_its_cause(shader, text, options, message):
    with pytest.raises(ShaderError, match=rf"k\.wgsl{message}") as raised:
        shader(text, **options)
    assert all(line.startswith("|") for line in str(raised.value).splitlines()[1:])


def test_a_file_from_windows_works(shader):
    copy = shader(("// é\n" + COPY).replace("\n", "\r\n"), encoding="utf-8-sig")
    assert copy.run(1, x=ONES, y=Output(1)) == 1


def test_a_missing_file_or_adapter_is_named(shader, monkeypatch):
    with pytest.raises(ShaderError, match=f"cannot read .*examples{os.sep}absent.wgsl"):
        Shader("absent.wgsl")
    monkeypatch.setenv("KERNELPARITY_ADAPTER", "abacus")
    with pytest.raises(ShaderError, match=r"no WebGPU adapter is named 'abacus' .*lavapipe"):
        shader(COPY)
