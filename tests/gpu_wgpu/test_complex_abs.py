import numpy as np
import pytest

from kernelparity import gpu_wgpu
from tests.gpu_wgpu.samples import (
    FLOAT_DTYPES,
    assert_agrees,
    bits,
    every_pair,
    random_bits,
    special_floats,
)


def as_complex(re, im):
    return np.stack([re, im], axis=-1).view(f"c{2 * re.dtype.itemsize}")[..., 0]


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
class TestOnEachAdapter:
    def test_special_values(self, adapter, oracle, dtype):
        assert_agrees(oracle, "complex_abs", x=as_complex(*every_pair(special_floats(dtype))))

    @np.errstate(all="ignore")
    def test_every_magnitude_and_ratio_is_within_an_ulp(self, adapter, oracle, dtype):
        rng = np.random.default_rng(0)
        re = np.nan_to_num(random_bits(rng, dtype, 100_003))
        ratios = 2 ** rng.uniform(-np.finfo(dtype).nmant - 4, 0, re.size)
        x = as_complex(re, (re * ratios).astype(dtype))
        actual, expected = gpu_wgpu.complex_abs(x), oracle.complex_abs(x=x)
        assert np.abs(bits(actual).astype(np.int64) - bits(expected).astype(np.int64)).max() <= 1

    def test_overflows_on_the_same_inputs(self, adapter, oracle, dtype):
        info, rng = np.finfo(dtype), np.random.default_rng(1)
        top = 2 ** (info.nmant + 1)
        below = np.r_[1:2000, rng.integers(1, top // 4, 8000)]
        # In ULPs of the largest float, whose sum with half an ULP is the threshold.
        edge = np.sqrt((below - 0.5) * (2.0 * top - below - 0.5))
        ulp = 2.0 ** (info.maxexp - info.nmant - 1)
        im = (bits((edge * ulp).astype(dtype))[:, None] + np.arange(9, dtype=np.uint8) - 4).view(
            dtype
        )
        x = as_complex(np.broadcast_to(((top - below) * ulp).astype(dtype)[:, None], im.shape), im)
        overflows = np.isinf(oracle.complex_abs(x=x))
        assert 0.2 < overflows.mean() < 0.8
        np.testing.assert_array_equal(np.isinf(gpu_wgpu.complex_abs(x)), overflows)


def test_complex64_ties_round_to_even(adapter, oracle):
    m, n = every_pair(np.arange(2700, 3000))
    m += 400
    odd_past_2_24 = (m * m + n * n > 2**24) & ((m + n) % 2 == 1)
    x = ((m * m - n * n) + 2j * m * n)[odd_past_2_24].astype(np.complex64)
    assert x.size > 1000
    assert_agrees(oracle, "complex_abs", x=x)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1,), (5,), (512,), (3, 343)])
def test_shapes_and_pages(small_pages, oracle, dtype, shape):
    scales = np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape)
    assert_agrees(oracle, "complex_abs", x=np.asarray(scales * (3 - 4j), dtype))
