"""joblib's Dask backend, made to outlast a worker. Importing this needs Dask."""

import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from typing import Any
from uuid import uuid4

import cloudpickle
import dask
from dask.sizeof import sizeof
from distributed import Future, KilledWorker
from distributed.comm import CommClosedError
from joblib._dask import DaskDistributedBackend

from .shares import within_share

_GONE = "The Dask scheduler went away, or ended the work."
_SCATTERED_BYTES = 1000  # joblib would scatter any argument that is larger.


class Backend(DaskDistributedBackend):
    """Differs from ``backend="dask"`` where that loses data, hangs or stays at home."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._arguments: dict[int, tuple[Any, list[Future]]] = {}
        self._n_threads = 0

    def check_cluster(self) -> None:
        """Refuse a cluster that has no workers, or not this version of cfrcf."""
        try:
            self.effective_n_jobs(-1)
        except TimeoutError:
            raise ConnectionError(
                "The Dask cluster has no workers. Start one with: dask worker "
                f"{self.client.scheduler.address}"
            ) from None
        found = self.client.run(version, "cfrcf", on_error="return")
        places = {f"worker {address}": answer for address, answer in found.items()}
        try:
            places["scheduler"] = self.client.run_on_scheduler(version, "cfrcf")
        except ImportError as error:
            places["scheduler"] = error
        ours = version("cfrcf")
        for place, theirs in places.items():
            if theirs != ours:
                has = f"cfrcf {theirs}" if isinstance(theirs, str) else "no cfrcf"
                raise ValueError(
                    f"The Dask {place} has {has}. Install cfrcf {ours} there, and "
                    "start it again."
                )

    def send(self, value: Any) -> list[Future]:
        """Put a value on the cluster while the result lives; its first item is it.

        Scattered data dies with the worker that holds it. This is a task, which the
        scheduler can run again.
        """
        key = f"cfrcf-input-{uuid4().hex}"
        with dask.config.set(
            {"distributed.admin.large-graph-warning-threshold": 2**62}
        ):
            future = self.client.submit(pickle.loads, cloudpickle.dumps(value), key=key)
        # Between two tasks, Dask takes a worker's copy away unless as many tasks wait
        # for it as there are copies. These wait for ever, for a resource nobody has.
        copies = [future] * self._n_threads
        options = {"key": "cfrcf-hold", "resources": {"cfrcf-hold": 1}, "pure": False}
        return [future, *self.client.map(id, copies, **options)]

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Count the cluster's threads, but never as 1, which joblib would run here."""
        try:
            self._n_threads = super().effective_n_jobs(n_jobs)
        except CommClosedError as error:
            raise ConnectionError(_GONE) from error
        return max(2, self._n_threads)

    def submit(self, func: Any, callback: Any = None) -> Any:
        """Send a batch, and call back also if Dask gives up on it."""
        func.items = [
            (
                partial(_call_within_share, function),
                [self._sent_once(value) for value in args],
                {name: self._sent_once(value) for name, value in kwargs.items()},
            )
            for function, args, kwargs in func.items
        ]
        future = super().submit(func, lambda result: None)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        """Return a batch's results, or say why there are none."""
        if isinstance(out.exception(), KilledWorker):
            raise ChildProcessError(
                "Each Dask worker that tried one task died, most likely for lack of "
                "memory. Raise the workers' --memory-limit, or lower their --nthreads."
            )
        if isinstance(result := out.result(), CancelledError):
            raise ConnectionError(_GONE)
        return super().retrieve_result_callback(result)

    def stop_call(self) -> None:
        """Free the arguments of the call that has ended."""
        super().stop_call()
        self._arguments.clear()

    def _sent_once(self, value: Any) -> Any:
        if id(value) not in self._arguments:
            if sizeof(value) <= _SCATTERED_BYTES:
                return value
            # The value is kept, so that no other can take its id.
            self._arguments[id(value)] = value, self.send(value)
        return self._arguments[id(value)][1][0]


def _call_within_share(
    function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    with within_share():
        return function(*args, **kwargs)
