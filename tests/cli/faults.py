"""What any front end must find in faulty_port.py."""

KINDS = {
    "StringToHashBucketFast": "value",
    "Bincount": "shape",
    "DenseBincount": "dtype",
    "RaggedRange": "dtype",
    "ComplexAbs": "value",
}
# RaggedRange's three inputs, of one element each, make the largest of the smallest cases.
_MOST_ELEMENTS = 3


def assert_found_and_shrunk(report, op):
    findings = [finding for finding in report.findings if finding.op == op]
    assert {finding.kind for finding in findings} == {KINDS[op]}
    for finding in findings:
        assert (finding.status, finding.shrunk) == ("new", True)
        assert finding.smallest.elements <= _MOST_ELEMENTS
