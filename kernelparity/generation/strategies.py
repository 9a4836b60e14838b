"""A generator as a Hypothesis strategy, in which each choice is a draw of its own."""

import random
from functools import cache

import hypothesis
from hypothesis import strategies

from kernelparity.core.capabilities import Capabilities
from kernelparity.generation.choices import GeneratedCase, generate
from kernelparity.generation.draw import Draw, Generator

# Hypothesis mixes integers that it finds in the source of loaded modules into its draws, so the
# cases would depend on what happens to be imported. No source holds integers from here on.
_FIRST_CHOICE = 7**53
# After its first ten examples, Hypothesis mostly copies earlier ones and resets a draw or two to
# the first option, which then crowds out the others. So it is run many times, for ten each.
_EXAMPLES_A_RUN = 10


@strategies.composite
def cases(
    draw: strategies.DrawFn, generator: Generator, capabilities: Capabilities
) -> GeneratedCase | None:
    def below(options: int) -> int:
        return draw(_choices(options)) - _FIRST_CHOICE

    return generate(generator, Draw(below, capabilities, {}))


@cache
def _choices(options: int) -> strategies.SearchStrategy[int]:
    return strategies.integers(_FIRST_CHOICE, _FIRST_CHOICE + options - 1)


def drawn_cases(
    generator: Generator, capabilities: Capabilities, count: int, seed: int
) -> list[GeneratedCase]:
    """Hypothesis only generates. It would stop at the first failure, and so hide the others."""
    run: list[GeneratedCase | None] = []

    @hypothesis.settings(
        max_examples=_EXAMPLES_A_RUN,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases(generator, capabilities))
    def collect(example: GeneratedCase | None) -> None:
        run.append(example)

    seeds = random.Random(seed)
    examples: list[GeneratedCase | None] = []
    while len(examples) < count:
        run.clear()
        hypothesis.seed(seeds.getrandbits(64))(collect)()
        if len(run) < _EXAMPLES_A_RUN:  # the generator has no other cases
            return [case for case in run if case]
        examples += run[2:]  # the first two take first options throughout, or nearly
    return [case for case in examples[:count] if case]
