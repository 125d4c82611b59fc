"""Run one function on many items, wherever joblib is set to run things."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any

import joblib
import sklearn
from joblib.parallel import get_active_backend

from ..scale import is_settled, scale_is_settled
from .shares import within_share

# Enough that workers seldom wait for a round's last task, and few enough to hold.
_TASKS_PER_ROUND_AND_JOB = 3


class Tasks:
    """The place that `n_jobs` and ``joblib.parallel_config`` choose for some work.

    Attributes
    ----------
    n_jobs : int
        How many tasks run at once. With 1 they run in this thread, without joblib.
    is_remote : bool
        Whether they go to a Dask cluster, which may not see this machine's files.
    """

    def __init__(self, n_jobs: int | None) -> None:
        active, _ = get_active_backend()
        self.is_remote = n_jobs != 1 and hasattr(active, "client")
        self._backend: Any = None
        if self.is_remote:
            from ._backend import Backend

            self._backend = Backend(
                client=active.client,
                wait_for_workers_timeout=active.wait_for_workers_timeout,
                **active.submit_kwargs,
            )
            self._backend.check_cluster()
            self.n_jobs = self._backend.effective_n_jobs(n_jobs)
        else:
            self.n_jobs = joblib.effective_n_jobs(n_jobs)

    def in_order(
        self, function: Callable[[Any, Any], Any], common: Any, items: Iterable[Any]
    ) -> Generator[Any, None, None]:
        """Yield ``function(common, item)`` for each item, holding only a few at once.

        `common` travels to a Dask worker once.
        """
        if self.n_jobs == 1:
            yield from (function(common, item) for item in items)
            return
        rest, n_tasks = iter(items), _TASKS_PER_ROUND_AND_JOB * self.n_jobs
        # In lists, since joblib would run ahead of a slow reader of its results, and
        # takes in no result while it makes an item, which may itself wait for one.
        with self._runner(function, common, "generator") as run:
            upcoming = list(islice(rest, n_tasks))
            while upcoming:
                results, upcoming = run(upcoming), []
                with closing(results):
                    for result in results:
                        yield result
                        upcoming += islice(rest, 1)  # While the workers are busy.

    def as_finished(
        self, function: Callable[[Any, Any], Any], common: Any, items: list[Any]
    ) -> Iterator[Any]:
        """Start all of the tasks at once, and yield each result as it arrives."""
        with self._runner(function, common, "generator_unordered") as run:
            yield from run(items)

    @contextmanager
    def _runner(
        self, function: Callable[[Any, Any], Any], common: Any, return_as: str
    ) -> Iterator[Callable[[list[Any]], Generator[Any, None, None]]]:
        task = partial(_run, sklearn.get_config(), is_settled(), function)
        with ExitStack() as stack:
            if self.is_remote:
                futures = self._backend.send(common)
                common = futures[0]
                stack.callback(_cancel, self._backend.client, futures)
            parallel = joblib.Parallel(
                self.n_jobs, self._backend, return_as, pre_dispatch="all", batch_size=1
            )
            stack.enter_context(parallel)
            # Inside the function, an item is out of reach of joblib's scattering.
            yield lambda items: parallel(
                joblib.delayed(partial(task, item))(common) for item in items
            )


def _cancel(client: Any, futures: list[Any]) -> None:
    """Free the input, and with it any tasks that an error has left waiting."""
    if client.status == "running":
        client.cancel(futures)


def _run(
    config: dict[str, Any],
    settled: bool,
    function: Callable[[Any, Any], Any],
    item: Any,
    common: Any,
) -> Any:
    """Run a task with the settings that do not travel by themselves."""
    with (
        sklearn.config_context(**config),
        scale_is_settled(settled),
        # Or a forest would hand each of its trees back to the cluster.
        joblib.parallel_config(backend="sequential"),
        within_share(),
    ):
        return function(common, item)
