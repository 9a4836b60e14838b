"""What the generators of the catalog really make. The reference answers, since it is quick."""

import random
import re
from collections import Counter, defaultdict
from functools import lru_cache

import numpy as np
import pytest

from kernelparity import reference
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Outcome, dtype_name
from kernelparity.core.regions import INVALID
from kernelparity.generation.choices import generate
from kernelparity.generation.draw import Draw, largest_pin
from kernelparity.ops.registry import CATALOG_OPS, find_op
from kernelparity.triage.case_regions import locate, region_names

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ANYTHING = Capabilities()


@pytest.fixture(scope="module", params=CATALOG_OPS, ids=lambda op: op.name)
def op(request):
    """Its scope makes one op's tests follow one another, so that they share its cases."""
    return request.param


def made(generator, seed, pins=(), capabilities=ANYTHING):
    return generate(generator, Draw(random.Random(seed).randrange, capabilities, dict(pins), True))


@lru_cache(maxsize=1)
def drawn(op):
    return [made(op.valid, seed) for seed in range(300)]


@lru_cache(maxsize=1)
def broken(op):
    return [made(op.invalid, seed) for seed in range(40)] if op.invalid else []


def swept(op):
    yield from (made(op.valid, seed, pins) for seed, pins in enumerate(op.sweeps))
    yield from (made(op.invalid, seed, pins) for seed, pins in enumerate(op.invalid_sweeps))


@lru_cache(maxsize=1000)
def answer(op, case):
    """All outputs, or why there are none."""
    if op.lacks_kernel(case):
        return "no kernel"
    try:
        outputs = getattr(reference, op.function)(**case.inputs, **case.attrs)
    except ValueError:
        return "rejected"
    except NotImplementedError:
        return "no kernel"
    return flattened(outputs)


def flattened(outputs):
    if isinstance(outputs, tuple | list):
        return [array for member in outputs for array in flattened(member)]
    return [outputs]


def is_telling(output):
    return output.size and (
        output.dtype.kind in "Ob" or np.any(np.isfinite(output) & (output != 0))
    )


def verdict(op, case):
    if isinstance(outputs := answer(op, case), str):
        return outputs
    if not any(output.size for output in outputs):
        return "empty"
    if not (op.always_zero or any(map(is_telling, outputs))):
        return "only zeros, NaN and infinities"
    return "quirk" if op.find_quirk(case) else "useful"


def broken_rules(op, case):
    return [name for name, held in op.regions(case).items() if held and name.startswith(INVALID)]


def test_valid_cases_are_valid_and_mostly_have_useful_answers(op):
    verdicts = Counter(verdict(op, case) for case in drawn(op))
    assert not verdicts["rejected"]
    assert not any(broken_rules(op, case) for case in drawn(op))
    # False, or an index of 0, is often the right answer to a good case.
    share = 0.5 if op.name in ("All", "Any", "ArgMax", "ArgMin") else 0.75
    assert verdicts["useful"] >= share * len(drawn(op)), verdicts


def test_an_invalid_case_breaks_just_the_rule_that_it_picked(op):
    ways = (made(op.invalid, seed, pins) for seed, pins in enumerate(op.invalid_sweeps))
    for case in *broken(op), *ways:
        assert verdict(op, case) == "rejected", case.choices
        assert broken_rules(op, case) == [f"{INVALID} {case.choices['rule']}"], case.choices


def test_every_region_and_option_is_reached(op):
    regions, offered, taken = set(), defaultdict(set), defaultdict(set)
    for cases in drawn(op), broken(op), swept(op):
        for case in cases:
            op.check(case)
            regions |= locate(op, case, Outcome("ok")).touched
            for name, choice in case.choices.items():
                if name != "content" and type(choice) is not int:  # strings are only copied
                    kind = re.sub(r"\d$", "", name)  # the last axes of rank 8 are seldom drawn
                    offered[kind].update(case.options[name])
                    taken[kind].add(choice)
    missed = [name for name in region_names(op, case) if name not in regions]
    assert [name for name in missed if "oracle" not in name] == []
    assert {name: left for name in offered if (left := offered[name] - taken[name])} == {}


def test_sweeps_are_few_and_tell_the_plan_their_size(op):
    assert len(op.sweeps) + len(op.invalid_sweeps) <= 400
    assert sum(largest_pin(pins) > 2**18 for pins in op.sweeps) <= 6
    for seed, pins in enumerate(op.sweeps):
        if largest_pin(pins) <= 2**12:
            assert made(op.valid, seed, pins).elements <= 2**16, pins


