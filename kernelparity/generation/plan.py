"""The cases of one batch, in order: fixed cases, sweeps and Hypothesis's draws, then the largest."""

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import hypothesis
import numpy as np
from hypothesis import strategies

from kernelparity.capabilities import Capabilities
from kernelparity.cases import VIEWS, Case, Layout
from kernelparity.generation.draw import (
    Draw,
    Generator,
    OutsideCapabilities,
    Pins,
    largest_pin,
)
from kernelparity.ops.record import Op
from kernelparity.reports.model import Tier

# A case is made when it is needed, since the large ones do not fit in memory together. None means
# that the backend's capabilities leave it out.
Recipe = Callable[[], Case | None]

_QUICK_SIZE = 2**12
_HUGE_SIZE = 2**22
_INVALID_ONE_IN = 10
_ECHO_ONE_IN = 6
_LAYOUTS: tuple[Layout, ...] = ("contiguous",) * 20 + VIEWS
# Hypothesis mixes integers that it finds in the source of loaded modules into its draws, so the
# cases would depend on what happens to be imported. No source holds integers from here on.
_WORDS = strategies.integers(7**37, 7**37 + 2**48)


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


def plan(op: Op, capabilities: Capabilities, batch: Batch) -> list[Recipe]:
    """The same arguments always give the same cases."""
    shuffler = random.Random(batch.seed)
    share = slice(batch.part, None, batch.parts)
    # Each group is made and run back to back.
    groups: list[list[Recipe]] = [
        [_fixed(case, capabilities) for case in cases]
        for cases in _drawn(op, capabilities, batch, shuffler)
    ]
    huge: list[Recipe] = []
    for generator, pins in _sweeps(op, batch.tier)[share] if batch.swept else []:
        recipe = partial(_swept, generator, pins, shuffler.getrandbits(64), capabilities)
        if largest_pin(pins) >= _HUGE_SIZE:
            huge.append(recipe)
        else:
            groups.append([recipe])
    shuffler.shuffle(groups)
    mixed = [recipe for group in groups for recipe in group]
    # The largest come late, when a port's pace is known, but a few small ones follow them.
    last = len(mixed) * 49 // 50
    fixed = [_fixed(case, capabilities) for case in op.edge_cases[share] if batch.fixed]
    return [*fixed, *mixed[:last], *huge, *mixed[last:]]


def _sweeps(op: Op, tier: Tier) -> list[tuple[Generator, Pins]]:
    valid = [*op.sweeps, *op.deep_sweeps] if tier == "deep" else op.sweeps
    sweeps = [(op.valid, pins) for pins in valid]
    sweeps += [(op.invalid, pins) for pins in op.invalid_sweeps if op.invalid]
    return [sweep for sweep in sweeps if tier != "quick" or largest_pin(sweep[1]) <= _QUICK_SIZE]


def _fixed(case: Case, capabilities: Capabilities) -> Recipe:
    return lambda: case if capabilities.admit(case) else None


def _swept(generator: Generator, pins: Pins, seed: int, capabilities: Capabilities) -> Case | None:
    pins = {"layout": "contiguous", **pins}
    case = _make(generator, Draw(random.Random(seed).randrange, capabilities, pins, sweep=True))
    return case if case and capabilities.admit(case) else None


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

    total = 0

    def below(count: int) -> int:
        # Most of Hypothesis's examples are the previous one with a single draw changed. As a
        # running total that changes all the later choices too, and so the data.
        nonlocal total
        total += draw(_WORDS)
        return total % count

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
            echo = _echo(generator, choices, capabilities, shuffler) if index < echoes else None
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
