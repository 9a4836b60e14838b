import numpy as np
import pytest

from kernelparity import gpu_wgpu
from tests.gpu_wgpu.samples import assert_agrees, strings_of

OP = "string_to_hash_bucket_fast"


@pytest.mark.parametrize("buckets", [1, 3, 1000, 2**32 - 1, 2**32, 2**32 + 1, 2**62, 2**63 - 1])
def test_every_length_at_every_alignment(adapter, oracle, buckets):
    rng = np.random.default_rng(0)
    strings = strings_of(rng, rng.permutation(np.repeat(np.arange(330), 24)))
    assert_agrees(oracle, OP, input=strings, num_buckets=buckets)


def test_strings_past_mesas_loop_cap(adapter, oracle):
    sizes = [5, 8_000_000, 2**20, 2**20 + 1, 70]
    assert_agrees(
        oracle, OP, input=strings_of(np.random.default_rng(1), sizes), num_buckets=2**63 - 1
    )


def test_groups_and_pieces_at_each_edge(small_pages, oracle):
    rng = np.random.default_rng(2)
    around_pieces = [
        piece + extra for piece in (2048, 4096) for extra in (-1, 0, 1, 63, 64, 65, 128)
    ]
    sizes = [
        *[0] * 600,
        *rng.permutation([*rng.integers(0, 40, 1500), *around_pieces]),
        2048,
        2044,
        1,
    ]
    assert_agrees(oracle, OP, input=strings_of(rng, sizes), num_buckets=2**61 - 1)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (2, 3)])
def test_shape_is_kept(oracle, shape):
    assert_agrees(oracle, OP, input=np.full(shape, b"a", object), num_buckets=1000)


def test_text_is_hashed_as_utf8(oracle):
    expected = oracle.string_to_hash_bucket_fast(
        input=np.array([b"\xc3\xa9\0"], object), num_buckets=1000
    )
    assert gpu_wgpu.string_to_hash_bucket_fast(["é\0"], 1000) == expected
