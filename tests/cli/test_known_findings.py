import shutil
import tomllib

import pytest

from kernelparity.reports.storage import load
from tests.cli.running import (
    CHEAP,
    WRONG_FOR_LONG_STRINGS,
    WRONG_FOR_MANY_BUCKETS,
    kernelparity,
    write_port,
)

ACCEPT = ("accept", "--known", "known.toml")


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    write_port(folder, WRONG_FOR_MANY_BUCKETS)
    assert kernelparity(folder, "check", "port.py", *CHEAP).status == 1
    assert kernelparity(folder, *ACCEPT, "--reason", "32-bit modulo").status == 0
    return folder / "known.toml"


def check(folder, *faults):
    """On another seed than the baseline's, and with the port under another name."""
    write_port(folder, *faults, name="moved.py")
    done = kernelparity(folder, "check", "moved.py", *CHEAP, "--seed=7", "--known=known.toml")
    return done, load(folder / "kernelparity-report")


def entries(path):
    return tomllib.loads(path.read_text()).get("finding", [])


def test_an_accepted_fault_passes_on_another_seed(baseline, tmp_path):
    shutil.copy(baseline, tmp_path)
    done, report = check(tmp_path, WRONG_FOR_MANY_BUCKETS)
    assert done.status == 0
    assert {(f.id, f.status, f.reason) for f in report.findings} == {
        (entry["id"], "known", "32-bit modulo") for entry in entries(baseline)
    }


def test_a_second_fault_of_the_same_op_and_kind_still_fails(baseline, tmp_path):
    shutil.copy(baseline, tmp_path)
    done, report = check(tmp_path, WRONG_FOR_MANY_BUCKETS, WRONG_FOR_LONG_STRINGS)
    assert done.status == 1
    assert {(f.kind, f.status) for f in report.findings} == {("value", "known"), ("value", "new")}


def test_a_fixed_fault_fails_as_stale_until_it_is_dropped(baseline, tmp_path):
    shutil.copy(baseline, tmp_path)
    done, report = check(tmp_path)
    assert (done.status, report.findings) == (1, [])
    assert [entry.id for entry in report.stale] == [entry["id"] for entry in entries(baseline)]
    assert "STALE" in done.out
    assert kernelparity(tmp_path, *ACCEPT).status == 0
    assert entries(tmp_path / "known.toml") == []


def test_a_large_case_is_pinned_in_a_file_that_outlives_the_report(tmp_path):
    wrong_for_many_strings = "num_buckets += input.size > 256 and 0 < num_buckets < 2**62"
    write_port(tmp_path, wrong_for_many_strings)
    assert kernelparity(tmp_path, "check", "port.py", *CHEAP).status == 1
    assert kernelparity(tmp_path, *ACCEPT).status == 0
    shutil.rmtree(tmp_path / "kernelparity-report")
    for entry in entries(tmp_path / "known.toml"):
        assert entry["case_file"] == f"known-cases/{entry['id']}.json.gz"
    done, report = check(tmp_path, wrong_for_many_strings)
    assert done.status == 0
    assert {finding.status for finding in report.findings} == {"known"}
