"""Tensors that stay on the device, and what a caller may rely on between calls."""

import copy
import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kernelparity import gpu_wgpu
from kernelparity.gpu_wgpu import DeviceTensor, batch, selection, to_device
from kernelparity.gpu_wgpu.staging import Staging
from tests.gpu_wgpu.samples import NUMBER_DTYPES, assert_same_bits, random_bits

NO_WEIGHTS = np.empty(0, np.int32)


@pytest.mark.parametrize("dtype", NUMBER_DTYPES)
@pytest.mark.parametrize("count", [0, 1, 70_000, 9_000_001])
def test_a_round_trip_keeps_the_bits(dtype, count):
    array = random_bits(np.random.default_rng(count), dtype, count)
    assert_same_bits(to_device(array).numpy(), array)


def test_a_cards_way_of_staging_keeps_the_bits(monkeypatch):
    device = selection.current_device()
    monkeypatch.setattr(device, "_staging", Staging(device.gpu, discrete=True))
    array = random_bits(np.random.default_rng(0), "int32", 2**24 + 2**22 + 3)
    assert_same_bits(to_device(array).numpy(), array)


def test_ops_chain_without_leaving_the_device(oracle):
    _, values = gpu_wgpu.ragged_range(0, to_device([3, 5, 2]), 1)
    weights = gpu_wgpu.complex_abs(to_device(np.full(10, 3 + 4j, np.complex64)))
    sums = gpu_wgpu.bincount(values, 4, weights)
    assert isinstance(sums, DeviceTensor)
    assert_same_bits(sums.numpy(), np.float32([15, 15, 10, 5]))

    strings = np.array([[b"a", b""]], object)
    buckets = gpu_wgpu.string_to_hash_bucket_fast(to_device([["a", ""]]), 1000)
    assert_same_bits(
        buckets.numpy(), oracle.string_to_hash_bucket_fast(input=strings, num_buckets=1000)
    )
    assert gpu_wgpu.dense_bincount(buckets, 1000, []).numpy().sum() == 2


def test_views_and_read_only_arrays_are_read_and_left_alone():
    base = np.arange(24, dtype=np.int32).reshape(4, 6)
    base.flags.writeable = False
    for view in (
        base.T,
        base[::-1, ::2],
        base[:, 0],
        np.broadcast_to(base[1, 1], 5),
        base.astype(">i4"),
    ):
        expected = np.bincount(view.ravel(), view.ravel(), 24).astype(np.int32)
        assert_same_bits(gpu_wgpu.bincount(view, 24, view), expected)


def test_results_outlive_later_calls():
    on_host, on_device = gpu_wgpu.complex_abs([3 + 4j]), gpu_wgpu.complex_abs(to_device([5 + 12j]))
    for _ in range(3):
        gpu_wgpu.complex_abs([8 + 15j])
    assert (on_host[0], on_device.numpy()[0]) == (5, 13)


def test_a_rejection_is_raised_by_its_own_call_outside_a_batch():
    with pytest.raises(ValueError, match="arr must not hold a negative"):
        gpu_wgpu.bincount(to_device([1, -1]), 2, NO_WEIGHTS)


def test_a_batch_raises_its_first_rejection_as_it_ends():
    good, bad, finished = to_device([1]), to_device([-1]), []

    def calls():
        with batch():
            gpu_wgpu.bincount(good, 2, NO_WEIGHTS)
            gpu_wgpu.dense_bincount(bad, 2, NO_WEIGHTS)
            finished.append(gpu_wgpu.bincount(bad, 2, NO_WEIGHTS))

    with pytest.raises(ValueError, match="input must not hold a negative"):
        calls()
    assert finished
    assert gpu_wgpu.bincount(good, 2, NO_WEIGHTS).numpy().tolist() == [0, 1]


def test_a_long_batch_that_reuses_buffers_keeps_its_order():
    with batch():
        results = [gpu_wgpu.bincount(to_device([i % 7]), 7, [i + 1]) for i in range(1100)]
    for i in range(0, 1100, 13):
        assert results[i].numpy()[i % 7] == i + 1


def test_threads_take_turns():
    with ThreadPoolExecutor(4) as threads:
        sums = list(threads.map(lambda i: gpu_wgpu.bincount([0, 0], 1, [i, i])[0], range(200)))
    assert sums == list(range(0, 400, 2))


def test_a_tensor_in_a_reference_cycle_gives_back_a_usable_buffer():
    cycle = [to_device([1])]
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert to_device([2]).numpy() == [2]


def test_a_tensor_cannot_be_copied():
    with pytest.raises(TypeError, match="numpy"):
        copy.copy(to_device([1]))


def test_tensors_on_different_adapters_are_refused(monkeypatch):
    if len(adapters := gpu_wgpu.adapters()) < 2:
        pytest.skip("this needs two adapters")
    values = to_device([0])
    monkeypatch.setattr(selection, "_chosen", None)
    gpu_wgpu.use_adapter(adapters[-1]["name"])
    with pytest.raises(ValueError, match="different adapters"):
        gpu_wgpu.bincount(values, 1, to_device([1]))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: gpu_wgpu.string_to_hash_bucket_fast([1], 5), "input"),
        (lambda: gpu_wgpu.string_to_hash_bucket_fast(to_device([1]), 5), "input"),
        (lambda: gpu_wgpu.string_to_hash_bucket_fast(["a"], 0), "num_buckets"),
        (lambda: gpu_wgpu.complex_abs(to_device([1.5])), "x"),
        (lambda: gpu_wgpu.complex_abs(to_device(["a"])), "x"),
        (lambda: gpu_wgpu.bincount(to_device(np.zeros(1, np.int64)), 1, []), "arr"),
        (lambda: gpu_wgpu.bincount([0], -1, []), "size"),
        (lambda: gpu_wgpu.bincount([0], to_device(1), []), "size"),
        (lambda: gpu_wgpu.bincount([0], 2**31 - 1, []), "size"),
        (lambda: gpu_wgpu.bincount([0], 1, to_device([1, 2])), "weights"),
        (lambda: gpu_wgpu.bincount([0], 1, to_device([1j])), "weights"),
        (lambda: gpu_wgpu.dense_bincount([[[0]]], 1, []), "input"),
        (lambda: gpu_wgpu.ragged_range(to_device([0]), to_device([1.5]), 1), "limits"),
        (lambda: gpu_wgpu.ragged_range(0, 1, 1, np.float32), "Tsplits"),
    ],
)
def test_a_bad_argument_is_named(call, named):
    with pytest.raises(ValueError, match=rf"^{named}\b"):
        call()


def test_parameters_stay_right_as_their_buffer_fills_and_starts_over():
    strings, buckets = to_device([b"a"]), [*range(1, 4500), *range(1, 100)]
    with batch():
        hashes = [gpu_wgpu.string_to_hash_bucket_fast(strings, n) for n in buckets]
    fingerprint = 12917804110809363939  # of b"a"
    for i in [*range(0, 3950, 97), *range(3950, len(buckets))]:
        assert hashes[i].numpy() == [fingerprint % buckets[i]]
