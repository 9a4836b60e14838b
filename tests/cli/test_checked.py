"""A run that checked too little does not pass, on any front."""

import json
import os
import shlex
import sys

import pytest

from kernelparity.reports.storage import load
from tests.cli.running import CHEAP, QUICK, WITHOUT_TENSORFLOW, kernelparity, python, write_port

HASH, OUT = "StringToHashBucketFast", "kernelparity-report"
PRELUDE = "import numpy as np\nfrom kernelparity import reference\n"
RIGHT_ABS = "complex_abs = reference.complex_abs\n"
STUB = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    if {}:
        raise NotImplementedError
    return bins
"""
TOO_LITTLE = {
    "a misspelt function": (
        "bincuont = reference.bincount",
        "Bincount",
        "it has no function bincount; the nearest name is bincuont",
    ),
    "no dtype for the splits": (
        "ragged_range = reference.ragged_range\n"
        'CAPABILITIES = {"RaggedRange": {"dtypes": ["float32"]}}',
        "RaggedRange",
        "no valid case with elements in it was compared",
    ),
    "a stub that validates": (STUB.format("True"), "Bincount", "it declined"),
    "only empty inputs": (STUB.format("arr.size"), "Bincount", "it declined"),
    "only one bin": (STUB.format("size != 2"), "Bincount", "it declined"),
}


def check(folder, port, *options):
    (folder / "port.py").write_text(PRELUDE + port)
    return kernelparity(folder, "check", "port.py", *QUICK, *WITHOUT_TENSORFLOW, *options)


@pytest.mark.parametrize(("port", "op", "cause"), TOO_LITTLE.values(), ids=TOO_LITTLE)
def test_one_op_of_several_that_checked_too_little_fails_the_run(tmp_path, port, op, cause):
    done = check(tmp_path, RIGHT_ABS + port, f"--op={op}", "--op=ComplexAbs")
    assert done.status == 2
    assert f"port.py {op} was not checked: {cause}" in done.out
    assert "match" not in done.out
    assert "<error" in (tmp_path / OUT / "junit.xml").read_text()
    assert kernelparity(tmp_path, "merge", OUT, "--out=merged").status == 2


@pytest.mark.parametrize("case", ["a misspelt function", "only empty inputs"])
@pytest.mark.parametrize("shards", [1, 2])
def test_pytest_holds_to_the_same_rule(tmp_path, case, shards):
    port, op, cause = TOO_LITTLE[case]
    (tmp_path / "port.py").write_text(PRELUDE + RIGHT_ABS + port)
    options = f"op={op}", "op=ComplexAbs", "tier=quick", "cases=50", "oracle=reference"
    options = [f"--kernelparity-{option}" for option in (*options, f"shards={shards}")]
    done = python(tmp_path, "-m", "pytest", "--kernelparity=port.py", *options)
    assert done.status == 1
    assert cause in done.out


def test_the_verdict_says_what_was_left_out(tmp_path):
    done = check(
        tmp_path,
        "def complex_asb(x): 0\ndef top_k(): 0\ndef reduce_sum(): 0\n"
        + STUB.format("weights.itemsize == 8"),
    )
    (verdict,) = (line for line in done.out.splitlines() if " matches " in line)
    assert done.status == 0
    assert "Left out: the large cases (tier quick); " in verdict
    assert " ops that port.py lacks, such as ComplexAbs, Sum, TopKV2;" in verdict
    assert f"{load(tmp_path / OUT).results[1].unsupported:,} cases unsupported" in verdict
    assert "the nearest name is complex_asb" in done.out


def test_a_function_that_the_port_only_imports_is_not_its_op(tmp_path):
    done = check(tmp_path, "from math import tanh\nfrom numpy import sum\n" + RIGHT_ABS)
    assert done.status == 0
    assert not {"Tanh", "Sum"} & {result.op for result in load(tmp_path / OUT).results}


def test_an_op_of_the_catalog_is_checked_without_being_named(tmp_path):
    assert check(tmp_path, "def Tanh(x): return x").status == 1
    assert {finding.op for finding in load(tmp_path / OUT).findings} == {"Tanh"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Bincuont", "no op of TensorFlow. Did you mean Bincount?"), ("Bucketize", "--op-file")],
)
def test_an_unknown_op_in_a_greeting_is_an_error(tmp_path, name, cause):
    greeting = json.dumps({"protocol": 1, "ops": {name: {}, "ComplexAbs": {}}})
    port = f"exec:{shlex.join([sys.executable, '-c', f'print({greeting!r}); input()'])}"
    done = kernelparity(tmp_path, "check", port, *QUICK, *WITHOUT_TENSORFLOW)
    assert done.status == 2
    assert cause in done.out + done.err


def test_too_little_time_is_no_pass(tmp_path):
    write_port(tmp_path)
    options = f"--op={HASH}", "--time=0.001", *WITHOUT_TENSORFLOW
    done = kernelparity(tmp_path, "check", "port.py", *options)
    assert done.status == 2
    assert "its time ran out too soon" in done.out


def test_an_abort_at_exit_is_a_finding_with_the_call_that_causes_it(tmp_path):
    write_port(tmp_path, "if input.tolist() == [b'null']: __import__('atexit').register(os.abort)")
    assert kernelparity(tmp_path, "check", "port.py", *CHEAP).status == 1
    (finding,) = load(tmp_path / OUT).findings
    assert finding.title.startswith("crashes as it exits")
    assert ("b'null'" in finding.smallest.call, finding.earlier) == (True, [])
    assert kernelparity(tmp_path, "replay", finding.id, "port.py", *WITHOUT_TENSORFLOW).status == 1
    assert kernelparity(tmp_path, "accept", "--known=known.toml").status == 0
    assert kernelparity(tmp_path, "check", "port.py", *CHEAP, "--known=known.toml").status == 0


# In the oracle's process alone, the reference then dies on the one case that shows the fault.
SPOILS_THE_ORACLE = """
import os, pathlib, sys
if "kernelparity.reference" in sys.orig_argv:
    from kernelparity import reference
    right = reference.string_to_hash_bucket_fast
    def answer(input, num_buckets):
        deaths = pathlib.Path("deaths")
        if input.tolist() == [b"null"] and deaths.read_text():
            deaths.write_text(deaths.read_text()[1:])
            os.kill(os.getpid(), {signal})
        return right(input, num_buckets)
    reference.string_to_hash_bucket_fast = answer
