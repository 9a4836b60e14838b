import pytest

from tests.examples.example_runs import ONLY_THESE, OP_FILES
from tests.ports.checking import kernelparity


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """Vectors of the example ops, and of the two that the Node example has."""
    pytest.importorskip("tensorflow")
    path = tmp_path_factory.mktemp("exported") / "vectors.jsonl"
    ops = *OP_FILES, *ONLY_THESE, "--op", "ComplexAbs", "--op", "RaggedRange"
    done = kernelparity("export", *ops, "--cases", 60, "--max-elements", 100, "--out", path)
    assert done.returncode == 0, done.stderr
    return path
