"""The cases of one batch, in order: fixed cases, sweeps and drawn cases, then the largest."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import hypothesis
import numpy as np
from hypothesis import strategies

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import LAYOUTS, Case, Tier
from kernelparity.generation.draw import (
    Draw,
    Generator,
    OutsideCapabilities,
    Pins,
    largest_pin,
)

if TYPE_CHECKING:
    from kernelparity.ops.record import Op

# A case is made when it is needed, since the large ones do not fit in memory together. None means
# that the backend's capabilities leave it out.
Recipe = Callable[[], Case | None]

_QUICK_SIZE = 2**12
_HUGE_SIZE = 2**22
_INVALID_ONE_IN = 10
_ECHO_ONE_IN = 6
_LAYOUTS = LAYOUTS[:1] * 19 + LAYOUTS
# Hypothesis mixes integers that it finds in the source of loaded modules into its draws, so the
# cases would depend on what happens to be imported. No source holds integers from here on.
_WORD = 2**128
_WORDS = strategies.integers(7**53, 7**53 + _WORD - 1)


class Huge(partial[Case | None]):
    """The recipe of a case that takes hundreds of megabytes."""


@dataclass(frozen=True)
class Batch:
    """`draws` cases from Hypothesis, and share `part` of `parts` of the fixed cases and sweeps."""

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
    share = slice(batch.part, None, batch.parts)
    # Each group is made and run back to back.
    groups: list[list[Recipe]] = [
        [_fixed(op, case, capabilities) for case in cases]
        for cases in _drawn(op, capabilities, batch, shuffler)
    ]
    huge: list[Recipe] = []
    sweeps = _sweeps(op, batch.tier)[share] if batch.swept else []
    if batch.tier == "quick":
        sweeps = shuffler.sample(sweeps, min(len(sweeps), batch.draws))
    for generator, pins in sweeps:
        recipe = partial(_swept, op, generator, pins, shuffler.getrandbits(64), capabilities)
        if largest_pin(pins) >= _HUGE_SIZE:
            huge.append(Huge(recipe))
        elif shuffler.randrange(2 * _ECHO_ONE_IN):
            groups.append([recipe])
        else:
            groups.append([recipe, partial(_retouched, op, recipe, shuffler.getrandbits(64))])
    shuffler.shuffle(groups)
    mixed = [recipe for group in groups for recipe in group]
    # The largest come late, when a port's pace is known, but a few small ones follow them.
    last = len(mixed) * 49 // 50
    fixed = [_fixed(op, case, capabilities) for case in op.edge_cases[share] if batch.fixed]
    return [*fixed, *mixed[:last], *huge, *mixed[last:]]


def _sweeps(op: Op, tier: Tier) -> list[tuple[Generator, Pins]]:
    valid = [*op.sweeps, *op.deep_sweeps] if tier == "deep" else op.sweeps
    sweeps = [(op.valid, pins) for pins in valid]
    sweeps += [(op.invalid, pins) for pins in op.invalid_sweeps if op.invalid]
    return [sweep for sweep in sweeps if tier != "quick" or largest_pin(sweep[1]) <= _QUICK_SIZE]


def _fixed(op: Op, case: Case, capabilities: Capabilities) -> Recipe:
    op.check(case)
    return lambda: case if capabilities.admit(case) else None


def _swept(
    op: Op, generator: Generator, pins: Pins, seed: int, capabilities: Capabilities
) -> Case | None:
    pins = {"layout": "contiguous", **pins}
    case = _make(generator, Draw(random.Random(seed).randrange, capabilities, pins, sweep=True))
    return _fixed(op, case, capabilities)() if case else None


def _make(generator: Generator, draw: Draw) -> Case | None:
    try:
        with np.errstate(all="ignore"):
            return replace(generator(draw), layout=draw.pick("layout", _LAYOUTS))
    except OutsideCapabilities:
        return None


@strategies.composite
def recipes(
    draw: strategies.DrawFn, generator: Generator, capabilities: Capabilities
) -> tuple[Case | None, Pins]:
    """The Hypothesis strategy for a generator's cases, each with the choices that made it."""

    word = room = total = 0

    def below(count: int) -> int:
        """A draw costs more than a small case does, so each one is spent on several choices."""
        nonlocal word, room, total
        if room < count * 256:
            # Hypothesis often repeats an earlier draw of the example; in a total it does no harm.
            total += draw(_WORDS)
            word, room = total % _WORD, _WORD
        word, choice = divmod(word, count)
        room //= count
        return choice

    source = Draw(below, capabilities, {})
    return _make(generator, source), source.made


def _drawn(
    op: Op, capabilities: Capabilities, batch: Batch, shuffler: random.Random
) -> Iterator[list[Case]]:
    invalid = batch.draws // _INVALID_ONE_IN if op.invalid else 0
    for generator, count in (op.valid, batch.draws - invalid), (op.invalid, invalid):
        if not (generator and count):
            continue
        echoes = count // _ECHO_ONE_IN if generator is op.valid else 0
        drawn = _examples(
            recipes(generator, capabilities), count - echoes, shuffler.getrandbits(64)
        )
        for index, (case, choices) in enumerate(drawn):
            echo = None
            if index < echoes and index % 4:
                echo = _echo(generator, choices, capabilities, shuffler)
            elif index < echoes and case:
                echo = _retouched(op, _fixed(op, case, capabilities), shuffler.getrandbits(64))
            yield [member for member in (case, echo) if member]


def _echo(
    generator: Generator, choices: Pins, capabilities: Capabilities, shuffler: random.Random
) -> Case | None:
    """A follow-up call that differs in one choice: what a stale cache or buffer gets wrong."""
    flags = [name for name, choice in choices.items() if isinstance(choice, bool)]
    changed = shuffler.choice(shuffler.choice([["seed"], flags or ["seed"], *[list(choices)] * 2]))
    pins = {name: choice for name, choice in choices.items() if name != changed}
    if isinstance(choices.get(changed), bool):
        pins[changed] = not choices[changed]
    return _make(generator, Draw(shuffler.randrange, capabilities, pins))


def _retouched(op: Op, recipe: Recipe, seed: int) -> Case | None:
    """A follow-up call that differs in one element: what a cache with a weak key gets wrong."""
    if (case := recipe()) is None:
        return None
    rng = np.random.default_rng(seed)
    tensors = [(name, tensor) for name, tensor in case.tensors() if tensor.size > 2]
    if not tensors:
        return None
    name, tensor = tensors[rng.integers(len(tensors))]
    tensor, at = tensor.copy(), rng.integers(1, tensor.size - 1)
    tensor.flat[at] = tensor.flat[(tensor != tensor.flat[at : at + 1]).argmax()]
    changed = case.having(**{name: tensor})
    with np.errstate(all="ignore"):
        return changed if op.output_size(changed) <= 2 * op.output_size(case) + 100 else None


def _examples(
    strategy: strategies.SearchStrategy[tuple[Case | None, Pins]], count: int, seed: int
) -> list[tuple[Case | None, Pins]]:
    """Hypothesis only generates. It would stop at the first failure, and so hide the others."""
    examples: list[tuple[Case | None, Pins]] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(example: tuple[Case | None, Pins]) -> None:
        examples.append(example)

    collect()
    return examples[1:]  # the first is the simplest, whatever the seed
