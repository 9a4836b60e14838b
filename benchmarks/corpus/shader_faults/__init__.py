"""Mutations of our own WGSL, run on the adapter, one file an op.

The witnesses are made for lavapipe, which runs eight invocations in step and leaves workgroup
memory as it finds it. A race or an uncleared tile may need another input on another adapter.
"""

# ruff: noqa: F401 (a module registers its ports when it is imported)
from . import bincount, complex_abs, dense_bincount, ragged_range, string_to_hash_bucket_fast
