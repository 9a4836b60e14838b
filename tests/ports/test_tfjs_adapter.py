"""The TensorFlow.js adapter, one call at a time."""

import json
import os
import shutil
import subprocess
import time
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import psutil
import pytest

from kernelparity import reference
from kernelparity.backends.backend import Backend
from kernelparity.backends.catalog import find_backend
from kernelparity.core.cases import Case, string_array
from kernelparity.core.errors import CannotRun
from kernelparity.ports import tfjs
from tests.ports.checking import ROOT

pytestmark = pytest.mark.needs("node", "browser")
INT32 = np.dtype(np.int32)


@pytest.fixture(autouse=True)
def _beside_node_modules(monkeypatch):
    monkeypatch.chdir(ROOT)


def started(name):
    return Backend(find_backend(f"tfjs-{name}", []), timeout=60, memory_gib=4)


def counting(values, size=2, weights=()):
    return Case(
        {"arr": np.int32(values), "size": np.array(size, INT32), "weights": np.float32(weights)}
    )


def hashing(strings, num_buckets):
    return Case({"input": string_array(strings)}, {"num_buckets": num_buckets})


def patched_tfjs(folder, patch):
    """A project of the user's whose cpu backend is the real one with `patch` applied."""
    packages = folder / "node_modules" / "@tensorflow"
    real = ROOT / "node_modules" / "@tensorflow"
    backend = packages / "tfjs-backend-cpu"
    backend.mkdir(parents=True)
    (packages / "tfjs-core").symlink_to(real / "tfjs-core")
    (backend / "package.json").write_text('{"version": "0.0.1-mine"}')
    (backend / "index.js").write_text(
        f"require({json.dumps(str(real / 'tfjs-backend-cpu'))});\n"
        f"const tf = require('@tensorflow/tfjs-core');\n{patch}"
    )
    return folder


@pytest.mark.parametrize("name", ["cpu", "webgl"])
def test_bytes_and_bits_survive_both_ways(name):
    strings = [b"", b"a\0", b"\xff\xfe", bytes(range(256))]
    bounds = {"starts": np.float32([-0.0]), "limits": np.float32([2]), "deltas": np.float32([1])}
    with started(name) as port:
        hashed = port.call("StringToHashBucketFast", hashing(strings, 1000), 4)
        ranged = port.call("RaggedRange", Case(bounds, {"Tsplits": INT32}), 4)
    expected = reference.string_to_hash_bucket_fast(string_array(strings), 1000)
    assert hashed.outputs[0].tolist() == expected.tolist()
    assert ranged.outputs[1].tobytes() == np.float32([-0.0, 1]).tobytes()


def test_long_messages_reach_the_page_and_come_back():
    with started("webgl") as port:
        for size in 2**21, 3, 2**19, 2**19 + 1:
            outcome = port.call("Bincount", counting(np.arange(size), size, np.arange(size)), size)
            assert np.array_equal(outcome.outputs[0], np.arange(size))


def test_many_long_replies_in_a_row_all_arrive():
    case = counting(np.arange(1), 200_000, np.arange(1))
    with started("webgl") as port:
        assert {port.call("Bincount", case, 200_000).status for _ in range(25)} == {"ok"}


def test_webgl_does_not_reuse_one_shapes_shader_for_another():
    with started("webgl") as port:
        for shape in (1, 2, 32, 1), (2, 2, 2, 3, 2, 1):
            x = np.arange(np.prod(shape), dtype=np.complex64).reshape(shape)
            assert np.array_equal(port.call("ComplexAbs", Case({"x": x}), 100).outputs[0], x.real)


def test_only_a_plain_error_is_a_rejection():
    overflowing = {"starts": np.int32([0, 0]), "limits": np.int32([2**31 - 1, 1])}
    overflowing["deltas"] = np.int32([1, 1])
    with started("cpu") as port:
        refused = port.call("Bincount", counting([-1]), 0)
        broken = port.call("RaggedRange", Case(overflowing, {"Tsplits": INT32}), 0)
    assert refused.status == "rejected"
    assert (broken.status, broken.message[:10]) == ("crashed", "RangeError")


def test_what_javascript_cannot_express_is_unsupported():
    with started("cpu") as port:
        assert port.call("Bincount", counting([0], size=[2]), 0).status == "unsupported"
        inexact = port.call("StringToHashBucketFast", hashing([b"a"], 2**53 + 1), 1)
        assert inexact.status == "unsupported"


def test_a_validation_error_is_a_crash_even_when_the_values_look_right():
    # The binding of an empty input is invalid, and an untouched buffer reads as the right zeros.
    with started("webgpu") as port:
        outcome = port.call("Bincount", counting([]), 2)
        assert (outcome.status, outcome.message[:18]) == ("crashed", "GPUValidationError")
        assert port.call("Bincount", counting([1]), 2).outputs[0].tolist() == [0, 1]


def test_the_users_own_build_is_tested_and_a_changed_input_is_noticed(tmp_path, monkeypatch):
    patch = """
        const kernel = tf.getKernel('Bincount', 'cpu'), count = kernel.kernelFunc;
        kernel.kernelFunc = (args) => { args.inputs.x.dataSync().sort(); return count(args); };
        console.log('a banner');
    """
    monkeypatch.chdir(patched_tfjs(tmp_path, patch))
    with started("cpu") as port:
        assert port.greeting.versions["@tensorflow/tfjs-backend-cpu"] == "0.0.1-mine"
        assert port.call("Bincount", counting([0, 1]), 2).mutated == ()
        assert port.call("Bincount", counting([1, 0]), 2).mutated == ("arr",)


