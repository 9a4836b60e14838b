"""A file that the user names may be a link or a pipe, and stays one."""

import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cli.running import CHEAP, WITHOUT_TENSORFLOW, kernelparity

COMMANDS = pytest.mark.parametrize(
    "command",
    [
        ("export", *CHEAP, "--cases=5", "--out"),
        ("replay", "case.json", "port.py", *WITHOUT_TENSORFLOW, "--save"),
    ],
    ids=["export", "replay"],
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "case.json").write_text('{"op": "ComplexAbs", "x": ["3+4j"]}')
    (tmp_path / "port.py").write_text("from kernelparity.reference import complex_abs")
    return tmp_path


@COMMANDS
def test_a_link_is_written_through_and_its_file_keeps_its_mode(folder, command):
    target, link = folder / "target", folder / "link.json"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target.name)
    assert kernelparity(folder, *command, link).status == 0
    assert link.is_symlink()
    assert "format" in json.loads(target.read_text().splitlines()[0])
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@COMMANDS
def test_a_pipe_is_written_into_even_in_a_read_only_folder(folder, command):
    pipe = folder / "read-only/pipe"
    pipe.parent.mkdir()
    os.mkfifo(pipe)
    pipe.parent.chmod(0o555)
    # Our own end stays open meanwhile, so that the reader ends even if nothing is written.
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(pipe.read_text)
        with pipe.open("w"):
            done = kernelparity(folder, *command, pipe)
    assert done.status == 0, done
    assert pipe.is_fifo()
    assert "format" in json.loads(reading.result().splitlines()[0])


@COMMANDS
@pytest.mark.parametrize("name", ["own.json", "own.json.gz"])
def test_its_own_file_is_replaced(folder, command, name):
    for _ in range(2):
        assert kernelparity(folder, *command, name).status == 0


@COMMANDS
@pytest.mark.parametrize("content", [b'{"id": 1, "status": "ok"}\n', b"\xff\0"])
def test_another_file_is_left_as_it_was(folder, command, content):
    (other := folder / "other.json").write_bytes(content)
    done = kernelparity(folder, *command, other)
    assert done.status == 2, done
    assert other.read_bytes() == content
