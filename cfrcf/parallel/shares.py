"""How much of its machine one task may use, in a Dask or a loky worker."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, lru_cache
from multiprocessing import current_process
from typing import Any

import joblib
from joblib.externals.loky.backend.process import LokyProcess
from threadpoolctl import ThreadpoolController

cpu_count = cache(joblib.cpu_count)

# Dask and loky set the first for their workers unless the user has; loky the second.
_SHARE_VARIABLES = "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"

_lock = threading.Lock()
_this_thread = threading.local()
# For each thread that is within a limit, the process's setting before any limit.
_torch_settings: list[int] = []
_blas_settings: list[Any] = []


def core_share() -> int | None:
    """Return how many threads a task may keep busy, or None outside a worker."""
    worker = _dask_worker()
    if worker is None and not isinstance(current_process(), LokyProcess):
        return None
    settings = (os.environ.get(name, "") for name in _SHARE_VARIABLES)
    allowed = min((int(text) for text in settings if text.isdigit()), default=1)
    n_tasks = 1 if worker is None else worker.state.nthreads
    return max(1, min(allowed, cpu_count() // n_tasks))


def memory_share() -> float:
    """Return the bytes at which this Dask worker is ended, or else infinity."""
    worker = _dask_worker()
    return (worker and worker.memory_manager.memory_limit) or math.inf


def within_share() -> AbstractContextManager[None]:
    """In a worker, hold torch, OpenMP and BLAS to `core_share` for a while."""
    n_threads = core_share()
    return nullcontext() if n_threads is None else limit_threads(n_threads)


@contextmanager
def limit_threads(n_threads: int) -> Iterator[None]:
    """Set the threads of torch, OpenMP and BLAS, then restore the caller's settings."""
    with _torch_threads(n_threads), _library_threads(n_threads):
        yield


@contextmanager
def _torch_threads(n_threads: int) -> Iterator[None]:
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    outer = getattr(_this_thread, "n_torch_threads", None)
    with _lock:
        own = torch.get_num_threads()  # Sets a new thread up now, rather than later.
        # Another thread may be in here already, and have changed the setting.
        _torch_settings.append(_torch_settings[0] if _torch_settings else own)
        torch.set_num_threads(n_threads)
    _this_thread.n_torch_threads = n_threads
    try:
        yield
    finally:
        _this_thread.n_torch_threads = outer
        with _lock:
            original = _torch_settings.pop()
            torch.set_num_threads(outer or original)


@contextmanager
def _library_threads(n_threads: int) -> Iterator[None]:
    """Limit OpenMP, which has a setting per thread, and BLAS, which has but one."""
    libraries = _libraries(len(sys.modules))
    with libraries.select(user_api="openmp").limit(limits=n_threads):
        with _lock:
            own = libraries.select(user_api="blas").limit(limits=n_threads)
            _blas_settings.append(_blas_settings[0] if _blas_settings else own)
        try:
            yield
        finally:
            with _lock:
                original = _blas_settings.pop()
                if not _blas_settings:
                    original.restore_original_limits()


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Search for thread pools again only after an import, since it is slow."""
    return ThreadpoolController()


def _dask_worker() -> Any:
    get_worker = getattr(sys.modules.get("distributed"), "get_worker", None)
    try:
        return get_worker and get_worker()
    except ValueError:
        return None
