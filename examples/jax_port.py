"""JAX's nearest functions, as a port: `kernelparity check examples/jax_port.py`.

The wrappers add no checks of their own, so the findings are what moving to JAX would change.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

# Otherwise JAX narrows 64-bit inputs without a word.
jax.config.update("jax_enable_x64", True)

VERSIONS = {"jax": jax.__version__, "device": jax.default_backend()}


def bincount(arr: NDArray[Any], size: NDArray[Any], weights: NDArray[Any]) -> jax.Array:
    if size.ndim:
        raise NotImplementedError("length is a plain int in JAX")
    addends = weights.ravel() if weights.size else None
    try:
        return jnp.asarray(_bincount(arr.ravel(), addends, int(size), weights.dtype))
    except TypeError as error:  # how JAX refuses a shape
        raise ValueError(error) from None


def complex_abs(x: NDArray[Any]) -> jax.Array:
    return jnp.abs(x)


# One compilation for each shape, instead of one for each of the steps inside.
@jax.jit(static_argnums=(2, 3))
def _bincount(arr: jax.Array, weights: jax.Array | None, size: int, dtype: np.dtype[Any]) -> Any:
    return jnp.bincount(arr, weights, length=size).astype(dtype)
