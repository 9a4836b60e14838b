"""The drawn cases, as a user's generator and a port see them."""

import json
from collections import Counter

import pytest

from tests.cli.running import kernelparity

# Each choice shows in the case, and the op has no fixed cases or sweeps that could hide a bias.
OP_FILE = """
import numpy as np
from kernelparity.ops import Case, Op

def valid(draw):
    choices = [draw.pick(f"of {count}", range(count)) for count in (4, 2, 3, 7, 2, 4, 12, 2, 5)]
    return Case({"input": np.array([*choices, draw.rng.integers(2**40)])})

OP = Op(name="Identity", inputs={"input": ["int64"]}, outputs=["output"], valid=valid)
"""
LOGGING_PORT = """
log = open("calls.jsonl", "a", buffering=1)

def identity(input):
    print(input.tolist(), file=log)
    return input
"""
OPTIONS = (4, 2, 3, 7, 2, 4, 12, 2, 5)


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variety")
    (folder / "op.py").write_text(OP_FILE)
    (folder / "port.py").write_text(LOGGING_PORT)
    options = "--op-file=op.py", "--op=Identity", "--cases=1200"
    assert kernelparity(folder, "check", "port.py", *options).status == 0
    return list(map(json.loads, (folder / "calls.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("choice", range(len(OPTIONS)))
def test_each_option_of_a_choice_gets_a_fair_share(calls, choice):
    counts, fair = Counter(call[choice] for call in calls), len(calls) / OPTIONS[choice]
    assert all(0.7 * fair < counts[option] < 1.3 * fair for option in range(OPTIONS[choice]))


def test_only_follow_up_cases_repeat_choices_or_data(calls):
    assert len({tuple(call[:-1]) for call in calls}) > 0.8 * len(calls)
    assert len({call[-1] for call in calls}) > 0.8 * len(calls)
