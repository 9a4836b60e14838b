"""Products of an (m, k) and a (k, n) matrix, or of batches of them. Either may come transposed."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Unpack

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import Draw, Pins, grid
from kernelparity.generation.shapes import LONG, Lengths, Shape, of_every_rank, shaped, stretched
from kernelparity.generation.values import TAME
from kernelparity.ops.families.einsum_cases import einsum
from kernelparity.ops.families.elementwise import broadcasting_shapes
from kernelparity.ops.families.family import Family, Row, along, halves, with_rank
from kernelparity.ops.features import broadcast_regions
from kernelparity.ops.record import Op

_MISMATCH, _NO_MATRIX = "inner lengths that differ", "an input that is no matrix"
_UNEQUAL_BATCHES, _NO_BROADCAST = "batches that differ", "batches that do not broadcast"
_FLAGS = {"a": "transpose_a", "b": "transpose_b", "x": "adj_x", "y": "adj_y"}
# Products of vectors and of large matrices have paths of their own. A square matrix has the same
# shape when it is transposed, so only its values show a flag that is lost there.
_SQUARES = (64, 64, 64), (129, 129, 1), (1, 129, 129), (129, 1, 129)


def _operands(case: Case) -> list[Array]:
    """Laid out as they are multiplied. One of a lower rank is taken as an empty matrix."""
    return [
        _transposed(case[name], case[flag]) if case[name].ndim > 1 else np.empty((0, 0))
        for name, flag in _FLAGS.items()
        if name in case.inputs
    ]


def _transposed(matrices: Array, flag: bool) -> Array:
    return matrices.swapaxes(-1, -2) if flag else matrices


def _inner_length(case: Case) -> int:
    return int(_operands(case)[1].shape[-2])


def _batch(a: Array, b: Array) -> Shape | None:
    try:
        return np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        return None


def _sized(m: int, k: int, n: int, *batch: int) -> Pins:
    elements = max(m * k, k * n, m * n) * math.prod(batch)
    return {**shaped(*batch), "m": m, "k": k, "n": n, "elements": elements}


class _Contraction(Family):
    INPUTS = ("a", "b")
    OWN_ATTRS = ("transpose_a", "transpose_b")
    STYLES = TAME
    RULES: ClassVar[Sequence[str]] = (_MISMATCH, _NO_MATRIX)
    TYPICAL = _sized(3, 5, 4)
    LARGE = (_sized(67, 131, 65), _sized(32, 64, 128))
    WRONG_RANKS: ClassVar[Sequence[int]] = (1, 3, 0)

    def valid(self, draw: Draw) -> Case:
        lengths = Lengths(draw)
        batches, k = self._batches(draw, lengths), lengths.pick("k", LONG)
        return self._case(draw, batches, lengths.pick("m"), k, k, lengths.pick("n"))

    def _batches(self, draw: Draw, lengths: Lengths) -> Sequence[Shape]:
        return (), ()

    def breaking(self, rule: str, draw: Draw) -> Case:
        lengths = Lengths(draw, least=1)
        batches, (m, k, n) = self._batches(draw, lengths), map(lengths.pick, "mkn")
        if rule == _MISMATCH:
            # A length of 1 must not broadcast.
            other = draw.pick("other k", [k + 1, k - 1, 1])
            return self._case(draw, batches, m, k, other + (other == k), n)
        if rule == _NO_MATRIX:
            case, name = self._case(draw, batches, m, k, k, n), draw.pick("input", self.names)
            rank = draw.pick("wrong rank", self.WRONG_RANKS)
            return case.having(**{name: with_rank(case[name], rank)})
        clashes: list[tuple[Shape, Shape]] = [((2,), (3,)), ((4,), (2,)), ((2, 3), (3, 2))]
        if rule == _UNEQUAL_BATCHES:
            clashes += [((1,), (2,)), ((2,), ())]
        return self._case(draw, draw.pick("clash", clashes), m, k, k, n)

    def _case(
        self, draw: Draw, batches: Sequence[Shape], m: int, k: int, rows: int, n: int
    ) -> Case:
        flags = {flag: draw.chance(flag, 3) for flag in self.OWN_ATTRS}
        shapes = (
            (*batch, *(matrix[::-1] if flag else matrix))
            for batch, matrix, flag in zip(
                batches, [(m, k), (rows, n)], flags.values(), strict=True
            )
        )
        return Case(self.tensors(draw, *shapes), flags | self.attrs(draw))

    def broken_rules(self, case: Case) -> Sequence[str]:
        ranks = [case[name].ndim for name in self.names]
        if min(ranks) < 2 or (max(ranks) > 2 and 3 in self.WRONG_RANKS):
            return [_NO_MATRIX]
        a, b = _operands(case)
        if _UNEQUAL_BATCHES in self.RULES and a.shape[:-2] != b.shape[:-2]:
            return [_UNEQUAL_BATCHES]
        if _batch(a, b) is None:
            return [_NO_BROADCAST]
        return [_MISMATCH] if a.shape[-1] != b.shape[-2] else []

    def output_size(self, case: Case) -> int:
        a, b = _operands(case)
        return int(math.prod(_batch(a, b) or ()) * a.shape[-2] * b.shape[-1])

    def sweeps(self) -> Iterator[Pins]:
        plain, either = (dict.fromkeys(self.OWN_ATTRS, flag) for flag in (False, (False, True)))
        yield from self.sweep((_sized(*sizes) for sizes in stretched((3, 5, 4))), **plain)
        few = [*stretched((3, 5, 4), [0, 1, 33]), (4, 4, 4), (17, 19, 18), *_SQUARES]
        yield from self.sweep((_sized(*sizes) for sizes in few), **either)
        yield from self._long_sums()
        large = [*stretched((2, 3, 2), [1025, 4099, 70_003]), (129, 257, 131), (1031, 3, 1027)]
        yield from self.sweep(_sized(*sizes) for sizes in large)

    def _long_sums(self) -> Iterator[Pins]:
        yield from self.sweep([_sized(5, 301, 9)], dtype=self.dtypes)
        yield from self.sweep([_sized(2, 1000, 2)], values=("ordinary", "positive", "offset"))
        # A sum that is kept in too narrow a type stops growing.
        yield from self.sweep([_sized(1, 20_011, 1)], dtype=self.dtypes, values="positive")
        # The terms above overflow float16. Equal fractions do not, and their roundings add up.
        half = [dtype for dtype in self.dtypes if dtype in ("float16", "bfloat16")]
        equal = {"values": "fractions", "order": "constant"}
        yield from self.sweep([_sized(1, k, 1) for k in (40_009, 70_003)], dtype=half, **equal)

    def regions(self, case: Case) -> Regions:
        a, b = _operands(case)
        m, k, n, results = a.shape[-2], b.shape[-2], b.shape[-1], self.output_size(case)
        return (
            ladder("rows", "row{s}", m, 16)
            | ladder("terms", "term{s} in each result", k, 16)
            | ladder("columns", "column{s}", n, 16)
            | ladder("results", "result{s}", results, 20)
            | {"shape: no elements": not results, "shape: some elements": results > 0}
            | {"shape: an axis of length 1": 1 in (m, k, n), "axes: an empty axis": not k}
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Undoes a transpose, halves m, k or n, or halves or drops an axis of the batch."""
        for name, flag in zip(self.names, self.OWN_ATTRS, strict=True):
            if case[flag]:
                yield case.having(**{name: _transposed(case[name], True), flag: False})
        a, b = _operands(case)
        smaller = [(a[..., half, :], b) for half in halves(a.shape[-2])]
        smaller += [(a, b[..., half]) for half in halves(b.shape[-1])]
        smaller += [(a[..., half], b[..., half, :]) for half in halves(a.shape[-1])]
        for back, length in enumerate(reversed(_batch(a, b) or ()), 3):
            cuts: Sequence[int | slice] = [0] if length == 1 else halves(length)
            smaller += [(_cut(a, back, length, at), _cut(b, back, length, at)) for at in cuts]
        for pair in smaller:
            named = zip(self.names, pair, self.OWN_ATTRS, strict=True)
            yield case.having(**{name: _transposed(t, case[flag]) for name, t, flag in named})


