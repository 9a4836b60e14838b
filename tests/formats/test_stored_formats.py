"""What users have stored must open in every later release."""

import numpy as np

from kernelparity.core.encoding import decode_case
from kernelparity.formats.case_files import read_case
from kernelparity.formats.known import read_known
from kernelparity.reports.exit_code import PASSED, exit_code
from kernelparity.runner.answers import judge_answers
from tests.cli.running import kernelparity
from tests.formats.stored import FORMAT_1, stored_finding


def test_a_case_file_opens():
    stored = read_case(FORMAT_1 / "case.json")
    assert (stored.op.name, stored.backend) == ("StringToHashBucketFast", "wgpu")
    assert stored.case["input"].tolist() == [b"ab\0", b"", b"\xff"]
    assert (stored.case["num_buckets"], stored.case.layout) == (2**63 - 1, "strided")
    assert [case["input"].tolist() for _, case in stored.earlier] == [[b"first"]]


def test_known_findings_open():
    accepted, typed, large = read_known(FORMAT_1 / "known.toml", [])
    assert (accepted.op, accepted.kind, accepted.output) == ("Bincount", "shape", "bins")
    assert accepted.conditions == [["values: size 0"]]
    earlier, case = map(decode_case, typed.calls)
    assert (typed.backend, typed.flaky, earlier["limits"]) == ("tfjs-webgl", True, 5)
    assert (case["deltas"], case["Tsplits"]) == (np.float32(0.1), np.int32)
    assert decode_case(large.calls[0])["x"].tolist() == list(range(200))


def test_vectors_and_their_answers_open():
    report = judge_answers(FORMAT_1 / "vectors.jsonl", FORMAT_1 / "answers.jsonl", []).report
    assert exit_code(report) == PASSED
    assert [result.compared for result in report.results] == [1] * 5


def test_a_report_is_rendered_merged_and_accepted(tmp_path):
    finding, saved = stored_finding(), FORMAT_1 / "report"
    assert kernelparity(tmp_path, "report", saved, "--out=again").status == 0
    assert finding.id in (tmp_path / "again/report.html").read_text()
    assert kernelparity(tmp_path, "merge", saved).status == 1
    assert kernelparity(tmp_path, "accept", saved, "--known=known.toml").status == 0
    assert [entry.id for entry in read_known(tmp_path / "known.toml", [])] == [finding.id]
