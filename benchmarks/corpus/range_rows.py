"""RaggedRange in separate steps (bounds, lengths, values), so that a port can replace one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from benchmarks.corpus.calls import Array, Ragged, RaggedRange
from benchmarks.corpus.subnormals import flushed
from kernelparity.core.arguments import ragged_range_rows

# A wrong length can be astronomical. This far past the right total, a port refuses the call.
MOST_EXTRA_VALUES = 2**22


@dataclass(frozen=True)
class Rows:
    """The three bounds as vectors with one element a row."""

    starts: Array
    limits: Array
    deltas: Array

    @classmethod
    def of(cls, call: RaggedRange) -> Self:
        bounds = (call.starts, call.limits, call.deltas)
        count = ragged_range_rows(*bounds)
        return cls(*(np.broadcast_to(bound, count) for bound in bounds))

    def flushed(self) -> Self:
        starts, limits, deltas = map(flushed, (self.starts, self.limits, self.deltas))
        return replace(self, starts=starts, limits=limits, deltas=deltas)

    @property
    def backwards(self) -> Array:
        rising, falling = self.deltas > 0, self.deltas < 0
        return rising & (self.limits < self.starts) | falling & (self.limits > self.starts)

    def closed_form(self, lengths: Array, working: DTypeLike | None = None) -> Array:
        """Each value as `start + i*delta`, computed in the `working` dtype."""
        dtype = self.starts.dtype
        values = positions(lengths).astype(dtype if working is None else working)
        values *= np.repeat(self.deltas, lengths)
        values += np.repeat(self.starts, lengths)
        return self.with_exact_starts(values.astype(dtype), lengths)

    def with_exact_starts(self, values: Array, lengths: Array) -> Array:
        """A row's first value is a copy of its start, where arithmetic would lose a -0.0."""
        values[splits_of(lengths)[:-1][lengths > 0]] = self.starts[lengths > 0]
        return values


def splits_of(lengths: Array, dtype: DTypeLike = np.int64) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(dtype)


def positions(lengths: Array) -> Array:
    """Each value's index within its row."""
    splits = splits_of(lengths)
    return np.asarray(np.arange(splits[-1]) - np.repeat(splits[:-1], lengths))


def with_lengths(call: RaggedRange, right: Ragged, lengths: Array) -> Ragged:
    """The output of a port that believes in `lengths`; negative and NaN ones give empty rows."""
    lengths = np.fmax(lengths.astype(np.float64), 0)
    if np.array_equal(lengths, np.diff(right[0])):
        return right
    if lengths.sum() > right[1].size + MOST_EXTRA_VALUES:
        raise ValueError("the output is too large")
    lengths = lengths.astype(np.int64)
    return splits_of(lengths, call.Tsplits), Rows.of(call).closed_form(lengths)
