"""A known finding waives its own fault and no other, on any seed."""

import json
import re
import shutil
import tomllib

import pytest

from kernelparity.reports.storage import load
from tests.cli.running import QUICK, WITHOUT_TENSORFLOW, kernelparity
from tests.formats.stored import FORMAT_1

PRELUDE = "import os, time\nimport numpy as np\nfrom kernelparity import reference\n"
BINCOUNT = """
def bincount(arr, size, weights):
    bins = reference.bincount(arr, size, weights)
    {}
    return bins
"""
ABS = """
def complex_abs(x):
    y = reference.complex_abs(x)
    with np.errstate(all="ignore"):
        return np.asarray({}, y.dtype)
"""
KEY_ERROR = BINCOUNT.format("if size == 7: raise KeyError(7)")
WRONG_WHEN_LARGE = ABS.format("np.where((y > 1e20) & (y < 1e30), y * {}, y)")
MAT_MUL_OP = """
import numpy as np
from kernelparity.ops import Case, Op

def valid(draw):
    a = draw.rng.integers(1, 9, (draw.size("rows", 1, 6), 1)).astype("f4")
    return Case({"a": a * np.float32(draw.pick("scale", [1, 1e-40])), "b": np.float32([[1, 2]])})

OP = Op(name="MatMul", inputs={"a": ["float32"], "b": ["float32"]}, outputs=["y"], valid=valid)
"""


class Project:
    def __init__(self, folder, op, *options):
        self.folder, self.known = folder, folder / "known.toml"
        self._options = f"--op={op}", *(options or (*QUICK, *WITHOUT_TENSORFLOW))

    def check(self, port, *options):
        """Into an empty folder, so that no past finding helps."""
        shutil.rmtree(self.folder / "kernelparity-report", ignore_errors=True)
        (self.folder / "port.py").write_text(PRELUDE + port)
        known = ["--known=known.toml"] if self.known.exists() else []
        self.done = kernelparity(self.folder, "check", "port.py", *self._options, *known, *options)
        return self.done.status

    def accept(self, *options):
        done = kernelparity(self.folder, "accept", "--known=known.toml", *options)
        assert done.status == 0, done
        return done.out

    def baseline(self, port):
        assert self.check(port) == 1
        self.accept()
        assert self.check(port, "--seed=1") == 0, self.done.out
        return self

    @property
    def report(self):
        return load(self.folder / "kernelparity-report")

    @property
    def new(self):
        return [finding for finding in self.report.findings if finding.status == "new"]

    @property
    def entries(self):
        return tomllib.loads(self.known.read_text()).get("finding", [])


def test_a_subnormal_difference_in_an_added_op_does_not_hide_doubled_outputs(tmp_path):
    (tmp_path / "mat_mul_op.py").write_text(MAT_MUL_OP)
    project = Project(tmp_path, "MatMul", "--op-file=mat_mul_op.py", *QUICK)
    project.baseline("def mat_mul(a, b): return a * b")
    assert project.check("def mat_mul(a, b): return 2 * a * b", "--seed=2") == 1
    assert "wrong answer" in {finding.severity for finding in project.new}


@pytest.fixture(scope="module")
def key_error(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("key_error"), "Bincount").baseline(KEY_ERROR).known


@pytest.fixture
def project(key_error, tmp_path):
    shutil.copy(key_error, tmp_path)
    return Project(tmp_path, "Bincount")


def test_one_exception_does_not_hide_another(project):
    both = BINCOUNT.format("if size == 7: raise KeyError(7)\n    if size > 4: 1 // 0")
    assert project.check(both) == 1
    assert [finding.symptoms for finding in project.new] == [["crashed: ZeroDivisionError"]]
    assert not project.report.stale


def test_the_same_exception_at_other_sizes_is_new(project):
    assert project.check(BINCOUNT.format("if size >= 7: raise KeyError(7)"), "--seed=3") == 1


@pytest.fixture(scope="module")
def inaccurate(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("inaccurate"), "ComplexAbs")
    return project.baseline(WRONG_WHEN_LARGE.format(1.0001))


@pytest.mark.parametrize(
    "factor",
    ["2.5", "1.0005", "np.where(x.size > 1, 2.5, 1.0001)"],
    ids=["far larger", "larger", "larger in all but the pinned case"],
)
def test_a_small_error_does_not_hide_a_larger_one(inaccurate, factor):
    assert inaccurate.check(WRONG_WHEN_LARGE.format(factor), "--seed=2") == 1
    assert inaccurate.new


def test_another_rounding_of_the_same_wrong_answers_is_still_waived(tmp_path):
    project = Project(tmp_path, "ComplexAbs").baseline(WRONG_WHEN_LARGE.format(3))
    assert project.check(WRONG_WHEN_LARGE.format("(3 + 3 * np.finfo(y.dtype).eps)")) == 0


