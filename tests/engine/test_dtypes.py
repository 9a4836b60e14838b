"""Every dtype is generated, encoded and compared."""

import numpy as np
import pytest

from kernelparity.comparison.comparator import differing
from kernelparity.core import dtypes
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, fingerprint
from kernelparity.core.encoding import DTYPES, decode_tensor, encode_tensor
from kernelparity.generation.draw import Draw
from kernelparity.generation.numbers import STYLES, numbers
from kernelparity.ops import Op

NUMERIC = dtypes.NUMBERS + dtypes.BOOL
IDENTITY = Op(name="Identity", inputs={"input": dtypes.ALL}, outputs=["output"], valid=None)


def drawn(name, style, count=400):
    draw = Draw(lambda options: 0, Capabilities(), {"values": style})
    return numbers(draw, dtypes.numpy_dtype(name), count)


def test_the_groups_hold_each_dtype_of_the_encoding_once():
    assert sorted(dtypes.ALL) == sorted(DTYPES)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NUMERIC)
def test_every_style_has_the_dtype_and_survives_encoding(name):
    for style in STYLES:
        values = drawn(name, style)
        assert (values.dtype.name, values.shape) == (name, (400,))
        assert style == "edges" or np.isfinite(values).all()
        assert fingerprint(decode_tensor(encode_tensor(values))) == fingerprint(values)


@pytest.mark.parametrize("name", dtypes.INTEGERS)
def test_integers_reach_both_ends_of_their_range(name):
    edges = drawn(name, "edges", 2000)
    assert (edges.min(), edges.max()) == (np.iinfo(name).min, np.iinfo(name).max)


@pytest.mark.parametrize("name", NUMERIC)
def test_tensorflow_gives_back_the_same_bits(worker, name):
    values = drawn(name, "edges")
    (copy,) = worker.oracle.answer(IDENTITY, Case({"input": values}), values.size).outputs
    assert fingerprint(copy) == fingerprint(values)


@pytest.mark.parametrize("name", dtypes.FLOATS + dtypes.COMPLEX)
def test_any_nan_matches_any_other_but_zeros_keep_their_sign(name):
    want = np.array([np.nan, 0.0, 1, np.nan], name)
    assert differing(want, np.array([-np.nan, -0.0, 1, np.inf], name)).tolist() == [1, 3]
