"""Correct ports of StringToHashBucketFast. The op has no allowance, so only the method differs."""

from benchmarks.corpus.calls import Array, Hash
from benchmarks.corpus.farmhash import FarmHash
from benchmarks.corpus.registry import correct_port


@correct_port
def hash_independent(call: Hash) -> Array:
    """A second implementation of FarmHash."""
    return FarmHash().buckets(call)
