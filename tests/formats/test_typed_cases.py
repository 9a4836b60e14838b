import gzip
import json

import numpy as np
import pytest

from kernelparity.core.cases import Case, string_array
from kernelparity.core.errors import CannotRun
from kernelparity.formats import case_files
from kernelparity.formats.case_files import StoredCase, case_file_bytes, read_case
from kernelparity.ops.record import Call
from kernelparity.ops.registry import find_op

BINS = """{
  "op": "Bincount",
  "arr": [0, 1, 1, 2],
  "size": 3,
  "weights": [0.1, NaN, -Infinity, -0.0]
}
"""
WEIGHTS = np.float32([0.1, np.nan, -np.inf, -0.0])
CLEAN = Case({"arr": np.int32([0, 1, 1, 2]), "size": np.array(3, np.int32), "weights": WEIGHTS})


@pytest.fixture
def read(tmp_path):
    def read(content, name="case.json"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_case(tmp_path / name)

    return read


SAME_CASE = {
    "clean": BINS,
    "byte-order mark": BINS.encode("utf-8-sig"),
    "utf-16": BINS.encode("utf-16"),
    "crlf": BINS.replace("\n", "\r\n"),
    "lower case": BINS.replace("NaN", "nan").replace("Infinity", "inf"),
    "upper case": BINS.replace("NaN", "NAN").replace("Infinity", "INFINITY"),
    "quoted words": BINS.replace("NaN", '"nan"').replace("-Infinity", '"-Inf"'),
    "bare negative zero": BINS.replace("-0.0", "-0"),
    "whole floats": BINS.replace("3,", "3.0,"),
    "the function's name": BINS.replace("Bincount", "bincount"),
    "no op": BINS.replace('"op": "Bincount",', ""),
    "a common dtype": BINS.replace('"size"', '"dtype": "float32", "size"'),
    "grouped": BINS.replace('"arr"', '"inputs": {"arr"') + "}",
    "wrapped": f'{{"format": 1, "case": {BINS}}}',
}


@pytest.mark.parametrize("form", SAME_CASE)
def test_a_case_reads_alike_however_it_is_saved(read, form):
    stored = read(SAME_CASE[form])
    assert (stored.op.name, stored.case.key) == ("Bincount", CLEAN.key)


def test_strings_are_any_bytes_and_their_words_stay_words(read):
    case = read('{"input": ["nan", "a \\"inf\\"", "é", {"hex": "ff00"}], "num_buckets": 5}').case
    assert case["input"].tolist() == [b"nan", b'a "inf"', "é".encode(), b"\xff\0"]


def test_a_large_integer_keeps_every_digit(read):
    assert (
        read('{"input": "", "num_buckets": 9223372036854775807}').case["num_buckets"] == 2**63 - 1
    )


@pytest.mark.parametrize(
    ("limits", "dtype"),
    [("5", "int32"), ("5000000000", "int64"), ("0.3", "float32"),
     ('{"dtype": "float64", "values": 0.3}', "float64")],
)  # fmt: skip
def test_bare_values_take_the_dtype_of_the_inputs_tied_to_them(read, limits, dtype):
    case = read(f'{{"starts": [0], "limits": {limits}, "deltas": 1}}').case
    assert {str(tensor.dtype) for _, tensor in case.tensors()} == {dtype}


def test_flat_values_fill_a_stated_shape(read):
    x = read('{"x": {"dtype": "complex128", "shape": [2, 1], "values": ["3 + 4i", "-infj"]}}')
    assert x.case["x"].tolist() == [[3 + 4j], [complex(0, -np.inf)]]


def bins(**changes):
    return json.dumps({"op": "Bincount", "arr": [1], "size": 2, "weights": []} | changes)


REFUSED = [
    ("", "it is not JSON, at line 1"),
    (BINS.replace("3,", "3"), "it is not JSON, at line 5"),
    (b'{"op": "caf\xe9"}', "this is not UTF-8"),
    ("[1]", "it must hold one case"),
    ('{"x": ["1j"], "x": []}', "'x' is given twice"),
    ('{"y": 1}', "its arguments ['y'] do not tell the op"),
    ('{"x": [3, 4]}', "x: 3 is no complex number"),
    ('{"x": ["1e999j"]}', "x: '1e999j' is out of the range"),
    ('{"input": [5], "num_buckets": 1}', "input: 5 is no string"),
    ('{"input": ["\\ud800"], "num_buckets": 1}', "input: 'utf-8' codec can't encode"),
    ('{"input": [], "num_buckets": 9223372036854775808}', "num_buckets: it must be an integer"),
    ('{"input": [], "num_buckets": true}', "num_buckets: it must be an integer"),
    ('{"starts": 0, "limits": 1, "deltas": 1, "Tsplits": "long"}', "Tsplits: 'long' is no dtype"),
    ('{"case": {"x": []}, "earlier": 5}', "Expected `array`, got `int` - at `$.earlier`"),
    ('{"case": {"x": []}, "earlyer": []}', "Object contains unknown field `earlyer`"),
    ('{"op": "Bincount", "arr": []}', "Bincount needs size and weights too"),
    (bins(op="Bincout"), "op: Unknown op 'Bincout'"),
    (bins(format=2), "format 2 is newer than 1. Upgrade"),
    (bins(weight=[]), "Bincount has no argument 'weight'"),
    (bins(layout="odd"), "layout: Invalid enum value"),
    (bins(arr=[1.5]), "arr: 1.5 is no int32 value"),
    (bins(arr=[2**31]), "arr: 2147483648 is no int32 value"),
    (bins(arr=[True]), "arr: True is no int32 value"),
    (bins(arr=[None]), "arr: null is no int32 value"),
    (bins(arr=["1"]), "arr: '1' is no int32 value. Numbers go without quotes"),
    (bins(arr=[[1], [1, 2]]), "arr: its lists at depth 2 differ in length"),
    (bins(arr={"dtype": "int64", "values": [1]}), "arr: it is int64, but must be int32"),
    (bins(arr={"shape": [2], "values": [1]}), "arr: values of shape [1] do not fill"),
    (bins(arr={"shape": [-1], "values": [1]}), "arr: shape: Expected `int` >= 0"),
    (bins(arr={"dtype": "int32", "shape": [1], "data": ""}), "arr: a int32 tensor of shape [1]"),
    (bins(weights=[0.123456789012]), "weights: 0.123456789012 would become 0.12345679"),
    (bins(weights=[0.5, 2**24 + 1]), "weights: 16777217 would become"),
    (bins(weights=[1e39]), "weights: 1e+39 is out of the range of float32"),
    (bins(weights=[0.5, 2**1024 - 1]), "is out of the range of float32"),
    (bins(weights=[7]).replace("7", "1e-999"), "1e-999 is out of the range of any float"),
    (bins(arr=7).replace("7", "[" * 33 + "]" * 33), "arr: it is nested past the limit of 32"),
    ("[" * 10**6, "it is nested past the limit of 32"),
    ('"' + '\\"' * 10**6, "it is not JSON"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_bad_case_is_refused_with_its_field_and_cause(read, content, cause):
    with pytest.raises(CannotRun, match=r"case\.json: ") as refusal:
        read(content)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("name", ["case.json", "case.json.gz"])
def test_a_written_case_comes_back_bit_for_bit(read, name):
    odd_nan = np.uint32([0xFFC12345, 1]).view(np.complex64)
    case, before = Case({"x": odd_nan}, layout="reversed"), Case({"x": np.zeros((0, 2), complex)})
    op = find_op("ComplexAbs")
    stored = StoredCase(op, case, (Call(op, before),), "wgpu")
    back = read(case_file_bytes(stored, compressed=name.endswith(".gz")), name)
    assert (back.case.key, back.earlier[0].case.key, back.backend) == (case.key, before.key, "wgpu")


def test_only_the_encoded_form_may_be_large(read):
    case = Case({"input": string_array([b"x" * 2**24])}, {"num_buckets": 3})
    stored = StoredCase(find_op("StringToHashBucketFast"), case)
    assert read(case_file_bytes(stored, compressed=False)).case.key == case.key
    with pytest.raises(CannotRun, match="past the limit of 16 MiB for plain values"):
        read(gzip.compress(BINS.encode() + b" " * 2**24, 1), "case.json.gz")


def test_the_size_limit_is_on_what_a_file_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(case_files, "MAX_ENCODED_MIB", 1)
    assert read(gzip.compress(BINS.ljust(2**20).encode()), "case.json.gz").case.key == CLEAN.key
    with pytest.raises(CannotRun, match="past the limit of 1 MiB"):
        read(gzip.compress(BINS.ljust(2**20 + 1).encode()), "case.json.gz")


@pytest.mark.parametrize("content", [gzip.compress(BINS.encode())[:-12], BINS], ids=["cut", "text"])
def test_a_damaged_archive_is_refused(read, content):
    with pytest.raises(CannotRun, match="cut off or damaged"):
        read(content, "case.json.gz")