def _cut(tensor: Array, back: int, length: int, index: int | slice) -> Array:
    """Indexes an axis, counted from the end, unless the tensor is broadcast along it."""
    has_axis = tensor.ndim >= back and tensor.shape[-back] == length
    return along(tensor, tensor.ndim - back, index) if has_axis else tensor


class _Batched(_Contraction):
    INPUTS = ("x", "y")
    OWN_ATTRS = ("adj_x", "adj_y")
    RULES = (_MISMATCH, _NO_MATRIX, _UNEQUAL_BATCHES)
    TYPICAL = _sized(3, 5, 4, 2)
    LARGE = (_sized(35, 67, 33, 3), _sized(16, 32, 64, 2, 2))
    WRONG_RANKS = (1, 0)

    def _batches(self, draw: Draw, lengths: Lengths) -> Sequence[Shape]:
        top = draw.capabilities.rank_up_to(8) - 2
        ranks = [rank for rank in (0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6) if rank <= top]
        return [lengths.several("dim", draw.pick("rank", ranks))] * 2

    def sweeps(self) -> Iterator[Pins]:
        flags = [*grid(adj_x=(False, True), adj_y=(False, True))]
        sizes = [*stretched((3, 5, 4), [0, 1, 8, 16, 31, 33, 64, 65, 129, 257, 1025])]
        shapes = [_sized(m, k, n, 2) for m, k, n in sizes]
        shapes += [_sized(2, 3, 4, *batch) for batch in of_every_rank()[:-2]]
        shapes += [_sized(2, 3, 2, *batch) for batch in [(0,), (1,), (2, 0), (33,), (17, 16)]]
        shapes += [_sized(1, 2, 1, 70_003), _sized(2, 70_003, 1, 1)]
        shapes += [_sized(70_003, 2, 1, 1), _sized(1, 2, 70_003, 1)]
        shapes += [_sized(129, 67, 131, 2), _sized(515, 3, 517, 4)]
        turns = each_value(shape=shapes, flags=flags)
        yield from self.sweep(({**t["shape"], **t["flags"]} for t in turns), broadcast=False)
        few = [
            _sized(*sizes, 2)
            for sizes in [(4, 4, 4), (1, 5, 4), (3, 5, 1), (17, 19, 18), *_SQUARES]
        ]
        yield from self.sweep({**shape, **pins} for shape in few for pins in flags)
        # Only complex numbers tell an adjoint from a transpose.
        complex_dtypes = [dtype for dtype in self.dtypes if dtype.startswith("complex")]
        turns = each_value(flags=flags[1:], dtype=complex_dtypes)
        yield from self.sweep({**self.TYPICAL, **t["flags"], "dtype": t["dtype"]} for t in turns)
        yield from self._long_sums()

    def regions(self, case: Case) -> Regions:
        batch = _batch(*_operands(case)) or ()
        return (
            super().regions(case)
            | ladder("batch", "product{s} in the batch", math.prod(batch), 16)
            | {f"shape: rank {rank} or more": len(batch) + 2 >= rank for rank in range(3, 8)}
        )