def test_a_reshaped_complex_tensor_was_built_in_another_shape(tmp_path, monkeypatch):
    patch = """
        let built;
        const complex = tf.getKernel('Complex', 'cpu'), build = complex.kernelFunc;
        complex.kernelFunc = (args) => { built = args.inputs.real.shape; return build(args); };
        const abs = tf.getKernel('ComplexAbs', 'cpu'), measure = abs.kernelFunc;
        abs.kernelFunc = (args) => tf.reshape(measure(args), built);
    """
    monkeypatch.chdir(patched_tfjs(tmp_path, patch))
    with started("cpu") as port:
        for shape in (), (3,), (2, 3):
            inputs = {"x": np.ones(shape, np.complex64)}
            assert port.call("ComplexAbs", Case(inputs), 6).outputs[0].shape == shape
            reshaped = port.call("ComplexAbs", Case(inputs, layout="reshaped"), 6)
            assert reshaped.outputs[0].shape != shape


def test_a_backend_that_fails_to_start_is_not_replaced_by_another(tmp_path, monkeypatch):
    patch = """
        const working = tf.findBackendFactory('cpu');
        tf.removeBackend('cpu');
        tf.registerBackend('spare', working);
        tf.registerBackend('cpu', () => { throw new Error('broken'); });
    """
    monkeypatch.chdir(patched_tfjs(tmp_path, patch))
    with pytest.raises(CannotRun, match="could not start its cpu backend"), started("cpu") as port:
        port.call("Bincount", counting([0]), 2)


def test_the_scripts_load_inside_a_project_of_es_modules(tmp_path):
    node, script, *arguments = tfjs.command("cpu")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    installed = shutil.copytree(Path(script).parent, tmp_path / "venv" / "tfjs")
    greeting = subprocess.check_output([node, installed / Path(script).name, *arguments], input=b"")
    assert json.loads(greeting)["name"] == "tfjs-cpu"


def test_the_wheel_would_hold_every_script():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = ["*.py", "__pycache__", *settings["package-data"]["*"]]
    for file in Path(tfjs.__file__).parent.iterdir():
        assert any(fnmatch(file.name, pattern) for pattern in patterns), file.name


@pytest.mark.parametrize("end", [lambda node: node.stdin.close(), subprocess.Popen.kill])
def test_chromium_does_not_outlive_node(end):
    pipe = subprocess.PIPE
    with subprocess.Popen(tfjs.command("webgpu"), stdin=pipe, stdout=pipe) as node:
        assert json.loads(node.stdout.readline())["name"] == "tfjs-webgpu"
        browser = psutil.Process(node.pid).children(recursive=True)
        assert browser
        end(node)
    deadline = time.monotonic() + 20
    while alive := list(filter(_is_alive, browser)):
        assert time.monotonic() < deadline, alive
        time.sleep(0.05)


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_browser_that_dies_at_once_gives_its_last_words(tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n")
    browser.chmod(0o755)
    monkeypatch.setenv("CHROME_BIN", str(browser))
    with pytest.raises(CannotRun, match=r"127.*libnss3"), started("webgl") as port:
        port.call("Bincount", counting([0]), 2)


def test_missing_names_each_absent_part_and_how_to_install_it(tmp_path, monkeypatch):
    assert [tfjs.missing(name) for name in ("cpu", "wasm", "webgl", "webgpu")] == [None] * 4

    monkeypatch.chdir(tmp_path)
    command = "npm install @tensorflow/tfjs-core @tensorflow/tfjs-backend-webgl"
    assert tfjs.missing("webgl").endswith(f"{command} @tensorflow/tfjs-converter")

    monkeypatch.setenv("CHROME_BIN", str(tmp_path / "nowhere"))
    assert "CHROME_BIN" in tfjs.missing("webgl")

    monkeypatch.setenv("PATH", os.devnull)
    assert "install nodejs" in tfjs.missing("cpu")
    with pytest.raises(CannotRun, match="needs Node"):
        tfjs.command("cpu")


def test_a_browser_that_cannot_read_the_page_says_so(tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    real = tfjs.chromium("webgl")
    browser.write_text(f'#!/bin/bash\nexec "{real}" "${{@:1:$#-1}}" file://{tmp_path}/absent\n')
    browser.chmod(0o755)
    monkeypatch.setenv("CHROME_BIN", str(browser))
    with pytest.raises(CannotRun, match="could not load"), started("webgl") as port:
        port.call("Bincount", counting([0]), 2)


def test_a_write_past_the_end_of_a_wasm_tensor_shows_in_the_call_that_makes_it():
    # The kernel of Select moves four bytes for each element, whatever the dtype.
    def selecting(dtype):
        return Case({"condition": np.ones(1, bool), "x": np.ones(1, dtype), "y": np.ones(1, dtype)})

    with started("wasm") as port:
        assert port.call("Select", selecting(np.float32), 1).mutated == ()
        overflowed = port.call("Select", selecting(bool), 1)
    assert overflowed.mutated == ("memory past the end of a tensor",)


def test_a_gpu_error_does_not_fall_to_the_next_call():
    def summing(values, axes):
        return Case({"input": values, "axis": np.int32(axes)}, {"keep_dims": False})

    # The first call makes an invalid pipeline, and throws before its commands are sent.
    with started("webgpu") as port:
        assert port.call("Sum", summing(np.zeros((1, 0, 1), INT32), [1]), 1).status == "crashed"
        assert port.call("Sum", summing(np.float32([0]), [0, 0]), 1).status == "crashed"
        assert port.call("Sum", summing(np.float32([1, 2]), [0]), 1).status == "ok"
