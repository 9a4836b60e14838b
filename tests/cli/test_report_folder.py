"""What a report's folder shows is the verdict of the last run into it, and no case is lost."""

import contextlib
import resource
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from kernelparity.reports.exit_code import PASSED, exit_code
from kernelparity.reports.storage import load
from tests.cli.running import (
    ACCEPTS_NO_BUCKETS,
    CHEAP,
    kernelparity,
    processes_in,
    python,
    wait_until,
    write_port,
)

OUT = "kernelparity-report"
CHECK = ("-m", "kernelparity", "check", "port.py", *CHEAP)
PYTEST = (
    *("-m", "pytest", "--kernelparity=port.py", "--kernelparity-oracle=reference"),
    *("--kernelparity-op=StringToHashBucketFast", "--kernelparity-tier=quick"),
    "--kernelparity-cases=50",
)
FRONTS = pytest.mark.parametrize("command", [CHECK, PYTEST], ids=["check", "pytest"])


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    folder = tmp_path_factory.mktemp("green")
    write_port(folder)
    assert kernelparity(folder, "check", "port.py", *CHEAP).status == 0
    return folder


@pytest.fixture
def folder(green, tmp_path):
    """It holds a port and its green report."""
    return shutil.copytree(green, tmp_path, dirs_exist_ok=True)


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir() if path.is_file()}


def assert_old_report_is_set_aside(folder, green):
    old, now = contents(green / OUT), contents(folder / OUT)
    assert now.pop("previous-report.json") == old["report.json"]
    assert not now.items() & old.items()
    assert not now or exit_code(load(folder / OUT)) != PASSED


@pytest.mark.parametrize("option", ["--bogus", "--cases=many", "--op=Bincout", "--known=absent"])
def test_bad_input_sets_the_old_report_aside(folder, green, option):
    assert kernelparity(folder, "check", "port.py", option).refusal
    assert_old_report_is_set_aside(folder, green)
    assert f"{OUT}/previous-report.json" in kernelparity(folder, "report").refusal


@pytest.mark.parametrize(
    "option", ["--bogus", "--kernelparity-cases=many", "--kernelparity-op=Bincout"]
)
def test_bad_input_to_pytest_does_too(folder, green, option):
    assert python(folder, *PYTEST, option).status == pytest.ExitCode.USAGE_ERROR
    assert_old_report_is_set_aside(folder, green)


def test_a_refused_command_line_touches_only_its_own_folder(folder, green):
    assert kernelparity(folder, "check", "--bogus", "--out", "other").refusal
    assert contents(folder / OUT) == contents(green / OUT)


@pytest.mark.parametrize("arguments", [(*CHECK, "--help"), (*PYTEST, "--collect-only")])
def test_a_command_that_only_lists_changes_nothing(folder, green, arguments):
    assert python(folder, *arguments).status == 0
    assert contents(folder / OUT) == contents(green / OUT)


@FRONTS
def test_a_port_that_does_not_start_leaves_a_report_that_says_so(folder, green, command):
    (folder / "port.py").write_text("import absent")
    assert python(folder, *command).status != 0
    assert "port.py did not start" in load(folder / OUT).errors[0]
    assert_old_report_is_set_aside(folder, green)

    assert kernelparity(folder, "check", "--bogus").refusal
    assert kernelparity(folder, "report", f"{OUT}/previous-report.json").status == 0
    assert load(folder / OUT) == load(green / OUT)


@FRONTS
def test_a_full_disk_leaves_no_old_report_and_no_part_of_a_new_one(folder, green, command):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    # The limit would also cut off any bytecode that Python caches.
    done = subprocess.run(
        ["env", "PYTHONDONTWRITEBYTECODE=1", sys.executable, *command],
        cwd=folder,
        preexec_fn=limit_files,
        capture_output=True,
        text=True,
    )
    assert done.returncode in (2, pytest.ExitCode.USAGE_ERROR)
    assert "Make room" in done.stdout + done.stderr
    assert list(contents(folder / OUT)) == ["previous-report.json"]


@contextlib.contextmanager
def waiting_run(folder, command):
    """Its port does not finish its import until there is a file named `go`."""
    waits = "pathlib.Path('waiting').touch()\nwhile not os.path.exists('go'): time.sleep(0.1)\n"
    with (folder / "port.py").open("a") as port:
        port.write(waits)
    with subprocess.Popen([sys.executable, *command], cwd=folder) as process:
        try:
            wait_until((folder / "waiting").exists)
            yield process
        finally:
            for leftover in processes_in(folder):
                with contextlib.suppress(psutil.NoSuchProcess):
                    leftover.kill()


@FRONTS
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_killed_run_leaves_no_old_report(folder, green, command, stop):
    with waiting_run(folder, command) as process:
        process.send_signal(stop)
        assert process.wait() != 0
        assert_old_report_is_set_aside(folder, green)
        # The folder is free again, though the port may not have gone yet.
        assert "Unknown op" in kernelparity(folder, "check", "--op=Bincout").refusal


def test_a_second_run_into_a_folder_is_refused_and_the_first_goes_on(folder):
    with waiting_run(folder, CHECK) as first:
        assert "Another run is writing" in kernelparity(folder, "check", "port.py", *CHEAP).refusal
        assert "Another run is writing" in python(folder, *PYTEST).err
        (folder / "go").touch()
        assert first.wait() == 0
    assert exit_code(load(folder / OUT)) == PASSED
    assert not (folder / OUT / "previous-report.json").exists()


def test_another_case_under_a_findings_name_is_kept_once(tmp_path):
    write_port(tmp_path, ACCEPTS_NO_BUCKETS)
    kernelparity(tmp_path, "check", "port.py", *CHEAP, "--out=run")
    (finding,) = load(tmp_path / "run").findings
    case, other = (tmp_path / "run" / finding.case_file).read_bytes(), b"another run's case"
    in_the_way = tmp_path / "out" / finding.case_file
    in_the_way.parent.mkdir(parents=True)
    for _ in range(2):
        in_the_way.write_bytes(other)
        assert kernelparity(tmp_path, "report", "run", "--out=out").status == 0
        assert in_the_way.read_bytes() == case
        kept = [path.read_bytes() for path in in_the_way.parent.glob("*.json*")]
        assert sorted(kept) == sorted([case, other])


@pytest.mark.parametrize("name", ["report.json", "report.html", "junit.xml", "summary.md"])
def test_a_file_of_the_users_is_never_taken_for_an_old_report(tmp_path, name):
    write_port(tmp_path)
    (tmp_path / name).write_text('{"mine": "<title>kernel</title>"}')
    done = kernelparity(tmp_path, "check", "port.py", *CHEAP, "--out=.")
    assert f"{name} is not kernelparity's" in done.refusal
    assert "mine" in (tmp_path / name).read_text()
