"""What the Numba kernels share: their decorator, SIMD vectors and threads."""

from ._kernel import kernel, read_only
from ._threads import for_each

__all__ = ["for_each", "kernel", "read_only"]
