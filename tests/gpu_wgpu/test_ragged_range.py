import itertools

import numpy as np
import pytest

from kernelparity import gpu_wgpu
from tests.gpu_wgpu.samples import FLOAT_DTYPES, NUMBER_DTYPES, assert_agrees, special_floats


def assert_rows_agree(oracle, dtype, starts, limits, deltas, splits="int64"):
    rows = {"starts": starts, "limits": limits, "deltas": deltas}
    rows = {name: np.asarray(value).astype(dtype) for name, value in rows.items()}
    assert_agrees(oracle, "ragged_range", **rows, Tsplits=np.dtype(splits))


def mixed_rows(rng, rows):
    """Short, empty and backward rows, in both directions."""
    starts, deltas = rng.uniform(-50, 50, rows), rng.uniform(1, 4, rows) * rng.choice([-1, 1], rows)
    return starts, starts + deltas * rng.choice([-3, 0, 0, 0, 1, 2.5, 17, 90], rows), deltas


@pytest.mark.parametrize("dtype", NUMBER_DTYPES)
def test_more_rows_than_one_level_of_blocks(adapter, oracle, dtype):
    assert_rows_agree(oracle, dtype, *mixed_rows(np.random.default_rng(0), 66_000), "int32")


@pytest.mark.parametrize("dtype", NUMBER_DTYPES)
@pytest.mark.parametrize("rows", [0, 1, 511, 512, 1024, 1500])
def test_spans_pages_and_scalars(small_pages, oracle, dtype, rows):
    starts, limits, deltas = mixed_rows(np.random.default_rng(rows), rows)
    assert_rows_agree(oracle, dtype, starts, limits, deltas)
    assert_rows_agree(oracle, dtype, 3, limits, 2, "int32")
    assert_rows_agree(oracle, dtype, starts, 0, deltas)
    assert_rows_agree(oracle, dtype, 0, rows * 7, 2)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integer_spans_that_overflow(adapter, oracle, dtype):
    top = int(np.iinfo(dtype).max)
    edges = [
        -top - 1,
        -top,
        -top // 3,
        -5,
        -1,
        0,
        1,
        2,
        2**16,
        top // 1000,
        top // 2 + 1,
        top - 1,
        top,
    ]
    rows = [r for r in itertools.product(edges, repeat=3) if r[2] and (r[1] - r[0]) // r[2] < 3000]
    assert_rows_agree(oracle, dtype, *np.array(rows, dtype).T)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@np.errstate(all="ignore")
def test_special_floats(adapter, oracle, dtype):
    rows = np.array(list(itertools.product(special_floats(dtype), repeat=3)))
    starts, limits, deltas = rows.T
    backward = np.where(deltas > 0, limits < starts, limits > starts) & ~np.isnan(deltas)
    short = np.abs((limits - starts) / deltas) < 100
    accepted = (np.abs(deltas) >= np.finfo(dtype).tiny) & (backward | short)
    assert_rows_agree(oracle, dtype, *rows[accepted].T)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
def test_jumps_equal_repeated_addition(adapter, oracle, dtype):
    """Deltas of a few spacings and a half tie, and rows run up and down through powers of two."""
    rng, info, rows = np.random.default_rng(1), np.finfo(dtype), 600
    power = rng.choice([1.0, 2.0**40, float(info.tiny) * 2 ** (info.nmant + 3)], rows)
    spacings = rng.choice([0.25, 0.5, 0.75, 1, 1.5, 2.5, 3, 3.3, 6, 1001.5], rows)
    deltas = power * info.eps * spacings * rng.choice([-1, 1], rows)
    lengths = rng.integers(1, 5000, rows)
    centres = power * rng.choice([-2, -1, 0, 1, 2], rows)
    starts = centres - deltas * lengths * rng.random(rows)
    assert_rows_agree(oracle, dtype, starts, starts + deltas * lengths, deltas)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
def test_rows_that_are_flushed_or_overflow_on_the_way(adapter, oracle, dtype):
    tiny, largest = float(np.finfo(dtype).tiny), float(np.finfo(dtype).max)
    ulp = largest - float(np.nextafter(np.finfo(dtype).max, 0))
    starts = [-150.5 * tiny, 150.5 * tiny, tiny / 2, largest - 600 * ulp]
    limits = [99 * tiny, -99 * tiny, 99 * tiny, largest]
    assert_rows_agree(oracle, dtype, starts, limits, [1.25 * tiny, -tiny, tiny, 0.6 * ulp])


@pytest.mark.parametrize(
    ("row", "dtype", "complaint"),
    [
        ((1, 1, 0), "int32", "deltas must not be zero"),
        ((1, 1, 0), "int64", "deltas must not be zero"),
        ((0, 1, -0.0), "float64", "deltas must not be zero"),
        ((0, 1e-39, 1e-40), "float32", "deltas must not be zero or subnormal"),
        ((np.nan, 1, 1), "float32", "NaN or infinite"),
        ((1, 0, np.nan), "float64", "NaN or infinite"),
        ((np.inf, np.inf, 1), "float32", "NaN or infinite"),
        ((-3e38, 3e38, 2e38), "float32", "NaN or infinite"),
        ((0, 2**32 + 3, 1), "int64", "2 GiB"),
        ((0, 2**29 + 1, 1), "int32", "2 GiB"),
        ((0, [2**29] * 8, 1), "int32", "2 GiB"),
        ((0, [2**22] * 1024, 1), "int32", "2 GiB"),
    ],
)
def test_rejections(row, dtype, complaint):
    with pytest.raises(ValueError, match=complaint):
        gpu_wgpu.ragged_range(*(np.array(value, dtype) for value in row))
