"""joblib's Dask backend, made to outlast a worker. Importing this needs Dask."""

import asyncio
import concurrent.futures
import pickle
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any
from uuid import uuid4

import cloudpickle
import dask
from dask.sizeof import sizeof
from distributed import Future, KilledWorker
from distributed.comm import CommClosedError
from joblib._dask import Batch, DaskDistributedBackend
from joblib._utils import _TracebackCapturingWrapper

from .shares import within_share

_GONE = "The Dask scheduler went away or ended the work, or the client was closed."
_SMALL_BYTES = 1000  # An argument up to this size travels with each task.


class Backend(DaskDistributedBackend):
    """Differs from ``backend="dask"`` where that loses data, hangs or stays at home."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._arguments: dict[int, tuple[Any, list[Future]]] = {}
        self._n_threads = 0
        # joblib's callbacks wait for a lock, which Dask's loop must never do.
        self._callback_thread = concurrent.futures.ThreadPoolExecutor(1)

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
        if self.client.status == "closed":
            raise ConnectionError(_GONE)
        try:
            self._n_threads = super().effective_n_jobs(n_jobs)
        except CommClosedError as error:
            raise ConnectionError(_GONE) from error
        return max(2, self._n_threads)

    def start_call(self) -> None:
        """Leave out joblib's collector of results, since `submit` fetches them."""

    def submit(self, func: Any, callback: Any = None) -> Any:
        """Send a batch, and call back however it ends."""
        try:
            fetch = _result_of(self._send_batch(func.items))
            # If the client closes, this is cancelled; a blocking fetch would hang.
            future = asyncio.run_coroutine_threadsafe(
                fetch, self.client.loop.asyncio_loop
            )
        except Exception as error:
            # joblib also submits from callbacks, where it would miss this and wait.
            future = concurrent.futures.Future()
            future.set_exception(error)
        future.add_done_callback(partial(self._callback_thread.submit, callback))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        """Return a batch's results, or say why there are none."""
        try:
            results = out.result()
        except KilledWorker:
            raise ChildProcessError(
                "Each Dask worker that tried one task died, most likely for lack of "
                "memory. Raise the workers' --memory-limit, or lower their --nthreads."
            ) from None
        except (concurrent.futures.CancelledError, CommClosedError):
            raise ConnectionError(_GONE) from None
        return super().retrieve_result_callback(results)

    def stop_call(self) -> None:
        """Free the arguments of the call that has ended."""
        self._arguments.clear()

    def _send_batch(self, calls: list[Any]) -> Future:
        tasks = [
            (
                partial(_call_within_share, function),
                [self._sent_once(value) for value in args],
                {name: self._sent_once(value) for name, value in kwargs.items()},
            )
            for function, args, kwargs in calls
        ]
        # An error comes back as a result, or the worker would log the task's images.
        batch = _TracebackCapturingWrapper(Batch(tasks))
        key = f"cfrcf-batch-{uuid4().hex}"
        return self.client.submit(batch, tasks=tasks, key=key, **self.submit_kwargs)

    def _sent_once(self, value: Any) -> Any:
        if id(value) not in self._arguments:
            if sizeof(value) <= _SMALL_BYTES:
                return value
            # The value is kept, so that no other can take its id.
            self._arguments[id(value)] = value, self.send(value)
        return self._arguments[id(value)][1][0]


async def _result_of(future: Future) -> Any:
    return await future


def _call_within_share(
    function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    with within_share():
        return function(*args, **kwargs)
