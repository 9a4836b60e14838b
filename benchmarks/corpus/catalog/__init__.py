"""Correct and faulty NumPy ports of the catalog's ops, one file a family.

The families' are the third batch. They were written without sight of the generators or the
tolerances, so their first-try score estimates both missed faults and false alarms.
`large_paths`, `shortcuts` and `special_paths` cut across the families.
"""

# ruff: noqa: F401 (a module registers its ports when it is imported)
from . import (
    binary,
    contraction,
    convolution,
    gather,
    large_paths,
    normalization,
    reduction,
    shortcuts,
    special_paths,
    top_k,
    unary,
)
