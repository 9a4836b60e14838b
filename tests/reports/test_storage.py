import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from kernelparity.core.errors import CannotRun
from kernelparity.core.writing import write_atomically
from kernelparity.reports import storage
from kernelparity.reports.schema import report_schema
from tests.reports import samples

SCHEMA = Path(__file__).parents[2] / "docs/schemas/report.schema.json"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    directory = tmp_path_factory.mktemp("saved")
    storage.save(samples.varied_report(), directory, {})
    return (directory / "report.json").read_text()


def refusal(path):
    with pytest.raises(CannotRun) as raised:
        storage.load(path)
    assert str(raised.value).isprintable()
    return str(raised.value)


def test_save_writes_every_format_and_the_reproducers_that_apply(tmp_path):
    findings = [samples.negative_bin("a"), samples.negative_bin("b", backend="tfjs-cpu")]
    storage.save(samples.report(findings), tmp_path / "new", {"findings/a.json": b"{}"})
    written = {str(path.relative_to(tmp_path / "new")) for path in tmp_path.rglob("*.*")}
    assert written == {
        *("report.json", "report.html", "junit.xml", "summary.md"),
        *("findings/a.json", "findings/a.py", "findings/b.py", "findings/b.spec.js"),
    }


def test_a_report_loads_as_it_was_saved_from_its_file_or_its_folder(tmp_path):
    report = samples.varied_report()
    storage.save(report, tmp_path, {})
    assert storage.load(tmp_path) == storage.load(tmp_path / "report.json") == report


def test_saving_again_replaces_the_report_and_deletes_nothing(tmp_path):
    storage.save(samples.report([samples.negative_bin("a")]), tmp_path, {"findings/a.json": b"1"})
    (tmp_path / "findings/notes.txt").write_text("mine")
    storage.save(samples.report(), tmp_path, {})
    assert storage.load(tmp_path).findings == []
    assert (tmp_path / "findings/notes.txt").read_text() == "mine"
    assert (tmp_path / "findings/a.json").read_text() == "1"


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    target = tmp_path / "report.json"
    target.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(target, b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_unwritable_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CannotRun, match=r"Cannot write .*file/out"):
        storage.save(samples.report(), tmp_path / "file/out", {})


@pytest.mark.parametrize(("id", "files"), [("../../a", {}), ("a", {"../a.json": b""})])
def test_save_writes_nothing_outside_the_folder(tmp_path, id, files):
    with pytest.raises(ValueError, match=r"\.\./"):
        storage.save(samples.report([samples.negative_bin(id)]), tmp_path / "out", files)
    assert not list(tmp_path.iterdir())


def test_invalid_utf8_from_a_port_still_gives_a_report_that_loads(tmp_path):
    storage.save(samples.hostile_report(), tmp_path, {})
    assert storage.load(tmp_path).errors == [samples.HOSTILE.replace("\udc80", "?")]


def test_a_missing_report_is_named(tmp_path):
    assert f"Cannot read {tmp_path}/report.json" in refusal(tmp_path)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.999])
def test_a_cut_off_report_says_so(tmp_path, saved, share):
    (tmp_path / "report.json").write_text(saved[: int(len(saved) * share)])
    assert "is cut off" in refusal(tmp_path)


def test_a_newer_format_says_to_upgrade_whatever_else_it_holds(tmp_path):
    (tmp_path / "report.json").write_text('{"results": 3, "format": 2}')
    assert "format 2" in refusal(tmp_path)
    assert "Upgrade" in refusal(tmp_path)


@pytest.mark.parametrize(
    "content", [b"<html>", b"[]", b"{}", b'{"format": 0}', b'{"format": 1}', b"\xff\x1b"]
)
def test_other_files_are_not_reports(tmp_path, content):
    (tmp_path / "report.json").write_bytes(content)
    assert "is not a valid report" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("findings/0/id", "../x", "plain file name"),
        ("findings/0/id", "a\n\x1b", "plain file name"),
        ("findings/0/case_file", "/x.json", "inside the report's folder"),
        ("findings/0/case_file", "findings/../../x.json", "inside the report's folder"),
        ("findings/0/case_file", "javascript:x", "inside the report's folder"),
        ("findings/0/case", "findings\\..\\..\\x", "inside the report's folder"),
        ("findings/0/case/inputs/arr/data", "", "needs 8 bytes"),
        ("findings/1/smallest/actual/outputs/0/wrong", [2], "does not fit"),
        ("findings/1/smallest/actual/outputs/0/start", 5, "does not fit"),
        ("results/1/ulp/float32/counts", [1], "10 buckets"),
        ("results/1/error_maps/float32/step", 0, "impossible axes"),
    ],
)
def test_a_report_that_cannot_be_followed_or_drawn_is_refused(
    tmp_path, saved, path, value, complaint
):
    place = document = json.loads(saved)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        place = place[step]
    place[last] = value
    (tmp_path / "report.json").write_text(json.dumps(document))
    assert complaint in refusal(tmp_path)


def test_the_published_schema_is_current():
    command = "python -m kernelparity.reports.schema > docs/schemas/report.schema.json"
    assert json.loads(SCHEMA.read_text()) == report_schema(), f"Run: {command}"


def test_the_schema_takes_a_saved_report_and_no_other_format(saved):
    jsonschema.validate(json.loads(saved), report_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(saved) | {"format": 2}, report_schema())


def test_the_report_of_a_real_run_fits_the_schema_and_names_files_that_exist(tmp_path):
    (tmp_path / "port.py").write_text("def complex_abs(x):\n    return abs(x.real)\n")
    check = "check port.py --op ComplexAbs --oracle reference --tier quick --cases 20 --out out"
    ran = subprocess.run([sys.executable, "-m", "kernelparity", *check.split()], cwd=tmp_path)
    assert ran.returncode == 1
    document = json.loads((tmp_path / "out/report.json").read_text())
    jsonschema.validate(document, json.loads(SCHEMA.read_text()))
    report = storage.load(tmp_path / "out")
    assert report.results[0].error_maps
    assert {(tmp_path / "out" / f.case_file).exists() for f in report.findings} == {True}
