"""NumPy kernels that equal TensorFlow's CPU kernels bit for bit (observed in 2.22).

They take NumPy arrays, lists, `str` and plain numbers. What TensorFlow rejects raises a
`ValueError` that names the argument, and so does an output of more than 2 GiB.
"""

from kernelparity.reference.bincount import bincount
from kernelparity.reference.complex_abs import complex_abs
from kernelparity.reference.dense_bincount import dense_bincount
from kernelparity.reference.ragged_range import ragged_range
from kernelparity.reference.string_to_hash_bucket_fast import string_to_hash_bucket_fast

__all__ = [
    "bincount",
    "complex_abs",
    "dense_bincount",
    "ragged_range",
    "string_to_hash_bucket_fast",
]
