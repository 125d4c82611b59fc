"""The decorator of every compiled kernel, and the form of its input."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from ..arrays import Array


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, free of the GIL, and cache it on disk."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package's folder nor the user's is writable.
        return njit(**options)(function)


def read_only(array: Array) -> Array:
    """Return `array` contiguous and read-only: Numba compiles anew for each form."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
