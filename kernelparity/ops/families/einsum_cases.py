"""Einsum: one or two operands, whose axes an equation labels."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.core.cases import Case
from kernelparity.core.dtypes import float_info, is_inexact
from kernelparity.core.floats import parts
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import SHORT, Lengths, Shape, stretched
from kernelparity.generation.sizes import FEATURE_MAP
from kernelparity.generation.values import TAME
from kernelparity.ops.families.einsum_terms import KNOWN, drawn_terms
from kernelparity.ops.families.elementwise import broadcasting_shapes
from kernelparity.ops.families.family import Family, along, halves
from kernelparity.ops.record import Op, Quirk
from kernelparity.reference import equations
from kernelparity.reference.equations import BadEquation, Equation, read_equation

_UNCHECKED = (equations.STRAY_DOTS, equations.UNKNOWN_LABEL, equations.EMPTY_THEN_NOT)
# For each rule, calls that break it: an equation and its operands' shapes.
_BROKEN: dict[str, dict[str, list[Shape]]] = {
    equations.UNEQUAL_LENGTHS: {
        "ab,bc->ac": [(2, 3), (2, 2)],
        "a,a->a": [(1,), (3,)],
        "ab,b->a": [(2, 3), (1,)],
        "aa->a": [(2, 3)],
    },
    equations.WRONG_RANK: {"ab->a": [(2, 3, 1)], "a,ab->b": [(2,), (2,)], "...ab->...": [(2,)]},
    equations.NO_BROADCAST: {"...a,...a->...": [(2, 3), (4, 3)]},
    equations.LOST_ELLIPSIS: {"...a->a": [(2, 3)], "...a,a->": [(1, 2), (2,)]},
    equations.NO_ARROW: {"ab,bc": [(2, 3), (3, 2)], "a->a->a": [(2,)]},
    equations.OPERAND_COUNT: {"a,a->a": [(2,)], "a->a": [(2,)] * 2, "a,a,a->a": [(2,)] * 3},
}
_NOTHING = Equation([], [], {})


@lru_cache(maxsize=1)
def _read(case: Case) -> tuple[Equation, str]:
    """The equation, or else an empty one and the rule that it breaks."""
    shapes = [operand.shape for operand in case["inputs"]]
    try:
        return read_equation(case["equation"].decode("latin-1"), shapes), ""
    except BadEquation as error:
        return _NOTHING, error.rule


def _term_count(case: Case) -> int:
    read, _ = _read(case)
    return math.prod(length for label, length in read.lengths.items() if label not in read.output)


def _hangs_on_factoring(case: Case) -> bool:
    read, operands = _read(case)[0], case["inputs"]
    if len(read.operands) < 2 or not is_inexact(dtype := operands[0].dtype):
        return False
    if not (read.summed_alone(0) or read.summed_alone(1)):
        return False
    sizes = np.abs(np.concatenate([parts(operand) for operand in operands]).astype(np.float64))
    limits, count = float_info(dtype), max(_term_count(case), 1)
    # Sums of float16 are exact where they are subnormal.
    least = 0 if dtype == np.float16 else float(limits.tiny) / float(limits.eps)
    return not np.all((sizes == 0) | ((sizes >= least) & (sizes <= float(limits.max) / count)))


def _written(equation: str, *lengths: int) -> Pins:
    """The labels get the lengths in the order in which they first appear."""
    pins = {f"length{at}": length for at, length in enumerate(lengths)}
    return {"equation": equation, **pins, "elements": math.prod(lengths)}


class _Einsum(Family):
    INPUTS = ("inputs[]",)
    OWN_ATTRS = ("equation",)
    STYLES = TAME
    RULES = tuple(_BROKEN)
    QUIRKS = (
        Quirk(
            "unchecked-equation",
            "TensorFlow does not check for stray dots, for an output label that no operand has, or "
            "for a label whose first length is 0 and whose second is not. It may then abort.",
            lambda case: _read(case)[1] in _UNCHECKED,
        ),
        Quirk(
            "factored-sum",
            "TensorFlow sums over a label of one operand before it multiplies. With infinities, or "
            "at the ends of the range, multiplying first gives another answer that is as good.",
            _hangs_on_factoring,
            is_open=True,
        ),
    )
    TYPICAL = _written("abc,acd->abd", 2, 3, 5, 4)
    LARGE = (_written("ab,bc->ac", 35, 67, 33), _written("abc->ca", 35, 9, 33))

    def valid(self, draw: Draw) -> Case:
        *terms, output = drawn_terms(draw)
        lengths, sizes = Lengths(draw), {}
        for at, label in enumerate(dict.fromkeys("".join(terms).replace(".", ""))):
            is_repeated = any(term.count(label) > 1 for term in (*terms, output))
            sizes[label] = lengths.pick(
                f"length{at}", [n for n in SHORT if n < 9 or not is_repeated]
            )
        ellipses: list[Shape] = [(), ()]
        if "..." in output:
            # TensorFlow takes a diagonal of at most six axes.
            rank = min(draw.pick("ellipsis rank", [1, 1, 2, 2, 3, 0]), 6 - len(sizes))
            ellipses = broadcasting_shapes(draw, lengths.several("dim", rank), 2)
        shapes = []
        for term, ellipsis in zip(terms, ellipses, strict=False):
            before, dots, after = term.partition("...")
            middle = ellipsis if dots else ()
            shapes.append((*(sizes[s] for s in before), *middle, *(sizes[s] for s in after)))
        return self._case(draw, f"{','.join(terms)}->{output}", shapes)

    def _case(self, draw: Draw, equation: str, shapes: Sequence[Shape]) -> Case:
        return Case({"inputs": self.data(draw, *shapes)}, {"equation": equation.encode()})

    def breaking(self, rule: str, draw: Draw) -> Case:
        equation = draw.pick("bad equation", list(_BROKEN[rule]))
        return self._case(draw, equation, _BROKEN[rule][equation])

    def broken_rules(self, case: Case) -> Sequence[str]:
        rule = _read(case)[1]
        return [rule] if rule else []

    def output_size(self, case: Case) -> int:
        return math.prod(_read(case)[0].shape)

    def sweeps(self) -> Iterator[Pins]:
        plain = {"ellipsis rank": 2, "dim0": 2, "dim1": 3, "broadcast": False}
        yield from self.sweep((_written(text, 2, 3, 4, 5, 2) for text in KNOWN), **plain)
        # Equal lengths hide a wrong order of axes from a check of shapes.
        cubes = "abc->bca", "ab,cb->ca", "abc,bad->dca", "aA,Ab->ba", "zy,yx->zx"
        yield from self.sweep(_written(text, 3, 3, 3, 3) for text in cubes)
        spread = {**plain, "broadcast": True, **_written("...ab,...bc->...ac", 2, 3, 4)}
        yield from self.sweep([spread], thin0=[(0,), (1,)], thin1=[(), (1,)], lacks0=0, lacks1=0)
        yield from self.sweep([spread], thin0=[()], thin1=[()], lacks0=(0, 1), lacks1=(1, 2))
        sizes = stretched((2, 3, 5, 4), [0, 1, 16, 33, 257])
        yield from self.sweep(_written("abc,acd->abd", *each) for each in sizes)
        yield from self.sweep([_written("ab,bc->ac", 2, 301, 3)], dtype=self.dtypes)
        moves = (_written(text, 4, 5) for text in ("ab->ba", "ab->a", "aab->ab", "a,b->ab"))
        yield from self.sweep(moves, values="adjacent", dtype=self.dtypes[1:4:2])
        yield from self.sweep([_written("ab,cb->ca", 5, 9, 7)], special="NaN", position="anywhere")
        long = [_written("a,a->", 70_003), _written("ab->a", 2, 4099), _written("aa->", 67)]
        yield from self.sweep(
            [*long, _written("a,b->ab", *FEATURE_MAP), _written("ab->ba", 67, 131)]
        )

    def regions(self, case: Case) -> Regions:
        read, text, results = _read(case)[0], case["equation"], self.output_size(case)
        first, *others = map(set, read.operands or [[]])
        shared = {
            label for label in first.intersection(*others) if others and isinstance(label, str)
        }
        order = [label for label in dict.fromkeys(chain(*read.operands)) if label in read.output]
        axes = zip(chain(*read.operands), chain(*(t.shape for t in case["inputs"])), strict=False)
        features = {
            "one operand": len(read.operands) == 1,
            "two operands": len(read.operands) == 2,
            "an upper-case label": text != text.lower(),
            "an ellipsis": b"..." in text,
            "an ellipsis after a label": any(
                t.find(b"...") > 0 for t in text.replace(b"->", b",").split(b",")
            ),
            "a broadcast ellipsis": any(read.lengths[label] != length for label, length in axes),
            "a label repeated in an operand": any(len(set(t)) < len(t) for t in read.operands),
            "a label repeated in the output": len(set(read.output)) < len(read.output),
            "a label summed in one operand": any(map(read.summed_alone, range(len(read.operands)))),
            "a contracted label": bool(shared - set(read.output)),
            "several contracted labels": len(shared - set(read.output)) > 1,
            "a batch label": bool(shared & set(read.output)),
            "a reordered output": order != list(dict.fromkeys(read.output)),
            "a scalar operand": [] in read.operands,
            "a scalar output": not read.output,
        }
        return (
            {f"equation: {label}": held for label, held in features.items()}
            | ladder("terms", "term{s} in each result", _term_count(case), 16)
            | ladder("results", "result{s}", results, 16)
            | {"shape: no elements": not results, "shape: some elements": results > 0}
            | {"axes: an empty axis": not _term_count(case)}
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        """Drops a label from the equation, or halves its length."""
        read, _ = _read(case)
        for label, length in read.lengths.items():
            drops = [0] if length and isinstance(label, str) else []
            cuts: Sequence[int | slice] = [*drops, *halves(length)]
            for cut in cuts:
                operands = []
                for operand, labels in zip(case["inputs"], read.operands, strict=True):
                    for axis in reversed(range(operand.ndim)):
                        if labels[axis] == label and operand.shape[axis] == length:
                            operand = along(operand, axis, cut)
                    operands.append(operand)
                gone = str(label).encode("latin-1") if cut == 0 else b""
                yield case.having(inputs=operands, equation=case["equation"].replace(gone, b""))


def einsum(name: str) -> Op:
    """Summing over one operand first takes no more roundings than there are terms."""
    return _Einsum(name, tolerance=accumulated(_term_count)).op()