UNCHECKED_SIZE = """
def bincount(arr, size, weights):
    if size.ndim == 0 and size < 0:
        return {}
    return reference.bincount(arr, size, weights)
"""


def test_a_missing_check_is_waived_with_any_symptom_while_its_record_holds(tmp_path):
    project = Project(tmp_path, "Bincount", "--tier=quick", *WITHOUT_TENSORFLOW)
    noting = "open('seen', 'a').write(f'{arr.tobytes()}\\n') * np.zeros(0)"
    assert project.check(UNCHECKED_SIZE.format(noting)) == 1
    project.accept()

    crashes_if_unseen = "np.zeros(0) if f'{arr.tobytes()}\\n' in open('seen').read() else 1 // 0"
    assert project.check(UNCHECKED_SIZE.format(crashes_if_unseen), "--seed=1") == 0
    assert "crashed: ZeroDivisionError" in project.report.findings[0].symptoms
    assert project.check(UNCHECKED_SIZE.format("1 // 0"), "--seed=1") == 1


def test_a_second_fault_that_changes_only_failing_cases_is_new_on_another_seed(tmp_path):
    project = Project(tmp_path, "Bincount").baseline(BINCOUNT.format("bins += arr.size > 1"))
    worse = BINCOUNT.format("bins += (arr.size > 1) + (arr.size > 20)")
    assert project.check(worse, "--seed=2") == 1
    assert {finding.differs_from for finding in project.new} == {project.entries[0]["id"]}
    project.accept()
    assert project.check(worse, "--seed=2") == 0


def test_a_known_hang_does_not_keep_the_large_cases_from_running(tmp_path):
    hangs = "if size == 3 and arr.size > 8: time.sleep(600)"
    options = "--cases=0", "--timeout=0.5", *WITHOUT_TENSORFLOW
    project = Project(tmp_path, "Bincount", *options)
    assert project.check(BINCOUNT.format(hangs.replace("> 8", "in range(9, 9999)"))) == 1
    project.accept()
    broken = f"{hangs.replace('> 8', 'in range(9, 9999)')}\n    bins += arr.size > 2**22"
    assert project.check(BINCOUNT.format(broken)) == 1
    assert "more than 4,194,304 elements" in project.new[0].title


def test_a_slow_call_after_a_known_hang_gets_the_whole_timeout(tmp_path):
    project = Project(tmp_path, "Bincount", *QUICK, *WITHOUT_TENSORFLOW, "--timeout=5")
    entry = (
        '[[finding]]\nid = "{}"\nreason = "known"\nop = "Bincount"\nkind = "{}"\nwhen = [[{}]]\n'
    )
    case = "case = {{arr = [0], size = {}, weights = []}}\n"
    project.known.write_text(
        "format = 2\n"
        + entry.format("hang", "timeout", '"bins: exactly 4321 bins"')
        + case.format(4321)
        + entry.format("crash", "crashed", '"rank: rank 1"')
        + case.format(4322)
    )
    port = """if size == 4321: time.sleep(600)
    if size == 4322: raise KeyError
    if arr.ndim == 1 and arr.size == 2 and not os.path.exists("done"):
        time.sleep(2)
        open("done", "w").close()"""
    assert project.check(BINCOUNT.format(port)) == 0, project.done
    assert (tmp_path / "done").exists()


@pytest.mark.parametrize("keys", ["when", "when|records"])
def test_an_entry_without_when_waives_its_fault_but_not_every_input(tmp_path, keys):
    fault = ABS.format("np.where(np.isnan(y), -7, y)")
    project = Project(tmp_path, "ComplexAbs").baseline(fault)
    project.known.write_text(re.sub(rf"(?ms)^({keys}) = .*?^\]\n", "", project.known.read_text()))
    assert "when" not in project.entries[0]
    assert project.check(fault, "--seed=2") == 0
    assert project.check(ABS.format("np.full(y.shape, -7)")) == 1


def test_answers_that_vary_stay_waived_and_have_no_record(tmp_path):
    noise = ABS.format("np.where(np.isnan(y), np.random.default_rng().random(y.shape), y)")
    project = Project(tmp_path, "ComplexAbs").baseline(noise)
    assert [(entry["varies"], "records" in entry) for entry in project.entries] == [(True, False)]


def test_fixing_one_of_two_overlapping_faults_leaves_the_other_waived(tmp_path):
    first, second = "bins[:1] += arr.ndim > 1", "bins = bins.astype('f2') if size == 2 else bins"
    project = Project(tmp_path, "Bincount").baseline(BINCOUNT.format(f"{first}; {second}"))
    assert project.check(BINCOUNT.format(second)) == 1
    assert (len(project.report.stale), project.new) == (1, [])
    project.accept("--stale-only")
    assert project.check(BINCOUNT.format(second)) == 0


