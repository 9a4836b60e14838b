import pytest

from kernelparity.core.errors import CannotRun
from kernelparity.formats.known import assign_backends, read_known

KNOWN = """\
format = 1

[[finding]]
id = "first"
reason = "négatif"
op = "ComplexAbs"
kind = "value"
case.x = ["3+4j"]

[[finding]]
id = "second"
reason = "to do"
backend = "wgpu"
op = "Bincount"
kind = "shape"
output = "bins"
when = [["layout: strided inputs"]]
case.arr = [1]
case.size = 2
case.weights = [nan]
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "known.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_known(path, [])

    return read


def test_a_file_from_windows_reads_alike(read):
    assert read(KNOWN.replace("\n", "\r\n").encode("utf-8-sig")) == read(KNOWN)
    assert [entry.reason for entry in read(KNOWN)] == ["négatif", "to do"]


@pytest.mark.parametrize("content", ["", "# None yet.\n", "format = 1"])
def test_a_file_may_hold_no_entry(read, content):
    assert read(content) == []


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("format = 1", "format = 2", 1, "format 2 is newer than 1"),
        ("format = 1", "\nversion = 1", 2, "version: only format and [[finding]] belong"),
        ('[[finding]]\nid = "second"', '[[findings]]\nid = "second"', 10, "findings: only"),
        ('"to do"', '"to do', 12, "this is not TOML"),
        ("[nan]", "[nan", 20, "this is not TOML"),
        ("[nan]", "[NaN]", 20, "this is not TOML"),
        ('"second"', '"first"', 11, "id: first is used twice"),
        ('"second"', '"../second"', 11, "`$.id`"),
        ('reason = "to do"\n', "", 10, "missing required field `reason`"),
        ('"to do"', '" "', 12, "reason must say why"),
        ("backend =", "backed =", 13, "unknown field `backed`"),
        ('"Bincount"', '"Bincout"', 14, "Did you mean Bincount?"),
        ('"shape"', '"wrong"', 15, "Invalid enum value 'wrong'"),
        ('"bins"', '"bin"', 16, "Bincount has only bins"),
        ("strided inputs", "odd", 17, "Bincount has no region 'layout: odd'"),
        ("size = 2", "size = 2.5", 19, "size: 2.5 is no int32 value"),
        ("size = 2", "size = 2024-01-02", 19, "is no int32 value"),
        ('case.x = ["3+4j"]', "", 3, "either a case or a case_file"),
        ('case.x = ["3+4j"]', 'case_file = "absent.json"', 8, "absent.json: No such file"),
    ],
)
def test_a_malformed_file_gives_file_line_and_cause(read, old, new, line, cause):
    with pytest.raises(CannotRun) as refusal:
        read(KNOWN.replace(old, new))
    assert f"known.toml:{line}: " in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (KNOWN.encode("latin-1"), "known.toml:5: this is not UTF-8"),
        (KNOWN + "#" * 2**22, "past the limit of 4 MiB"),
        (KNOWN.replace("[1]", "[" * 10**5), "nested past the limit"),
    ],
    ids=["latin-1", "large", "deep"],
)
def test_a_file_that_cannot_be_parsed_is_refused(read, content, cause):
    with pytest.raises(CannotRun, match=cause):
        read(content)


def test_an_entry_without_a_backend_is_for_the_only_port(read):
    def owners(*backends):
        return [entry.backend for entry in assign_backends(read(KNOWN), backends)]

    assert owners("xla") == ["xla", "wgpu"]
    assert owners("reference", "mine.py") == ["mine.py", "wgpu"]
    with pytest.raises(CannotRun, match="first could be for any of"):
        owners("mine.py", "yours.py")
