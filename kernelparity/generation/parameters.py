"""Follow-up cases that keep a case's tensors and change one parameter.

A parameter is an attribute, or a small input that is always of integers, such as an axis. A port
that caches a plan under a key that omits one answers the second call as it did the first.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case
from kernelparity.core.dtypes import INTEGERS
from kernelparity.core.regions import rules_among

if TYPE_CHECKING:
    from kernelparity.ops.record import Op

# A change may leave the answer as it was, so each parameter gets four. Three keep the answer's
# size, since a key often holds the output's shape. Some cannot change alone, so the search is
# bounded. Each round has: whether it keeps the size, the changes wanted by its end, and its tries.
_ROUNDS = ((True, 3, 128), (False, 4, 48))
_TRIES_A_CASE = 8
_FEW_MEMBERS = 5  # a longer list, such as pads, gets twice the changes
_MOST_MEMBERS = 16  # the paddings of rank 8
# With fewer distinct values or results, a change often has no effect. A large case only costs more.
_AMPLE, _MOST_WORK = 32, 2**12


@np.errstate(all="ignore")
def with_other_parameters(
    op: Op, capabilities: Capabilities, cases: Sequence[Case], chooser: random.Random
) -> dict[Case, Case]:
    """For some of the valid `cases`, the case to run right after it."""
    sizes = {case: op.output_size(case) for case in cases if case.work <= _MOST_WORK}
    ranked = sorted(sizes, key=lambda case: -min(sizes[case], _variety(case), _AMPLE))
    follow_ups: dict[Case, Case] = {}
    for name in _parameters(op):
        drawn = (_members(case[name]) for case in cases if _is_small(case[name]))
        seen = list({repr(members): members for members in drawn}.values())
        before = len(follow_ups)
        times = 2 if any(len(members) > _FEW_MEMBERS for members in seen) else 1
        for keeps_size, wanted, most_tries in _ROUNDS:
            tries = (
                (case, case.having(**{name: value}))
                for case in ranked
                if _is_small(case[name])
                for value in islice(_other_values(case[name], seen, chooser), _TRIES_A_CASE)
                if case not in follow_ups
            )
            for case, changed in islice(tries, most_tries):
                old, new = sizes[case], op.output_size(changed)
                fits = new == old if keeps_size else new <= 2 * old + 100
                is_judged = new and fits and _is_judged(op, changed) and _is_judged(op, case)
                if is_judged and capabilities.admit(changed):
                    follow_ups[case] = changed
                if len(follow_ups) - before == times * wanted:
                    break
    return follow_ups


def _parameters(op: Op) -> list[str]:
    integers = [name for name, dtypes in op.inputs.items() if {*dtypes} <= {*INTEGERS}]
    return [*op.attrs, *(name for name in integers if not name.endswith("[]"))]


def _variety(case: Case) -> int:
    """About how many distinct values the case's tensors hold."""
    return sum(len(set(tensor.flat[: 2 * _AMPLE].tolist())) for _, tensor in case.tensors())


def _is_small(value: Any) -> bool:
    return not isinstance(value, np.ndarray) or value.size <= _MOST_MEMBERS


def _members(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    return list(value) if isinstance(value, list) else [value]


def _other_values(value: Any, seen: Sequence[list[Any]], chooser: random.Random) -> Iterator[Any]:
    """Values of the same form: with two members swapped, as in another case, or one step away."""
    members = _members(value)
    swaps = [(i, j) for i, j in combinations(range(len(members)), 2) if members[i] != members[j]]
    chooser.shuffle(swaps)
    # Neighbours come first, as they are often the two ends of one axis.
    swaps.sort(key=lambda pair: pair[1] - pair[0] > 1)
    lists = [
        [members[{i: j, j: i}.get(at, at)] for at in range(len(members))]
        for i, j in swaps[: _TRIES_A_CASE // 2]
    ]
    others = [other for other in seen if len(other) == len(members)]
    for at, member in enumerate(members):
        near: list[int] = [not member] if type(member) is bool else []
        near += [member - 1, member + 1] if type(member) is int and abs(member) < 2**31 - 1 else []
        others += ([*members[:at], new, *members[at + 1 :]] for new in near)
    chooser.shuffle(others)
    for other in *lists, *others:
        if repr(other) == repr(members):
            continue
        if not isinstance(value, np.ndarray):
            yield other if isinstance(value, list) else other[0]
        elif all(np.iinfo(value.dtype).min <= n <= np.iinfo(value.dtype).max for n in other):
            yield np.array(other, value.dtype).reshape(value.shape)


def _is_judged(op: Op, case: Case) -> bool:
    """Whether the case is valid and has an oracle, as far as the op can tell."""
    if op.lacks_kernel(case) or op.find_quirk(case):
        return False
    regions = op.regions(case) if op.regions else {}
    return not rules_among(name for name, held in regions.items() if held)
