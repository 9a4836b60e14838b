"""One call of each op as a value, so that a port can say "the right kernel, but with this changed".

The `of` constructors build a call from plain values, for witnesses.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kernelparity import reference

Array = NDArray[Any]
Ragged = tuple[Array, Array]
Arguments = dict[str, Any]
Kernel = Callable[..., Any]


@dataclass(frozen=True)
class Call:
    op: ClassVar[str]
    # What `run` calls in place of the reference. Faults stack when this is another faulty port.
    inner: Kernel | None = field(default=None, kw_only=True)

    @property
    def arguments(self) -> Arguments:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "inner"}

    def _run(self, changes: Arguments) -> Any:
        kernel = self.inner or getattr(reference, self.op)
        # Arithmetic on a 0-d array gives a scalar, but kernels take arrays.
        arrays = {k: np.asarray(v) for k, v in changes.items() if isinstance(v, np.generic)}
        return kernel(**self.arguments | changes | arrays)


@dataclass(frozen=True)
class OneOutputCall(Call):
    def run(self, **changes: Any) -> Array:
        """The right result, free to be written to, with some arguments replaced."""
        return np.asarray(np.require(self._run(changes), requirements=["C", "W"]))


@dataclass(frozen=True)
class Hash(OneOutputCall):
    op = "string_to_hash_bucket_fast"
    input: Array
    num_buckets: int

    @classmethod
    def of(cls, strings: ArrayLike, num_buckets: int = 1_000_003) -> Self:
        return cls(np.array(strings, dtype=object), num_buckets)

    @property
    def strings(self) -> list[bytes]:
        return list(self.input.ravel().tolist())

    def run_on(self, strings: list[bytes]) -> Array:
        return self.run(input=np.array(strings, dtype=object).reshape(self.input.shape))


@dataclass(frozen=True)
class Bincount(OneOutputCall):
    op = "bincount"
    arr: Array
    size: Array
    weights: Array

    @classmethod
    def of(
        cls, arr: ArrayLike, size: int, weights: ArrayLike = (), dtype: DTypeLike = np.int32
    ) -> Self:
        return cls(np.array(arr, np.int32), np.array(size, np.int32), np.array(weights, dtype))

    def flat(self) -> tuple[Array, Array]:
        """The values and their weights, which are ones where none were given."""
        weights = self.weights if self.weights.size else np.ones(self.arr.size, self.weights.dtype)
        if weights.size != self.arr.size:
            raise ValueError("weights must be empty or have as many elements as arr")
        return self.arr.ravel(), weights.ravel()

    def run_on(self, selection: Array | slice) -> Array:
        """The result of counting only the selected elements, in the selected order."""
        values, weights = self.flat()
        if values.min(initial=0) < 0:
            raise ValueError("arr must not be negative")
        return self.run(arr=values[selection], weights=weights[selection])


@dataclass(frozen=True)
class DenseBincount(OneOutputCall):
    op = "dense_bincount"
    input: Array
    size: Array
    weights: Array
    binary_output: bool

    @classmethod
    def of(
        cls,
        input: ArrayLike,
        size: int,
        weights: ArrayLike = (),
        *,
        binary: bool = False,
        index: DTypeLike = np.int32,
    ) -> Self:
        return cls(
            np.array(input, index), np.array(size, index), np.array(weights, np.int32), binary
        )

    @property
    def weighted(self) -> bool:
        return self.weights.size > 0 and self.weights.shape == self.input.shape

    def run_on(self, change: Callable[[Array], Array]) -> Array:
        """The result after the same change, such as a slice, to the input and its weights."""
        weights = change(self.weights) if self.weighted else self.weights
        return self.run(input=change(self.input), weights=weights)


@dataclass(frozen=True)
class RaggedRange(Call):
    op = "ragged_range"
    starts: Array
    limits: Array
    deltas: Array
    Tsplits: DTypeLike

    @classmethod
    def of(
        cls,
        starts: ArrayLike,
        limits: ArrayLike,
        deltas: ArrayLike,
        dtype: DTypeLike = np.int32,
        splits: DTypeLike = np.int64,
    ) -> Self:
        start, limit, delta = (np.array(bound, dtype) for bound in (starts, limits, deltas))
        return cls(start, limit, delta, np.dtype(splits))

    @property
    def is_float(self) -> bool:
        return bool(self.starts.dtype.kind == "f")

    def run(self, **changes: Any) -> Ragged:
        """The right splits and values, free to be written to, with some arguments replaced."""
        splits, values = self._run(changes)
        return np.require(splits, requirements="W"), np.require(values, requirements="W")


@dataclass(frozen=True)
class ComplexAbs(OneOutputCall):
    op = "complex_abs"
    x: Array

    @classmethod
    def of(cls, x: ArrayLike, dtype: DTypeLike = np.complex64) -> Self:
        return cls(np.array(x, dtype))

    @property
    def limits(self) -> np.finfo[Any]:
        return np.finfo(self.x.dtype)

    def ordered_parts(self) -> tuple[Array, Array]:
        """The larger and the smaller magnitude of each element's parts; NaN if either is."""
        real, imag = np.abs(self.x.real), np.abs(self.x.imag)
        return np.maximum(real, imag), np.minimum(real, imag)