@pytest.mark.parametrize(
    "name", ["AddV2", "Relu", "BiasAdd", "Softmax", "MaxPool", "Conv2DBackpropInput", "ConcatV2"]
)
def test_the_layers_of_models_meet_tensors_of_their_size_in_both_usual_dtypes(name):
    op = find_op(name)
    cases = [made(op.valid, 0, pins) for pins in op.sweeps if largest_pin(pins) > 2**18]
    large = {dtype_name(t.dtype) for c in cases for _, t in c.tensors() if t.size > 2**18}
    assert large >= {"float32", "float16"}


def test_the_first_options_give_the_simplest_case(op):
    case = generate(op.valid, Draw(lambda count: 0, ANYTHING, {}))
    assert case.elements <= 16
    assert verdict(op, case) not in ("rejected", "no kernel", "quirk")


def test_lowering_any_one_choice_leaves_a_case_valid(op):
    for case in drawn(op)[:10]:
        for name, options in case.options.items():
            lowered = made(op.valid, 0, {**case.choices, name: options[0]})
            assert not broken_rules(op, lowered), (name, case.choices)


@pytest.mark.parametrize("name", ["AddV2", "Sum", "MatMul", "Conv2D", "GatherV2"])
def test_the_steps_of_a_family_alone_reach_one_element(name):
    op = find_op(name)
    for case in [case for case in drawn(op)[:60] if verdict(op, case) == "useful"]:
        while smaller := next((c for c in op.simpler(case) if op.output_size(c)), None):
            assert not isinstance(answer(op, smaller), str)
            case = smaller
        assert all(tensor.size <= 1 for _, tensor in case.tensors()), case


def mangled(case, rng):
    """As a shrinker or a user might leave it: with one argument changed, whatever the rules."""
    name, value = rng.choice([*case.inputs.items(), *case.attrs.items()])
    if isinstance(value, np.ndarray):
        shape = [rng.randrange(4) for _ in range(rng.randrange(5))]
        value = np.resize(value, shape) if value.size else value.ravel()
    elif name in case.inputs:
        value = [*value[1:], rng.choice(value).ravel()]
    elif isinstance(value, list) and all(type(member) is int for member in value):
        value = [rng.randrange(-1, 3) for _ in range(rng.choice([0, 1, 4, 4, 8]))]
    elif type(value) is int:
        value = rng.randrange(-5, 5)
    return case.having(**{name: b"" if isinstance(value, bytes) else value})


def test_any_case_has_the_same_regions_and_is_invalid_only_if_it_is_rejected(op):
    rng, names = random.Random(0), region_names(op, drawn(op)[0])
    for case in (mangled(case, rng) for case in drawn(op)[:120]):
        assert region_names(op, case) == names
        assert op.output_size(case) >= 0
        list(op.simpler(case))
        if not op.find_quirk(case) and (found := verdict(op, case)) != "no kernel":
            assert bool(broken_rules(op, case)) == (found == "rejected"), case.attrs


def test_the_output_size_bounds_the_answer(op):
    for case in drawn(op):
        if not isinstance(outputs := answer(op, case), str):
            assert all(isinstance(output, np.ndarray) for output in outputs)
            assert sum(output.size for output in outputs) <= op.output_size(case)


def test_a_port_gets_the_pairs_of_data_and_index_dtypes_that_it_has():
    op, some = find_op("GatherV2"), Capabilities(dtypes=("float16", "bool", "int64"))
    cases = (made(op.valid, seed, capabilities=some) for seed in range(50))
    assert {tuple(dtype_name(t.dtype) for _, t in case.tensors()) for case in cases} == {
        (data, "int64", "int64") for data in some.dtypes
    }


def test_the_kinds_of_case_behind_public_bug_reports_are_drawn():
    def reached(name, *labels):
        op = find_op(name)
        touched = (locate(op, case, Outcome("ok")).touched for case in drawn(op))
        return any({region.partition(": ")[2] for region in t} >= {*labels} for t in touched)

    assert reached("GatherV2", "batch_dims above 0", "indices of rank 2 or more", "the last axis")
    assert reached("Conv2D", "several groups", "padding VALID", "some elements")
    assert reached("Conv2D", "a stride past the window", "padding SAME", "more than 1 result")
    assert reached("Sum", "int32 input", "a magnitude of 2^24 or more in input", "every axis")
    assert reached("Sum", "an empty axis")
