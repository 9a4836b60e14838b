"""Products of an (m, k) and a (k, n) matrix, either of which may be given transposed."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import LONG, Lengths, stretched
from kernelparity.generation.values import TAME
from kernelparity.ops.families.family import Family, Row, halves, with_rank
from kernelparity.ops.record import Op

_MISMATCH, _NO_MATRIX = "inner lengths that differ", "an input that is no matrix"
_FLAGS = {"a": "transpose_a", "b": "transpose_b"}


def _operands(case: Case) -> list[Array]:
    """As they are multiplied. One of another rank is taken as an empty matrix."""
    operands = [case[name].T if case[flag] else case[name] for name, flag in _FLAGS.items()]
    return [operand if operand.ndim == 2 else np.empty((0, 0)) for operand in operands]


def _inner_length(case: Case) -> int:
    return len(_operands(case)[1])


def _sized(m: int, k: int, n: int) -> Pins:
    return {"m": m, "k": k, "n": n, "elements": max(m * k, k * n, m * n)}


class _Contraction(Family):
    INPUTS = ("a", "b")
    OWN_ATTRS = tuple(_FLAGS.values())
    STYLES = TAME
    RULES = (_MISMATCH, _NO_MATRIX)
    TYPICAL = _sized(3, 5, 4)
    LARGE = (_sized(67, 131, 65), _sized(32, 64, 128))

    def valid(self, draw: Draw) -> Case:
        lengths = Lengths(draw)
        k = lengths.pick("k", LONG)
        return self._case(draw, lengths.pick("m"), k, k, lengths.pick("n"))

    def breaking(self, rule: str, draw: Draw) -> Case:
        lengths = Lengths(draw, least=1)
        m, k, n = map(lengths.pick, "mkn")
        if rule == _MISMATCH:
            # A length of 1 must not broadcast.
            other = draw.pick("other k", [k + 1, k - 1, 1])
            return self._case(draw, m, k, other + (other == k), n)
        case, name = self._case(draw, m, k, k, n), draw.pick("input", self.names)
        return case.having(**{name: with_rank(case[name], draw.pick("wrong rank", [1, 3, 0]))})

    def _case(self, draw: Draw, m: int, a_inner: int, b_inner: int, n: int) -> Case:
        flags = {flag: draw.chance(flag, 3) for flag in self.OWN_ATTRS}
        a = (a_inner, m) if flags["transpose_a"] else (m, a_inner)
        b = (n, b_inner) if flags["transpose_b"] else (b_inner, n)
        return Case(self.tensors(draw, a, b), flags | self.attrs(draw))

    def broken_rules(self, case: Case) -> Sequence[str]:
        if any(case[name].ndim != 2 for name in self.names):
            return [_NO_MATRIX]
        a, b = _operands(case)
        return [_MISMATCH] if a.shape[1] != len(b) else []

    def output_size(self, case: Case) -> int:
        a, b = _operands(case)
        return int(len(a) * b.shape[1])

    def sweeps(self) -> Iterator[Pins]:
        plain, either = (dict.fromkeys(self.OWN_ATTRS, flag) for flag in (False, (False, True)))
        yield from self.sweep((_sized(*sizes) for sizes in stretched((3, 5, 4))), **plain)
        few = [*stretched((3, 5, 4), [0, 1, 33]), (4, 4, 4), (17, 19, 18), (64, 64, 64)]
        yield from self.sweep((_sized(*sizes) for sizes in few), **either)
        yield from self.sweep([_sized(5, 301, 9)], dtype=self.inputs["a"])
        yield from self.sweep([_sized(2, 1000, 2)], values=("ordinary", "positive", "offset"))
        # A sum that is kept in too narrow a type stops growing.
        yield from self.sweep([_sized(1, 20_011, 1)], dtype=self.inputs["a"], values="positive")
        large = [*stretched((2, 3, 2), [1025, 4099, 70_003]), (129, 257, 131), (1031, 3, 1027)]
        yield from self.sweep(_sized(*sizes) for sizes in large)

    def regions(self, case: Case) -> Regions:
        a, b = _operands(case)
        m, k, n = len(a), len(b), b.shape[1]
        return (
            ladder("rows", "row{s}", m, 16)
            | ladder("terms", "term{s} in each result", k, 16)
            | ladder("columns", "column{s}", n, 16)
            | ladder("results", "result{s}", m * n, 20)
            | {"shape: no elements": not m * n, "shape: some elements": m * n > 0}
            | {"shape: an axis of length 1": 1 in (m, k, n), "axes: an empty axis": not k}
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Undoes a transpose, or halves m, k or n."""
        for name, flag in _FLAGS.items():
            if case[flag]:
                yield case.having(**{name: case[name].T, flag: False})
        a, b = _operands(case)
        smaller = [(a[half], b) for half in halves(len(a))]
        smaller += [(a, b[:, half]) for half in halves(b.shape[1])]
        smaller += [(a[:, half], b[half]) for half in halves(len(b))]
        for a, b in smaller:
            yield case.having(
                a=a.T if case["transpose_a"] else a, b=b.T if case["transpose_b"] else b
            )


def contraction(name: str, **row: Unpack[Row]) -> Op:
    """An op that multiplies two matrices, and has `transpose_a` and `transpose_b`."""
    return _Contraction(name, **row).op()


OPS = [
    contraction("MatMul", tolerance=accumulated(_inner_length, in_float32=True)),
]
