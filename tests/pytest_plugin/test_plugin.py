"""The plugin in a user's repository, through real pytest processes."""

import shutil
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from execnet.script import socketserver

from kernelparity.reports.storage import load
from tests.cli.faults import KINDS, assert_found_and_shrunk
from tests.cli.running import (
    ACCEPTS_NO_BUCKETS,
    FAULTY_PORT,
    heavy_imports,
    kernelparity,
    processes_in,
    python,
    wait_until,
    write_port,
)

QUICK = ("--kernelparity-tier=quick", "--kernelparity-cases=50")
CHEAP = (*QUICK, "--kernelparity-op=StringToHashBucketFast", "--kernelparity-oracle=reference")
OUT = "kernelparity-report"
INI = "[pytest]\nkernelparity = port.py\n"


def run_pytest(folder, *arguments):
    return python(folder, "-m", "pytest", *arguments)


@pytest.fixture(scope="module")
def parallel(tmp_path_factory):
    """All five ops against TensorFlow, on two workers."""
    folder = tmp_path_factory.mktemp("parallel")
    shutil.copy(FAULTY_PORT, folder / "port.py")
    done = run_pytest(folder, "-n2", "--kernelparity=port.py", *QUICK)
    return folder, done, load(folder / OUT)


@pytest.mark.parametrize("op", KINDS)
def test_a_wrong_op_fails_its_item_with_its_shrunk_finding(parallel, op):
    _, done, report = parallel
    assert f"FAILED kernelparity::{op}[port.py-1of1]" in done.out
    assert_found_and_shrunk(report, op)


def test_the_controller_writes_one_whole_report(parallel):
    folder, done, report = parallel
    assert (done.status, report.partial, report.run.oracle.name) == (1, False, "tensorflow")
    assert all(
        finding.id in (folder / OUT / "report.html").read_text() for finding in report.findings
    )
    assert not processes_in(folder)


def test_items_can_be_selected_by_op_and_by_their_last_failure(parallel):
    selection = "--last-failed", "-k", "Bincount or ComplexAbs or test_own"
    (parallel[0] / "test_own.py").write_text("def test_own(): pass")
    done = run_pytest(parallel[0], "--kernelparity=port.py", "--collect-only", "-q", *selection)
    assert [line for line in done.out.splitlines() if "::" in line] == [
        f"kernelparity::{op}[port.py-1of1]" for op in ("Bincount", "DenseBincount", "ComplexAbs")
    ]


def test_a_few_lines_of_configuration_run_it_with_known_findings(parallel, tmp_path):
    shutil.copy(FAULTY_PORT, tmp_path / "port.py")
    kernelparity(tmp_path, "accept", parallel[0] / OUT, "--known=known.toml")
    (tmp_path / "pytest.ini").write_text(f"{INI}addopts = --kernelparity-known=known.toml\n")
    (tmp_path / "test_own.py").write_text("def test_own(): pass")
    done = run_pytest(tmp_path, *CHEAP)
    assert done.status == 0
    assert "2 passed" in done.out
    assert {finding.status for finding in load(tmp_path / OUT).findings} == {"known"}


def test_naming_tests_leaves_it_out_visibly_and_imports_nothing_heavy(tmp_path):
    (tmp_path / "pytest.ini").write_text(INI)
    (tmp_path / "test_own.py").write_text("def test_own(): pass")
    # Hypothesis has a plugin of its own.
    plugins = "-p", "no:hypothesispytest"
    done = python(tmp_path, "-X", "importtime", "-m", "pytest", "-s", *plugins, "test_own.py")
    assert done.status == 0
    assert "kernelparity: not run" in done.out
    assert not heavy_imports(done.err)
    assert not (tmp_path / OUT).exists()


def test_a_dying_worker_loses_no_other_findings(tmp_path):
    write_port(tmp_path, ACCEPTS_NO_BUCKETS)
    (tmp_path / "conftest.py").write_text(
        "import os\n\ndef pytest_runtest_setup(item):\n    if '2of2' in item.name: os._exit(1)\n"
    )
    done = run_pytest(tmp_path, "-n2", "--kernelparity=port.py", "--kernelparity-shards=2", *CHEAP)
    report = load(tmp_path / OUT)
    assert (done.status, report.partial) == (1, True)
    assert [finding.kind for finding in report.findings] == ["accepted"]
    assert ["2of2] did not finish" in error for error in report.errors] == [True]


def start_socket_worker(stack, folder):
    """An execnet server on a free loopback port, which it returns."""
    command = [sys.executable, socketserver.__file__, "127.0.0.1:0"]
    server = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
    stack.callback(server.kill)
    listening = psutil.Process(server.pid).net_connections
    wait_until(lambda: any(socket.status == psutil.CONN_LISTEN for socket in listening()))
    return listening()[0].laddr.port


def test_remote_workers_need_no_disk_in_common_with_the_controller(parallel, tmp_path):
    controller, *remotes = folders = [tmp_path / name for name in ("controller", "one", "two")]
    for folder in folders:
        folder.mkdir()
        shutil.copy(FAULTY_PORT, folder / "port.py")
    with (remotes[0] / "port.py").open("a") as first, (remotes[1] / "port.py").open("a") as second:
        print("VERSIONS = {'machine': 'one'}", file=first)
        print("VERSIONS = {'machine': 'two'}", file=second)
    kernelparity(controller, "accept", parallel[0] / OUT, "--known=known.toml")
    with ExitStack() as stack:
        specs = [f"--tx=socket=127.0.0.1:{start_socket_worker(stack, r)}//chdir=." for r in remotes]
        options = "--kernelparity-shards=2", "--kernelparity-known=known.toml", *CHEAP
        done = run_pytest(controller, "--dist=load", *specs, "--kernelparity=port.py", *options)
    assert done.status == 0, done.out + done.err
    report = load(controller / OUT)
    assert (report.partial, report.run.shards) == (False, [1, 2])
    assert report.backends["port.py"].versions["machine"] in ("one | two", "two | one")
    assert {finding.status for finding in report.findings} == {"known"}
    assert all((controller / OUT / finding.case_file).is_file() for finding in report.findings)
    assert not any((remote / OUT).exists() for remote in remotes)


def test_a_port_that_compares_nothing_does_not_pass_as_skipped(tmp_path):
    (tmp_path / "port.py").touch()
    done = run_pytest(tmp_path, "--kernelparity=port.py", *CHEAP)
    assert done.status == 1
    assert "port.py compared nothing" in done.out


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--kernelparity-op=Bincout", "Did you mean Bincount?"),
        ("--kernelparity-shards=0", "0 is not from 1"),
        ("--kernelparity-out=file/report", "Cannot write in file/report"),
    ],
)
def test_a_bad_option_is_a_usage_error(tmp_path, option, cause):
    (tmp_path / "file").touch()
    done = run_pytest(tmp_path, "--kernelparity=reference", option)
    assert done.status == pytest.ExitCode.USAGE_ERROR
    assert cause in done.err
