from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernelparity.core.arguments import as_complex
from kernelparity.core.floats import flush


def complex_abs(x: ArrayLike) -> NDArray[Any]:
    """The magnitude of each element: float32 for complex64, float64 for complex128.

    Nothing overflows or underflows on the way. A subnormal part counts as zero, which changes
    normal results too. An infinite part beats a quiet NaN. The shape is kept.
    """
    x = as_complex(x)
    with np.errstate(all="ignore"):
        # Not np.abs, which has a less accurate formula of its own.
        return np.asarray(np.hypot(flush(x.real), flush(x.imag)))
