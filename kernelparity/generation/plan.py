"""The cases of one batch, in order: fixed cases, sweeps and drawn cases, then the largest."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Tier
from kernelparity.generation.choices import GeneratedCase, generate
from kernelparity.generation.draw import Draw, Generator, Pins, largest_pin
from kernelparity.generation.parameters import with_other_parameters

if TYPE_CHECKING:
    from kernelparity.ops.record import Op

# A case is made when it is needed, since the large ones do not fit in memory together. None means
# that the backend's capabilities leave it out.
Recipe = Callable[[], Case | None]
Sweep = tuple[Generator, Pins]

QUICK_SIZE = 2**12
_HUGE_SIZE = 2**22
_INVALID_ONE_IN = 10
_FOLLOW_UP_ONE_IN = 6
# The default number of draws then keeps every sweep of the built-in ops.
_FEWEST_SWEEPS, _SWEEPS_PER_DRAW = 100, 3


class Huge(partial[Case | None]):
    """The recipe of a case that takes hundreds of megabytes."""


@dataclass(frozen=True)
class Batch:
    """`draws` cases from Hypothesis, and share `part` of `parts` of the fixed cases and sweeps.

    Only an op's first batch of a run has the `fixed` cases.
    """

    seed: int
    draws: int
    tier: Tier
    part: int = 0
    parts: int = 1
    fixed: bool = True
    swept: bool = True


def derive_seed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def kept(case: Case) -> Recipe:
    """The recipe of a case that is already made."""
    return lambda: case


def plan(op: Op, capabilities: Capabilities, batch: Batch) -> list[Recipe]:
    """The same arguments always give the same cases."""
    shuffler = random.Random(batch.seed)
    # Each group is made and run back to back.
    groups: list[list[Recipe]] = [
        [_fixed(op, case, capabilities) for case in cases]
        for cases in _drawn(op, capabilities, batch, shuffler)
    ]
    huge: list[Recipe] = []
    for generator, pins in _chosen_sweeps(op, batch):
        recipe = partial(_swept, op, generator, pins, shuffler.getrandbits(64), capabilities)
        if largest_pin(pins) >= _HUGE_SIZE:
            huge.append(Huge(recipe))
        elif shuffler.randrange(2 * _FOLLOW_UP_ONE_IN):
            groups.append([recipe])
        else:
            groups.append([recipe, partial(_with_other_element, op, recipe, shuffler.random())])
    shuffler.shuffle(groups)
    mixed = [recipe for group in groups for recipe in group]
    # The largest come late, when a port's pace is known, but a few small ones follow them.
    last = len(mixed) * 49 // 50
    edge_cases = op.edge_cases[batch.part :: batch.parts] if batch.fixed else []
    fixed = [_fixed(op, case, capabilities) for case in edge_cases]
    return [*fixed, *mixed[:last], *huge, *mixed[last:]]


def omitted_sweeps(op: Op, batch: Batch) -> int:
    """How many of its tier's sweeps the batch leaves out, for having few draws."""
    return len(_sweeps(op, batch)) - len(_chosen_sweeps(op, batch))


def _sweeps(op: Op, batch: Batch) -> list[Sweep]:
    valid = [*op.sweeps, *op.deep_sweeps] if batch.tier == "deep" else op.sweeps
    sweeps = [(op.valid, pins) for pins in valid]
    sweeps += [(op.invalid, pins) for pins in op.invalid_sweeps if op.invalid]
    if batch.tier == "quick":
        sweeps = [sweep for sweep in sweeps if largest_pin(sweep[1]) <= QUICK_SIZE]
    return sweeps[batch.part :: batch.parts] if batch.swept else []


def _chosen_sweeps(op: Op, batch: Batch) -> list[Sweep]:
    """A sample that grows with the number of draws. The few huge ones are always in it."""
    most = batch.draws if batch.tier == "quick" else _FEWEST_SWEEPS + _SWEEPS_PER_DRAW * batch.draws
    sweeps = _sweeps(op, batch)
    sample = set(random.Random(batch.seed).sample(range(len(sweeps)), min(len(sweeps), most)))
    return [s for at, s in enumerate(sweeps) if at in sample or largest_pin(s[1]) >= _HUGE_SIZE]


def _fixed(op: Op, case: Case, capabilities: Capabilities) -> Recipe:
    op.check(case)
    return lambda: case if capabilities.admit(case) else None


def _swept(
    op: Op, generator: Generator, pins: Pins, seed: int, capabilities: Capabilities
) -> Case | None:
    pins = {"layout": "contiguous", **pins}
    case = generate(generator, Draw(random.Random(seed).randrange, capabilities, pins, sweep=True))
    return _fixed(op, case, capabilities)() if case else None


def _drawn(
    op: Op, capabilities: Capabilities, batch: Batch, shuffler: random.Random
) -> Iterator[list[Case]]:
    """Each drawn case, and after some of the valid ones a follow-up case."""
    # Hypothesis is slow to import, and a replay draws nothing.
    from kernelparity.generation.strategies import drawn_cases

    invalid = batch.draws // _INVALID_ONE_IN if op.invalid else 0
    for generator, count in (op.valid, batch.draws - invalid), (op.invalid, invalid):
        if not (generator and count):
            continue
        followed = count // _FOLLOW_UP_ONE_IN if generator is op.valid else 0
        drawn = drawn_cases(generator, capabilities, count - followed, shuffler.getrandbits(64))
        unfollowed = drawn[followed:] if generator is op.valid and op.varies_parameters else []
        changed = with_other_parameters(op, capabilities, unfollowed, random.Random(batch.seed))
        for index, case in enumerate(drawn):
            follow_up = changed.get(case)
            if index < followed and index % 4:
                follow_up = _with_other_choice(case, shuffler)
            elif index < followed:
                recipe = _fixed(op, case, capabilities)
                follow_up = _with_other_element(op, recipe, shuffler.random())
            yield [case, follow_up] if follow_up else [case]


def _with_other_choice(case: GeneratedCase, shuffler: random.Random) -> Case | None:
    """A follow-up case that differs in one choice: what a stale cache or buffer gets wrong."""
    choices = case.choices
    flags = [name for name, choice in choices.items() if isinstance(choice, bool)]
    changed = shuffler.choice(shuffler.choice([["seed"], flags or ["seed"], *[list(choices)] * 2]))
    pins = {name: choice for name, choice in choices.items() if name != changed}
    if changed in flags:
        pins[changed] = not choices[changed]
    return case.remade(pins, shuffler.randrange)


def _with_other_element(op: Op, recipe: Recipe, seed: float) -> Case | None:
    """A follow-up case that differs in one element: what a cache with a weak key gets wrong."""
    if (case := recipe()) is None:
        return None
    chooser = random.Random(seed)
    tensors = [(name, tensor) for name, tensor in case.tensors() if tensor.size > 2]
    if not tensors:
        return None
    name, tensor = chooser.choice(tensors)
    tensor, at = tensor.copy(), chooser.randrange(1, tensor.size - 1)
    with np.errstate(all="ignore"):
        tensor.flat[at] = tensor.flat[(tensor != tensor.flat[at : at + 1]).argmax()]
        changed = case.having(**{name: tensor})
        return changed if op.output_size(changed) <= 2 * op.output_size(case) + 100 else None
