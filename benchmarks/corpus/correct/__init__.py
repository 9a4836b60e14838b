"""Correct NumPy ports, one file an op. Each flushes subnormals throughout or keeps them throughout.

To report a finding against any of them under the `portable` profile is a false alarm.
"""

from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast

__all__ = [
    "bincount",
    "complex_abs",
    "dense_bincount",
    "ragged_range",
    "string_to_hash_bucket_fast",
]
