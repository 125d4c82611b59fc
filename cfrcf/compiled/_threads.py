"""Run GIL-free work on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache

from joblib.parallel import get_active_backend

from ..parallel.shares import core_share, cpu_count


@cache
def _pool(n_threads: int, process: int) -> ThreadPoolExecutor:
    """Keep threads between calls. A forked process has none, and gets its own."""
    return ThreadPoolExecutor(n_threads, "cfrcf")


def _count_threads(n_jobs: int | None) -> int:
    """Read `n_jobs` as threads here, where joblib's backend might count a cluster's."""
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: give 1 or more, or -1 for all cores.")
    if n_jobs is None:
        n_jobs = min(get_active_backend()[1] or 1, cpu_count())
    share = core_share()
    if n_jobs < 0:
        return max(1, (share or cpu_count()) + 1 + n_jobs)
    return min(n_jobs, share or n_jobs)


def for_each(work: Callable[[int], None], count: int, n_jobs: int | None) -> None:
    """Call ``work(i)`` for each i below `count`, on `n_jobs` threads.

    joblib's own pool polls every 10 ms, which is longer than many whole jobs here.
    """
    indices = iter(range(count))

    def drain() -> None:
        try:
            for index in indices:
                work(index)
        finally:
            for _ in indices:  # After an error or Ctrl-C, leave nothing to the others.
                pass

    n_threads = _count_threads(n_jobs) if count > 1 else 1
    # The context tells a helper that it is in a Dask worker too.
    helpers = [
        _pool(n_threads - 1, os.getpid()).submit(copy_context().run, drain)
        for _ in range(min(n_threads, count) - 1)
    ]
    drain()
    for helper in helpers:
        if not helper.cancel():  # One that is still queued has nothing left to do.
            helper.result()
