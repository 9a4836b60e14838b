"""The ready-made tolerances accept other correct ways to work out an op, on every style of data."""

import itertools

import numpy as np
import pytest

from kernelparity.core import dtypes
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.floats import by_parts, flush, is_flushed, widen
from kernelparity.generation.numbers import STYLES, in_style
from kernelparity.ops import Op, accumulated, accumulated_product, subnormals, ulps

LAST_AXIS = np.array(1, np.int32)


def op_of(name, rule):
    return Op(name=name, inputs={}, outputs=["y"], valid=None, rule=rule)


def keep(x):
    return x


def flushed(x):
    return by_parts(flush, x) if is_flushed(x.dtype) else x


def folded(combine, terms, then):
    """Over the last axis, one term after another, with `then` applied to each partial result."""
    result = then(terms[..., 0])
    for index in range(1, terms.shape[-1]):
        result = then(combine(result, then(terms[..., index])))
    return result


def in_any_order(combine, x):
    for terms, then in itertools.product(
        [x, x[:, ::-1], np.take_along_axis(x, np.argsort(x), 1)], [keep, flushed]
    ):
        yield folded(combine, terms, then)
    yield combine.reduce(x, axis=1)
    yield combine.reduce(widen(x), axis=1)


def means(x):
    count = x.dtype.type(x.shape[1])
    yield from (total / count for total in in_any_order(np.add, x))
    yield from in_any_order(np.add, x / count)


def matrix_products(a, b):
    yield a @ b
    yield widen(a) @ widen(b)
    for then in keep, flushed:
        yield folded(np.add, (then(a)[:, None] * then(b).T)[..., ::-1], then)
    fused = widen(a)[:, None] * widen(b).T
    total = np.zeros(fused.shape[:2], a.dtype)
    for term in np.moveaxis(fused, 2, 0):
        total = (total + term).astype(a.dtype)
    yield total


def elementwise(function):
    def answers(*inputs):
        for before, after in itertools.product([keep, flushed], repeat=2):
            yield after(function(*map(before, inputs)))
        yield function(*map(widen, inputs))

    return answers


def reduction(draw):
    return {"input": draw((40, 5)), "axis": LAST_AXIS}


def unary(draw):
    return {"x": draw((200,))}


def binary(draw):
    return {"x": draw((200,)), "y": draw((200,))}


def matrices(draw):
    return {"a": draw((8, 4)), "b": draw((4, 8))}


INEXACT = dtypes.FLOATS + dtypes.COMPLEX
OPS = {
    "Sum": (accumulated(5), INEXACT, reduction, lambda x, _: in_any_order(np.add, x)),
    "Mean": (accumulated(5, scaled=True), dtypes.FLOATS, reduction, lambda x, _: means(x)),
    "Prod": (accumulated_product(5), INEXACT, reduction, lambda x, _: in_any_order(np.multiply, x)),
    "MatMul": (accumulated(4), INEXACT, matrices, matrix_products),
    "AddV2": (subnormals(), INEXACT, binary, elementwise(np.add)),
    "Mul": (subnormals(), dtypes.FLOATS, binary, elementwise(np.multiply)),
    "RealDiv": (ulps(1), dtypes.FLOATS, binary, elementwise(np.divide)),
    "Less": (subnormals(), dtypes.FLOATS, binary, elementwise(np.less)),
    "Tanh": (ulps(8), dtypes.FLOATS, unary, elementwise(np.tanh)),
    "Log": (ulps(8), dtypes.FLOATS, unary, elementwise(np.log)),
    "Exp": (ulps(8), dtypes.FLOATS, unary, elementwise(np.exp)),
}


@pytest.mark.parametrize(("name", "dtype"), [(name, d) for name in OPS for d in OPS[name][1]])
@np.errstate(all="ignore")
def test_no_correct_answer_is_blamed(worker, name, dtype):
    rule, _, inputs, answers = OPS[name]
    op = op_of(name, rule)
    comparator = worker.oracle.comparator(op, "portable", Capabilities())
    rng = np.random.default_rng(0)
    for style in [*STYLES, "mixed", "mixed"]:

        def draw(shape, style=style):
            styles = STYLES if style == "mixed" else [style]
            pool = [in_style(each, rng, np.dtype(dtype), np.prod(shape)) for each in styles]
            return rng.permutation(np.concatenate(pool))[: np.prod(shape)].reshape(shape)

        case = Case(inputs(draw))
        expected = worker.oracle.answer(op, case, 1000)
        (want,) = expected.outputs
        for way, answer in enumerate(answers(*case.inputs.values())):
            got = answer.astype(want.dtype)
            verdict = comparator(case, expected, Outcome("ok", (got,)))
            at = verdict.wrong_at
            assert not verdict.kind, (style, way, at, want.flat[at], got.flat[at])
            assert not verdict.unjudged
