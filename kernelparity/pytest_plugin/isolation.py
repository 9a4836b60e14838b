"""Our code shares pytest's process with the user's, whose global settings must not reach it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def own_settings() -> Iterator[None]:
    """Overflow and NaN are what we test, and `legacy` changes how a single number is printed."""
    with (
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        np.printoptions(legacy=False),
    ):
        yield