def test_entries_of_the_first_release_waive_their_faults_and_get_a_record(tmp_path):
    shutil.copy(FORMAT_1 / "accepted.toml", tmp_path / "known.toml")
    project, port = Project(tmp_path, "Bincount"), (FORMAT_1 / "accepted_port.txt").read_text()
    before = project.entries
    assert project.check(port, "--seed=4") == 0
    assert {(f.id, f.reason) for f in project.report.findings} == {
        (entry["id"], entry["reason"]) for entry in before
    }
    assert "accept --stale-only" in project.done.out
    assert f"{len(before)} recorded anew" in project.accept("--stale-only")
    assert all(old.items() < new.items() for old, new in zip(before, project.entries, strict=True))
    assert project.check(port, "--seed=5") == 0
    assert "accept --stale-only" not in project.done.out


def test_accept_takes_ids_and_can_drop_stale_entries_alone(project):
    two = BINCOUNT.format("if size == 2: 1 // 0\n    if size == 1: return bins[:0]")
    assert project.check(two) == 1
    chosen, other = project.new
    assert "0 added, 1 removed" in project.accept("--stale-only")
    assert "1 added" in project.accept(chosen.id)
    assert [entry["id"] for entry in project.entries] == [chosen.id]
    refusal = kernelparity(project.folder, "accept", "--known=known.toml", "0123456789").refusal
    assert "has no finding '0123456789'" in refusal
    assert "1 added" in project.accept("kernelparity-report", other.id)
    assert project.check(two) == 0


def test_dropping_an_entry_deletes_only_what_accept_wrote_and_keeps_the_mode(tmp_path):
    project = Project(tmp_path, "Bincount").baseline(BINCOUNT.format("bins += arr.size > 200"))
    ours, theirs = tmp_path / project.entries[0]["case_file"], tmp_path / "known-cases/mine.json"
    theirs.write_text(json.dumps({"arr": [0] * 300, "size": 1, "weights": []}))
    with project.known.open("a") as file:
        print(
            '[[finding]]\nid = "mine"\nreason = "why"\nop = "Bincount"\nkind = "value"', file=file
        )
        print('case_file = "known-cases/mine.json"', file=file)
    project.known.chmod(0o640)
    assert project.check(BINCOUNT.format("pass")) == 1
    assert "2 removed" in project.accept()
    assert (ours.exists(), theirs.exists()) == (False, True)
    assert project.known.stat().st_mode & 0o777 == 0o640


def test_diff_tells_a_fault_that_changed_from_one_that_remains(tmp_path):
    project = Project(tmp_path, "ComplexAbs")
    for out, factor, seed in ("old", 3, 0), ("same", 3, 1), ("worse", 30, 0):
        project.check(WRONG_WHEN_LARGE.format(factor), f"--out={out}", f"--seed={seed}")
    same, worse = (kernelparity(tmp_path, "diff", "old", new) for new in ("same", "worse"))
    assert (same.status, worse.status) == (0, 1)
    assert "0 new, 0 fixed, 1 remaining." in same.out
    assert "0 new, 0 fixed, 0 remaining, 1 changed." in worse.out


@pytest.mark.parametrize("is_fragile", [True, False])
def test_only_a_fragile_port_may_fail_otherwise_where_it_is_known_to_stray(tmp_path, is_fragile):
    def port(statement):
        capabilities = f'CAPABILITIES = {{"Bincount": {{"fragile": {is_fragile}}}}}\n'
        return capabilities + BINCOUNT.format(statement)

    project = Project(tmp_path, "Bincount").baseline(port("if size == 7: raise KeyError"))
    assert project.check(port("if size == 7: bins = bins[1:]")) == (0 if is_fragile else 1)
    elsewhere = "if size == 7: raise KeyError\n    if size == 2: return bins[1:]"
    assert project.check(port(elsewhere)) == 1


def test_a_fragile_port_may_not_fail_where_its_steady_fault_let_it_pass(tmp_path):
    port = 'CAPABILITIES = {"Bincount": {"fragile": True}}\n' + BINCOUNT
    first = "if arr.ndim == 1 and arr.sum() % 3 < {}: raise KeyError"
    project = Project(tmp_path, "Bincount")
    assert project.check(port.replace("{}", first.format(2))) == 1
    project.accept()
    assert project.check(port.replace("{}", first.format(3))) == 1
    assert {finding.differs_from for finding in project.new} <= {e["id"] for e in project.entries}


def test_the_shape_of_an_answer_to_an_invalid_call_is_recorded_but_not_its_values(tmp_path):
    port = """
def bincount(arr, size, weights):
    if (arr < 0).any():
        return {}
    return reference.bincount(arr, size, weights)
"""
    project = Project(tmp_path, "Bincount").baseline(port.format("np.zeros(1, weights.dtype)"))
    assert project.check(port.format("np.ones(1, weights.dtype)")) == 0
    assert project.check(port.format("np.zeros(2, weights.dtype)")) == 1
