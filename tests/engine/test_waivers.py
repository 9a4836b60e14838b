"""A known finding waives its own fault, and nothing that comes to lie over or beside it."""

import pytest

from kernelparity.formats.known import assign_backends, read_known

PORT = """
def complex_abs(x):
    y = reference.complex_abs(x)
    y = np.where(np.isinf(x.real) & np.isinf(x.imag), y.dtype.type(0), y)
    return np.asarray({})
"""


@pytest.mark.parametrize(
    ("answer", "statuses"),
    [
        ("y", {"known"}),
        ("y + 1", {"known", "new"}),
        ("np.where(np.isinf(y), y.dtype.type(0), y)", {"known", "new"}),
        ("y * (x.size < 300)", {"known", "new"}),
    ],
    ids=["nothing more", "everything wrong", "a wider fault", "a fault that needs size"],
)
def test_a_second_fault_is_new(check, tmp_path, answer, statuses):
    (finding,) = check(PORT.format("y"), "ComplexAbs").findings
    (tmp_path / "known.toml").write_text(finding.known_entry)
    known = assign_backends(read_known(tmp_path / "known.toml", []), [finding.backend])
    report = check(PORT.format(answer), "ComplexAbs", pinned=known, seed=1)
    assert {finding.status for finding in report.findings} == statuses
