"""Faulty NumPy ports, one file an op. Each is right but for the mistake that its docstring names.

A witness is as small as its fault allows, so its largest tensor has `needs` elements.
"""

from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast

__all__ = [
    "bincount",
    "complex_abs",
    "dense_bincount",
    "ragged_range",
    "string_to_hash_bucket_fast",
]
