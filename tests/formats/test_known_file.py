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


SECOND = "known.toml:10: in the finding second, "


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
    ("old", "new", "place", "cause"),
    [
        ("format = 1", "format = 3", "known.toml: ", "format 3 is newer than 2"),
        ("format = 1", "\nversion = 1", "known.toml: ", "version: only format and [[finding]]"),
        ('[[finding]]\nid = "second"', '[[findings]]\nid = "second"', "toml: ", "findings: only"),
        ('"to do"', '"to do', "line 12", "this is not TOML"),
        ("[nan]", "[nan", "end of document", "this is not TOML"),
        ("[nan]", "[NaN]", "line 20", "this is not TOML"),
        ('"second"', '"first"', "known.toml:10: ", "id: an earlier finding has the same"),
        ('"second"', '"../second"', "known.toml:10: ", "`$.id`"),
        ('reason = "to do"\n', "", SECOND, "missing required field `reason`"),
        ('"to do"', '" "', SECOND, "reason must say why"),
        ("backend =", "backed =", SECOND, "unknown field `backed`"),
        ('"Bincount"', '"Bincout"', SECOND, "Did you mean Bincount?"),
        ('"shape"', '"wrong"', SECOND, "Invalid enum value 'wrong'"),
        ('"bins"', '"bin"', SECOND, "Bincount has only bins"),
        ("strided inputs", "odd", SECOND, "Bincount has no region 'layout: odd'"),
        ("size = 2", "size = 2.5", SECOND, "size: 2.5 is no int32 value"),
        ("size = 2", "size = 2024-01-02", SECOND, "is no int32 value"),
        ("backend =", 'records = ["AAAA"]\nbackend =', SECOND, "records is damaged"),
        ('case.x = ["3+4j"]', "", "known.toml:3: ", "either a case or a case_file"),
        ('case.x = ["3+4j"]', 'case_file = "no.json"', "known.toml:3: ", "no.json: No such file"),
    ],
)
def test_a_malformed_file_gives_the_place_and_the_cause(read, old, new, place, cause):
    with pytest.raises(CannotRun) as refusal:
        read(KNOWN.replace(old, new))
    assert place in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (KNOWN.encode("latin-1"), "known.toml: this is not UTF-8"),
        (KNOWN + "#" * 2**24, "past the limit of 16 MiB"),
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
