"""Correct NumPy ports, one file an op. Each flushes subnormals throughout or keeps them throughout.

To report a finding against any of them under the `portable` profile is a false alarm.
"""

# ruff: noqa: F401 (a module registers its ports when it is imported)
from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast
