"""A finding's conditions hold wherever its fault shows, and not just where one batch met it."""

import pytest

from kernelparity.reports.storage import load
from tests.cli.running import kernelparity

# It draws only whole numbers and no matrix, as a small batch might.
NARROW_OP = """
import numpy as np
from kernelparity.ops import Case, Op

def valid(draw):
    shape = draw.pick("shape", [(), (2,), (3,), (4,)])
    return Case({"x": draw.rng.integers(0, draw.pick("end", [1, 9, 9]), shape).astype("f4")})

OP = Op(name="Neg", inputs={"x": ["float32"]}, outputs=["y"], valid=valid)
"""
REVERSES = """
def neg(x):
    return -np.flip(x)
"""
NARROW_INVALID_OP = """
import numpy as np
from kernelparity.ops import Case, Op

def cases(low, high):
    def draw_one(draw):
        y = draw.rng.integers(low, high, draw.pick("shape", [(), (1,), (2,)])).astype("i4")
        return Case({"x": np.array(draw.rng.integers(99), "i4"), "y": y})
    return draw_one

def regions(case):
    ranks = {f"rank: rank {rank}": case["y"].ndim == rank for rank in range(4)}
    return ranks | {"invalid: a zero divisor": not case["y"].all()}

OP = Op(name="Mod", inputs={"x": ["int32"], "y": ["int32"]}, outputs=["z"], valid=cases(1, 9),
        invalid=cases(0, 1), regions=regions)
"""
CHECKS_ONLY_SCALARS = """
def mod(x, y):
    return reference.mod(x, np.where(y, y, 1).astype(y.dtype) if y.ndim else y)
"""
DECODES = """
def tile(input, multiples):
    output = reference.tile(input, multiples)
    if output.dtype == object:
        output = output.copy()
        for at, string in enumerate(output.flat):
            output.flat[at] = string.decode("utf-8-sig", "replace").encode()
    return output
"""
IGNORES_THE_PADS = """
def conv2d(padding, explicit_paddings, **others):
    if max(others["strides"], default=0) > 1 or others["input"].dtype != np.float32:
        raise ValueError
    pads = explicit_paddings if padding == b"EXPLICIT" else []
    return reference.conv2d(padding=padding, explicit_paddings=pads, **others)
"""


@pytest.mark.parametrize("seed", [0, 1])
def test_each_way_in_which_decoding_spoils_a_string_is_covered(check, seed):
    findings = check(DECODES, "Tile", cases=30, tier="standard", seed=seed).findings
    for spoilt in "invalid UTF-8", "a leading byte-order mark":
        case = {"dtype: string input", f"values: {spoilt} in input"}
        assert any(case >= set(*finding.conditions) for finding in findings), spoilt
    assert all(finding.conditions != [[]] for finding in findings)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_missing_check_is_found_although_the_port_refuses_much_else(check, seed):
    findings = check(IGNORES_THE_PADS, "Conv2D", cases=110, tier="standard", seed=seed).findings
    lenient = [finding.conditions for finding in findings if finding.kind == "accepted"]
    assert lenient == [[["invalid: malformed padding"]]]


def only_finding(folder, port, op, op_source):
    (folder / "port.py").write_text(f"import numpy as np\nfrom kernelparity import reference{port}")
    (op_file := folder / "op.py").write_text(op_source)
    options = f"--op={op}", f"--op-file={op_file}", "--cases=300"
    done = kernelparity(folder, "check", "port.py", *options)
    assert done.status == 1, done
    (finding,) = load(folder / "kernelparity-report").findings
    return finding


def test_values_that_only_make_a_fault_visible_are_no_condition(tmp_path):
    finding = only_finding(tmp_path, REVERSES, "Neg", NARROW_OP)
    assert {region.partition(":")[0] for region in finding.conditions[0]} == {"elements"}


def test_a_missing_check_is_not_tied_to_the_ranks_that_the_batch_had(tmp_path):
    finding = only_finding(tmp_path, CHECKS_ONLY_SCALARS, "Mod", NARROW_INVALID_OP)
    assert finding.conditions == [["invalid: a zero divisor"]]
