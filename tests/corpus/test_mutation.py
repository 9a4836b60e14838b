"""A mutation of a shader applies to exactly one place, and to exactly one call."""

import pytest

from benchmarks.corpus.calls import Bincount, ComplexAbs
from benchmarks.corpus.shader_faults.mutation import StaleMutationError, run_mutated
from kernelparity import gpu_wgpu

pytestmark = pytest.mark.usefixtures("lavapipe")

FOUR = ComplexAbs.of([1, 2, 3, 4])


@pytest.mark.parametrize("text", ["no such text", "let "], ids=["missing", "ambiguous"])
def test_a_stale_mutation_fails_even_where_its_shader_is_not_used(text):
    with pytest.raises(StaleMutationError, match=r"farmhash\.wgsl holds"):
        run_mutated(FOUR, "farmhash", text, "")


def test_two_mutants_and_the_real_shader_each_keep_their_own_pipeline():
    for _ in range(2):
        assert gpu_wgpu.complex_abs(FOUR.x).tolist() == [1, 2, 3, 4]
        assert run_mutated(FOUR, "complex_abs64", "(q.zw)", "(q.xy)").tolist() == [1, 2, 3, 3]
        assert run_mutated(FOUR, "complex_abs64", "(q.zw)", "(p.xy)").tolist() == [1, 2, 3, 1]


def test_a_rejected_call_takes_its_mutation_with_it():
    with pytest.raises(ValueError, match="negative"):
        run_mutated(Bincount.of([-1], 1), "bincount_walk", "vec4u(1u)", "vec4u(2u)")
    assert gpu_wgpu.bincount(**Bincount.of([0], 1).arguments).tolist() == [1]
