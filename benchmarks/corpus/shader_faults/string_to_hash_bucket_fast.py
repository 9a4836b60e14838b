"""Mutations of the shaders of StringToHashBucketFast."""

from benchmarks.corpus.calls import Array, Hash
from benchmarks.corpus.registry import fault
from benchmarks.corpus.shader_faults.mutation import run_mutated


@fault("easy", lambda: Hash.of([b"abcde"]))
def wgsl_hash_shifts_by_32(call: Hash) -> Array:
    """An aligned read shifts the next word out by 32 bits, which WGSL takes as a shift by 0."""
    return run_mutated(call, "farmhash", "(next << 1u) << (31u - bits)", "next << (32u - bits)")


@fault("medium", lambda: Hash.of([b"h"]))
def wgsl_hash_product_drops_carry(call: Hash) -> Array:
    """The high half of a product lacks the low words' carry, so a remainder can be too large."""
    return run_mutated(call, "word64", "word(multiply_u32(a.x, b.x).y)", "Word()")


@fault("hard", lambda: Hash.of([b"f"], 3 * 2**61))
def wgsl_hash_compares_signed(call: Hash) -> Array:
    """High words are compared as signed, so a remainder past 2^63 misses its last subtraction."""
    return run_mutated(call, "word64", "(a.y < b.y)", "(i32(a.y) < i32(b.y))")


@fault("very hard", lambda: Hash.of([b"a" * (2**20 + 65)]))
def wgsl_hash_forgets_earlier_pieces(call: Hash) -> Array:
    """Each 1 MiB piece of a long string starts from a fresh state."""
    return run_mutated(call, "long_string", "parameters.is_first != 0u", "true")
