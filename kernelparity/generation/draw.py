"""The source of a generator's choices.

A generator makes a few named choices, and expands them into tensors with NumPy. Under
Hypothesis the choices are draws. In a sweep some are pinned by name and the rest are random.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array, Case
from kernelparity.core.dtypes import numpy_dtype
from kernelparity.generation.sizes import DRAWN_SIZES, factorise

Option = TypeVar("Option")
Pins = Mapping[str, Any]
MAX_RANK = 8
PLACES = ("first", "last", "deep")


class OutsideCapabilities(Exception):
    """The backend's capabilities leave no such case."""


class PreferredDtype(str):
    """The dtype of a sweep that is too costly to repeat in each. A port may get another."""


class Draw:
    """`rng` makes the bulk data. `made` holds the choices so far, which as pins give the same case.

    Where the pins come from an earlier case, `former_options` are its options for each choice.
    `below(n)` gives a number from 0 to n - 1, by which an option is chosen.
    """

    def __init__(
        self,
        below: Callable[[int], int],
        capabilities: Capabilities,
        pins: Pins,
        sweep: bool = False,
        former_options: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self._below = below
        self._pins = dict(pins)
        self._former_options = former_options or {}
        self._sweep = sweep
        self.is_remaking = former_options is not None
        self.capabilities = capabilities
        self.made: dict[str, Any] = {}
        self.options: dict[str, Sequence[Any]] = {}

    def pick(self, name: str, options: Sequence[Option]) -> Option:
        """One of the options, unless a sweep pins `name` to some value, which may be any."""
        if self._is_withdrawn(name, options):
            del self._pins[name]
        if name not in self._pins and not options:
            raise OutsideCapabilities(name)
        choice = self._pins[name] if name in self._pins else options[self._below(len(options))]
        self.made[name], self.options[name] = choice, options
        return choice

    def _is_withdrawn(self, name: str, options: Sequence[Any]) -> bool:
        """Whether another choice has changed the options, so that the pinned one is gone."""
        former = self._former_options.get(name, options)
        if name not in self._pins or former is options or repr(former) == repr(options):
            return False
        return repr(self._pins[name]) not in map(repr, options)

    def chance(self, name: str, one_in: int = 2) -> bool:
        return self.pick(name, [False] * (one_in - 1) + [True])

    def dtype(self, name: str, dtypes: Sequence[str]) -> np.dtype[Any]:
        """One of those dtypes that the backend has."""
        available = self.capabilities.among(dtypes)
        chosen = self.pick(name, available)
        if chosen in available:
            return numpy_dtype(chosen)
        if isinstance(chosen, PreferredDtype) and available:
            return numpy_dtype(available[0])
        raise OutsideCapabilities(name)

    def size(self, name: str, least: int = 0, most: int = 5000) -> int:
        """Mostly tiny, often beside a power of two or a block size, now and then in the thousands.

        Only a sweep's pin goes past `most`.
        """
        size = self.pick(name, DRAWN_SIZES)
        if size > most and not (self._sweep and name in self._pins):
            size = self.made[name] = size % (most + 1)
        return max(size, least)

    def shape(self, elements: int, most_rank: int = MAX_RANK) -> tuple[int, ...]:
        """A shape of that many elements, of any rank that the backend has."""
        # Ranks 1 and 2 are the most common, and one element is often a scalar.
        ranks = [1] * 8 + [2] * 4 + [3, *range(MAX_RANK + 1)] + [0] * (4 if elements == 1 else 0)
        top = self.capabilities.rank_up_to(most_rank)
        rank = self.pick("rank", [r for r in ranks if r <= top and (r or elements == 1)])
        if rank == 0 and elements != 1:
            raise OutsideCapabilities("rank")
        return factorise(elements, rank, self.pick("form", range(2**16)) if rank > 1 else 0)

    def plant(self, array: Array, value: Any) -> None:
        """Put one value first, last or deep inside the array, if it has any elements."""
        if array.size:
            array.flat[self.position(array.size)] = value

    def position(self, count: int) -> int:
        anywhere = int(self.rng.integers(count))
        deep = count // 2 + anywhere * 7 // 16  # in the second half, but short of the tail
        places = {"first": 0, "last": count - 1, "deep": deep, "anywhere": anywhere}
        return places[self.pick("position", list(places))]

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.pick("seed", range(2**32)))


Generator = Callable[[Draw], Case]


def grid(**axes: Any) -> Iterator[Pins]:
    """Pins for every combination of the axes. An axis is a list, tuple or range, or one value."""
    spread: Iterable[Sequence[Any]] = (
        axis if isinstance(axis, list | tuple | range) else [axis] for axis in axes.values()
    )
    return (dict(zip(axes, choices, strict=True)) for choices in itertools.product(*spread))


def largest_pin(pins: Pins) -> int:
    """A rough size for a sweep's case, known before the case is made."""
    sizes = (pins.get(axis, 1) for axis in ("elements", "rows", "length", "bins"))
    return math.prod(max(size, 1) for size in sizes)