class _Broadcast(_Batched):
    RULES = (_MISMATCH, _NO_MATRIX, _NO_BROADCAST)

    def _batches(self, draw: Draw, lengths: Lengths) -> Sequence[Shape]:
        return broadcasting_shapes(draw, super()._batches(draw, lengths)[0], 2)

    def sweeps(self) -> Iterator[Pins]:
        yield from super().sweeps()
        spread = {**_sized(2, 3, 4, 2, 3, 2), "broadcast": True}
        sides = [(), (0,), (1,)]
        thin = each_pair(thin0=sides, thin1=sides, thin2=sides)
        yield from self.sweep(({**spread, **pins} for pins in thin), lacks0=0, lacks1=0)
        whole = spread | {f"thin{axis}": () for axis in range(3)}
        yield from self.sweep([whole], lacks0=0, lacks1=(1, 3))
        yield from self.sweep([whole], lacks0=(1, 3), lacks1=0)

    def regions(self, case: Case) -> Regions:
        batches = broadcast_regions({name: case[name].shape[:-2] for name in self.names})
        renamed = {
            label.replace("a scalar", "no batch in").replace("equal shapes", "equal batches"): held
            for label, held in batches.items()
        }
        return super().regions(case) | renamed


def contraction(name: str, **row: Unpack[Row]) -> Op:
    """An op that multiplies two matrices, and has `transpose_a` and `transpose_b`."""
    return _Contraction(name, **row).op()


def batch_contraction(name: str, *, broadcasts: bool, **row: Unpack[Row]) -> Op:
    """An op that multiplies two batches of matrices, and has `adj_x` and `adj_y`."""
    return (_Broadcast if broadcasts else _Batched)(name, **row).op()


_SUMS = accumulated(_inner_length, in_float32=True)
OPS = [
    contraction("MatMul", tolerance=_SUMS),
    batch_contraction("BatchMatMul", broadcasts=False, tolerance=_SUMS),
    batch_contraction("BatchMatMulV2", broadcasts=True, tolerance=_SUMS),
    einsum("Einsum"),
]
