from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelparity.core.arguments import as_num_buckets, as_strings
from kernelparity.reference.farmhash import fingerprint64


def string_to_hash_bucket_fast(input: Any, num_buckets: int) -> NDArray[np.int64]:
    """FarmHash Fingerprint64 of each string's bytes, unsigned, modulo `num_buckets`.

    `num_buckets` runs from 1 to 2^63-1. Bytes are never validated, and `str` is hashed as UTF-8
    without normalisation. The shape is kept.
    """
    buckets = np.uint64(as_num_buckets(num_buckets))
    strings, shape = as_strings(input)
    return (fingerprint64(strings) % buckets).astype(np.int64).reshape(shape)
