"""Faulty NumPy ports written after the generators, and without sight of them, one file an op.

Their first-try score estimates how the suite does on mistakes that nobody told it about.
"""

# ruff: noqa: F401 (a module registers its ports when it is imported)
from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast
