"""Keep small networks off torch's thread pool."""

from contextlib import AbstractContextManager

from ..parallel import torch_threads


def one_thread() -> AbstractContextManager[None]:
    """Run torch on one thread, then restore the caller's setting.

    Its threads meet after every operation, and spin while they wait. With operations
    this small, one busy core elsewhere then makes all of them twenty times slower.
    """
    return torch_threads(1)
