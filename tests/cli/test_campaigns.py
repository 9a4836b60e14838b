import json
from itertools import islice

from kernelparity.core.capabilities import Capabilities
from kernelparity.formats.case_files import case_file_bytes, read_case
from kernelparity.protocol.messages import Greeting
from kernelparity.reports.storage import load
from kernelparity.runner.schedule import Timed
from kernelparity.runner.settings import Settings
from tests.cli.running import (
    ACCEPTS_NO_BUCKETS,
    CHEAP,
    WITHOUT_TENSORFLOW,
    kernelparity,
    write_port,
)

OP = "StringToHashBucketFast"


def test_a_timed_run_ends_complete_with_each_fault_once(tmp_path):
    write_port(tmp_path, ACCEPTS_NO_BUCKETS)
    options = "--op", OP, "--tier=quick", "--time=4", *WITHOUT_TENSORFLOW
    assert kernelparity(tmp_path, "check", "port.py", *options).status == 1
    report = load(tmp_path / "kernelparity-report")
    assert (report.partial, report.run.time, report.run.cases) == (False, 4, None)
    assert [finding.kind for finding in report.findings] == ["accepted"]


def test_each_round_of_a_campaign_draws_other_cases_of_the_ops_that_the_port_has():
    settings = Settings(backends=("port",), ops=(OP, "ComplexAbs"), oracle="reference", time=900)
    tasks = Timed(settings, 900, jobs=1).tasks({"port": Greeting(1, ops={OP: Capabilities()})})
    first, later = list(islice(tasks, 2)), list(islice(tasks, 20))
    assert [task.op for task in first] == [OP, "ComplexAbs"]
    assert {(task.op, task.batch.fixed) for task in later} == {(OP, False)}
    assert len({task.batch.seed for task in first + later}) == 22


def test_a_past_finding_is_replayed_even_if_no_search_would_meet_it(tmp_path):
    write_port(tmp_path, "num_buckets += num_buckets == 918273645")
    case = {"op": OP, "input": ["past"], "num_buckets": 918273645}
    (tmp_path / "typed.json").write_text(json.dumps({"case": case, "backend": "port.py"}))
    past = tmp_path / "kernelparity-report/findings/past.json"
    past.parent.mkdir(parents=True)
    past.write_bytes(case_file_bytes(read_case(tmp_path / "typed.json"), compressed=False))
    done = kernelparity(tmp_path, "check", "port.py", *CHEAP)
    assert done.status == 1
    assert "num_buckets=918273645" in done.out
    assert past.exists()
