"""A port that takes only so many shapes gets no more, and still meets the rare regions."""

import pytest

from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.choices import generate
from kernelparity.generation.draw import Draw
from kernelparity.generation.shapes import shaped_rows
from kernelparity.ops.registry import find_op

LOGS_ITS_SHAPES = """
CAPABILITIES = {{"Bincount": {{"max_shapes": {most}, "constants": ["size"]}}}}

def bincount(arr, size, weights):
    with open({log!r}, "a") as log:
        print(arr.shape, size.tolist(), size.shape, weights.shape, weights.dtype, file=log)
    return reference.bincount(arr, size, weights)
"""


@pytest.mark.parametrize("most", [0, 3, 120])
def test_no_more_shapes_are_given_than_the_port_takes(check, tmp_path, most):
    (log := tmp_path / "shapes").touch()
    check(LOGS_ITS_SHAPES.format(most=most, log=str(log)), "Bincount", cases=400)
    assert 0.75 * most <= len(set(log.read_text().splitlines())) <= most


@pytest.mark.parametrize("op", ["Bincount", "ComplexAbs"])
def test_the_cases_reach_every_region_that_they_reach_without_a_limit(check, op):
    def reached(capabilities):
        port = f"from kernelparity.reference import *\nCAPABILITIES = {{{op!r}: {capabilities}}}"
        (result,) = check(port, op, cases=400).results
        return {region for region, count in result.coverage.items() if count}

    assert reached({"max_shapes": 120}) == reached({})


@pytest.mark.parametrize("op", ["Mul", "Max", "Transpose"])
def test_few_shapes_get_many_values_and_reach_every_region(check, op):
    def result(capabilities):
        port = f"from kernelparity.reference import *\nCAPABILITIES = {{{op!r}: {capabilities}}}"
        return check(port, op, cases=60).results[0]

    few, free = result({"max_shapes": 32, "constants": ["axis", "perm"]}), result({})
    assert few.compared > 0.9 * free.compared
    assert [name for name, count in free.coverage.items() if count and not few.coverage[name]] == []


def test_the_report_counts_and_names_what_was_left_out(check):
    port = """
        CAPABILITIES = {"DenseBincount": {"max_shapes": 120}}
        def dense_bincount(input, size, weights, binary_output):
            bins = reference.dense_bincount(input, size, weights, binary_output)
            return bins if input.ndim < 2 or len(input) else bins.ravel()
    """
    report = check(port, "DenseBincount", cases=400)
    (result,), (finding,) = report.results, report.findings
    assert "no rows" in finding.title
    assert result.unsupported > 0
    assert "all but 120 shapes in a batch" in result.left_out


def test_a_choice_that_no_longer_fits_gives_no_case():
    pins = {**shaped_rows(70_003), "k": 70_003, "Tk": "int32"}
    draw = Draw(lambda _: 0, Capabilities(), pins, sweep=True)
    case = generate(find_op("TopKV2").valid, draw)
    assert case.choosing("Tk", "int64")["k"] == 70_003
    assert case.choosing("Tk", "int16") is None


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize("seed", [0, 1])
def test_few_shapes_get_pairs_of_special_values_in_each_dtype(check, dtype, seed):
    port = f"""
        CAPABILITIES = {{"Atan2": {{"max_shapes": 32}}}}
        def atan2(y, x):
            is_hit = (y == -np.inf) & (x == 1) & (y.dtype == {dtype!r})
            return np.where(is_hit, y, reference.atan2(y, x))
    """
    report = check(port, "Atan2", cases=100, tier="standard", seed=seed)
    assert {finding.kind for finding in report.findings} == {"value"}
