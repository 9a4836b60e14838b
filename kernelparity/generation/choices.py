"""A case that remembers its generator's choices, so that it can be made again with others."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import LAYOUTS, Case
from kernelparity.generation.draw import Draw, Generator, OutsideCapabilities, Pins

_MOSTLY_CONTIGUOUS = LAYOUTS[:1] * 19 + LAYOUTS
_MOST_WAYS = 32


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneratedCase(Case):
    """`options` holds what each of the `choices` was made among."""

    generator: Generator
    capabilities: Capabilities
    choices: Pins
    options: Mapping[str, Sequence[Any]]

    def choosing(self, name: str, choice: Any) -> "GeneratedCase | None":
        """The case with one choice changed. Any further choice takes its first option."""
        pins = {**self.choices, name: choice}
        draw = Draw(lambda _: 0, self.capabilities, pins, sweep=True, former_options=self.options)
        return generate(self.generator, draw)

    def remade(self, pins: Pins, below: Callable[[int], int]) -> "GeneratedCase | None":
        """Another case from the same generator. `below` makes the choices that are not pinned."""
        draw = Draw(below, self.capabilities, pins, former_options=self.options)
        return generate(self.generator, draw)


def simplest(generator: Generator, pins: Pins) -> GeneratedCase:
    """Every choice that is not pinned takes its first option."""
    case = generate(generator, Draw(lambda _: 0, Capabilities(), pins, sweep=True))
    assert case is not None  # these capabilities leave nothing out
    return case


def every_way(generator: Generator, pins: Pins, ignored: Collection[str]) -> Iterator[Pins]:
    """The pins with each combination of the generator's other choices, the simplest first.

    Choices that are `ignored`, or are among very many options, stay free.
    """
    ways = [pins]
    for way in ways:
        kept = dict(way)
        for name, options in simplest(generator, way).options.items():
            if name not in way and name not in ignored and len(options) <= _MOST_WAYS:
                first, *others = {repr(option): option for option in options}.values()
                ways += [{**kept, name: other} for other in others][: _MOST_WAYS - len(ways)]
                kept[name] = first
        yield kept


def generate(generator: Generator, draw: Draw) -> GeneratedCase | None:
    """None if the backend's capabilities, or the choices of an earlier case, leave no such case."""
    try:
        with np.errstate(all="ignore"):
            case = generator(draw)
    except OutsideCapabilities:
        return None
    except OverflowError:
        if not draw.is_remaking:
            raise
        return None  # a size that was kept does not fit a dtype that was changed
    return GeneratedCase(
        case.inputs,
        case.attrs,
        draw.pick("layout", _MOSTLY_CONTIGUOUS),
        generator=generator,
        capabilities=draw.capabilities,
        choices=draw.made,
        options=draw.options,
    )
