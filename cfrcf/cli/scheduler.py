"""The ``--scheduler`` option."""

import inspect
import logging
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from ..extras import import_extra

Address = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Run on this Dask cluster, such as tcp://127.0.0.1:8786. It gets the "
        "images.",
    ),
]


def with_scheduler(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option, and run it with that cluster as joblib's backend."""

    @wraps(command)
    def connected(*, scheduler: str | None, **options: Any) -> None:
        if scheduler is None:
            command(**options)
            return
        from ..parallel import on_cluster

        # Dask logs a traceback for each broken connection, where one line will do.
        silence = import_extra("distributed", "dask").utils.silence_logging_cmgr
        with silence(logging.CRITICAL), on_cluster(scheduler):
            command(**options)

    option = inspect.Parameter(
        "scheduler", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Address
    )
    own = inspect.signature(command).parameters.values()
    vars(connected)["__signature__"] = inspect.Signature([*own, option])
    return connected
