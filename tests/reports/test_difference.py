import pytest

from kernelparity.reports.difference import compare_reports
from tests.reports.samples import inexact_abs, negative_bin, report, result


def ids(findings):
    return [finding.id for finding in findings]


def test_findings_are_new_fixed_or_remaining_whatever_their_ids():
    other_fault = negative_bin("other", conditions=[["rank: 3"]], regions=["rank: 3"])
    old = report([negative_bin("seed-1"), inexact_abs("mended")])
    new = report([negative_bin("seed-2"), other_fault], old.results)
    difference = compare_reports(old, new)
    assert ids(difference.new) == ["other"]
    assert ids(difference.fixed) == ["mended"]
    assert ids(difference.remaining) == ["seed-2"]
    assert difference.unchecked == []


def test_the_same_fault_in_another_backend_is_new():
    new = report([negative_bin(), negative_bin("second", backend="xla")])
    assert ids(compare_reports(report([negative_bin()]), new).new) == ["second"]


@pytest.mark.parametrize(
    ("results", "changes", "doubt"),
    [
        ([result(op="ComplexAbs")], {}, "did not compare"),
        ([result("xla")], {}, "did not compare"),
        ([result(compared=0, unsupported=9)], {}, "did not compare"),
        ([result()], {"partial": True}, "partial"),
        ([result(abandoned=1)], {}, "abandoned"),
        ([result()], {"run": {"profile": "portable"}}, "allows more"),
        ([result(coverage={"invalid: a negative bin": 0})], {}, "never tried"),
    ],
)
def test_a_finding_is_not_fixed_where_the_new_run_could_have_missed_it(results, changes, doubt):
    strict = {"run": {"profile": "strict"}}
    old = report([negative_bin()], **strict)
    difference = compare_reports(old, report([], results, **strict | changes))
    assert difference.fixed == []
    [(_, reason)] = difference.unchecked
    assert doubt in reason
