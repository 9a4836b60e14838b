"""One call of each catalog op as a value. See `benchmarks.corpus.calls`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from benchmarks.corpus.calls import Array, Call, OneOutputCall


@dataclass(frozen=True)
class Tanh(OneOutputCall):
    op = "tanh"
    x: Array

    @classmethod
    def of(cls, x: ArrayLike, dtype: DTypeLike = np.float32) -> Self:
        return cls(np.array(x, dtype))


@dataclass(frozen=True)
class AddV2(OneOutputCall):
    op = "add_v2"
    x: Array
    y: Array

    @classmethod
    def of(cls, x: ArrayLike, y: ArrayLike, dtype: DTypeLike = np.float32) -> Self:
        return cls(np.array(x, dtype), np.array(y, dtype))


@dataclass(frozen=True)
class Sum(OneOutputCall):
    op = "sum"
    input: Array
    axis: Array
    keep_dims: bool = False

    @classmethod
    def of(cls, input: ArrayLike, axis: ArrayLike, *, keep_dims: bool = False) -> Self:
        return cls(np.array(input, np.float32), np.array(axis, np.int32), keep_dims)


@dataclass(frozen=True)
class Softmax(OneOutputCall):
    op = "softmax"
    logits: Array

    @classmethod
    def of(cls, logits: ArrayLike) -> Self:
        return cls(np.array(logits, np.float32))


@dataclass(frozen=True)
class MatMul(OneOutputCall):
    op = "mat_mul"
    a: Array
    b: Array
    transpose_a: bool = False
    transpose_b: bool = False

    @classmethod
    def of(cls, a: ArrayLike, b: ArrayLike, dtype: DTypeLike = np.float32, **flags: Any) -> Self:
        return cls(np.array(a, dtype), np.array(b, dtype), **flags)

    def factors(self) -> tuple[Array, Array]:
        """The two matrices, transposed as the flags ask."""
        return self.a.T if self.transpose_a else self.a, self.b.T if self.transpose_b else self.b


@dataclass(frozen=True)
class Conv2D(OneOutputCall):
    op = "conv2d"
    input: Array
    filter: Array
    strides: Sequence[int]
    padding: str | bytes
    explicit_paddings: Sequence[int] = ()
    data_format: str | bytes = "NHWC"
    dilations: Sequence[int] = (1, 1, 1, 1)

    @classmethod
    def of(cls, input: ArrayLike, filter: ArrayLike, padding: str, **attributes: Any) -> Self:
        """Leading axes of length 1 are added to both tensors."""
        images, weights = (np.array(tensor, np.float32, ndmin=4) for tensor in (input, filter))
        return cls(images, weights, (1, 1, 1, 1), padding, **attributes)

    @property
    def groups(self) -> int:
        return int(self.input.shape[3] // self.filter.shape[2])


@dataclass(frozen=True)
class MaxPool(OneOutputCall):
    op = "max_pool"
    input: Array
    ksize: Sequence[int]
    strides: Sequence[int]
    padding: str | bytes
    explicit_paddings: Sequence[int] = ()
    data_format: str | bytes = "NHWC"


@dataclass(frozen=True)
class GatherV2(OneOutputCall):
    op = "gather_v2"
    params: Array
    indices: Array
    axis: Array
    batch_dims: int = 0

    @classmethod
    def of(cls, params: ArrayLike, indices: ArrayLike, axis: int, batch_dims: int = 0) -> Self:
        tensors = (np.array(tensor, np.int32) for tensor in (params, indices, axis))
        return cls(*tensors, batch_dims=batch_dims)


@dataclass(frozen=True)
class TopKV2(Call):
    op = "top_k_v2"
    input: Array
    k: Array
    sorted: bool = True
    index_type: DTypeLike = "int32"

    @classmethod
    def of(cls, input: ArrayLike, k: int, dtype: DTypeLike = np.float32) -> Self:
        return cls(np.array(input, dtype), np.array(k, np.int32))

    def run(self, **changes: Any) -> tuple[Array, Array]:
        """The right values and indices, with some arguments replaced."""
        values, indices = self._run(changes)
        return values, indices

    def outputs_at(self, indices: Array) -> tuple[Array, Array]:
        """The outputs of a port that chose these elements of each row."""
        return np.take_along_axis(self.input, indices, -1), indices.astype(self.index_type)
