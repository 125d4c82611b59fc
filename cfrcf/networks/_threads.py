"""Keep small networks off torch's thread pool."""

from contextlib import AbstractContextManager

from ..parallel import limit_threads


def one_thread() -> AbstractContextManager[None]:
    """Run torch and BLAS on one thread, then restore the caller's settings.

    torch's threads meet after every operation, and spin while they wait. With
    operations this small, one busy core elsewhere then makes all of them twenty times
    slower. BLAS rounds by its number of threads, so a model would differ on a worker.
    """
    return limit_threads(1)
