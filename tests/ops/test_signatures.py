import msgspec
import pytest

from kernelparity.core.errors import CannotRun
from kernelparity.ops.signatures import is_tensorflow_op, recording, signature
from kernelparity.oracle.registries import read_registries


def test_the_recording_matches_tensorflow():
    tf = pytest.importorskip("tensorflow")
    if tf.__version__ != recording().tensorflow:
        pytest.skip(f"the signatures were recorded from TensorFlow {recording().tensorflow}")
    live = read_registries()
    assert set(live["names"]) == recording().names
    assert live["signatures"] == {name: signature(name) for name in recording().signatures}


def test_only_an_exact_name_is_an_op():
    assert is_tensorflow_op("Conv2D")
    assert is_tensorflow_op("RandomUniform")
    assert not any(map(is_tensorflow_op, ["conv2d", "FusedConv2D", "tf_export", "__name__"]))


def test_arguments_have_the_names_of_raw_ops_and_the_dtypes_of_cpu_kernels():
    assert [argument.name for argument in signature("Sum").inputs] == ["input", "axis"]
    assert signature("Conv2D").dtypes["T"] == ["float32", "int32", "float64", "float16", "bfloat16"]
    padding = next(attr for attr in signature("Conv2D").attrs if attr.name == "padding")
    assert msgspec.to_builtins(padding) == {
        "name": "padding",
        "type": "string",
        "allowed": ["SAME", "VALID", "EXPLICIT"],
    }


@pytest.mark.parametrize(("name", "why"), [("Tanhh", "is it Tanh"), ("RandomUniform", "has state")])
def test_a_missing_signature_is_explained(name, why):
    with pytest.raises(CannotRun, match=why):
        signature(name)
