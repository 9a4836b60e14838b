import re
from pathlib import Path

from kernelparity.formats.case_files import read_case
from kernelparity.formats.known import read_known

PAGE = (Path(__file__).parents[2] / "docs/formats.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_each_json_example_is_a_case(tmp_path):
    ops = []
    for example in examples("json"):
        (tmp_path / "case.json").write_text(example)
        ops.append(read_case(tmp_path / "case.json").op.name)
    assert ops == ["ComplexAbs", "Bincount", "RaggedRange", "StringToHashBucketFast", "ComplexAbs"]


def test_the_numpy_example_saves_a_case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*examples("python"))
    assert read_case(tmp_path / "mine.npz").op.name == "Bincount"


def test_the_toml_example_is_a_known_finding(tmp_path):
    (tmp_path / "known.toml").write_text(*examples("toml"))
    assert [entry.kind for entry in read_known(tmp_path / "known.toml", [])] == ["shape"]