"""


def with_dying_oracle(folder, deaths, signal, *options):
    (folder / "deaths").write_text("x" * deaths)
    spoilt = SPOILS_THE_ORACLE.format(signal=signal)
    # The recorded vectors hold the same string, but with few buckets.
    (folder / "sitecustomize.py").write_text(
        spoilt.replace("and deaths", "and num_buckets == 77 and deaths")
    )
    case = {"op": HASH, "input": ["null"], "num_buckets": 77}
    (folder / OUT / "findings").mkdir(parents=True, exist_ok=True)
    (folder / OUT / "findings/past.json").write_text(
        json.dumps({"case": case, "backend": "port.py"})
    )
    write_port(folder, "num_buckets += num_buckets == 77 and input.tolist() == [b'null']")
    arguments = "-m", "kernelparity", "check", "./port.py", *CHEAP, *options
    return python(folder, *arguments, PYTHONPATH=os.pathsep.join([str(folder), *sys.path]))


def test_an_oracle_that_is_killed_is_asked_again_and_a_past_finding_follows_its_port(tmp_path):
    assert with_dying_oracle(tmp_path, 1, 9).status == 1
    assert not (tmp_path / "deaths").read_text()
    assert kernelparity(tmp_path, "accept", "--known=known.toml").status == 0
    unjudged = with_dying_oracle(tmp_path, 99, 6, "--known=known.toml")
    assert (unjudged.status, load(tmp_path / OUT).stale) == (0, [])
    killed = with_dying_oracle(tmp_path, 99, 9)
    assert killed.status == 2
    assert "The oracle was killed twice" in killed.out


def test_diff_against_a_run_that_checked_nothing_does_not_pass(tmp_path):
    for out, fault in ("whole", "pass"), ("nothing", "raise NotImplementedError"):
        write_port(tmp_path, fault)
        kernelparity(tmp_path, "check", "port.py", *CHEAP, f"--out={out}")
    assert kernelparity(tmp_path, "diff", "whole", "whole").status == 0
    assert kernelparity(tmp_path, "diff", "whole", "nothing").status == 2
    assert kernelparity(tmp_path, "diff", "nothing", "whole").status == 2


def test_export_refuses_dtypes_that_leave_an_op_no_case(tmp_path):
    options = *QUICK, *WITHOUT_TENSORFLOW, "--dtype=complex64"
    done = kernelparity(tmp_path, "export", *options, "--dtype=float32")
    assert "Bincount" in done.refusal
    assert "--op" in done.refusal
    done = kernelparity(tmp_path, "export", *options)
    assert done.status == 0
    assert f"No vectors of {HASH}, Bincount, DenseBincount and RaggedRange" in done.out


def test_the_reference_does_not_stand_in_for_a_misspelt_function(tmp_path):
    port = "from kernelparity.reference import *\ndef complex_absolute(x): return x.real\n"
    (tmp_path / "port.py").write_text(port)
    done = kernelparity(tmp_path, "check", "port.py", "--op=ComplexAbs", "--oracle=reference")
    assert done.status == 2
    assert "the nearest name is complex_absolute" in " ".join(done.out.split())


@pytest.mark.parametrize(
    ("beside", "status"),
    [("", 1), ("from kernelparity.reference import abs", 1), ("abs = reference.abs", 0)],
)
def test_a_name_that_avoids_a_builtin_is_checked_unless_the_port_has_its_own_plain_one(
    tmp_path, beside, status
):
    (tmp_path / "port.py").write_text(f"{PRELUDE}{RIGHT_ABS}def abs_(x): return x.copy()\n{beside}")
    done = kernelparity(tmp_path, "check", "port.py", *QUICK, *WITHOUT_TENSORFLOW)
    assert done.status == status, done
