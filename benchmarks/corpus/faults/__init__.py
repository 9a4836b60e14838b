"""Faulty NumPy ports, one file an op. Each is right but for the mistake that its docstring names.

A witness is as small as its fault allows, so its largest tensor has `needs` elements.
"""

# ruff: noqa: F401 (a module registers its ports when it is imported)
from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast
