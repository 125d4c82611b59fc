"""Connect to a Dask cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib

from ..extras import import_extra


@contextmanager
def on_cluster(scheduler: Any, timeout: float = 10) -> Iterator[None]:
    """Run the block's joblib work on a Dask cluster.

    This is ``joblib.parallel_config(backend="dask")``, except that it checks the
    cluster first, and that scikit-learn's own searches outlast a worker's death too.

    Parameters
    ----------
    scheduler : str or distributed.Client
        An address, such as ``tcp://127.0.0.1:8786``, or a client, which stays open.
    timeout : float, default=10
        The seconds to wait for the scheduler, and again for a first worker.

    Raises
    ------
    ConnectionError
        If the scheduler does not answer, or has no workers.
    ValueError
        If the scheduler or a worker lacks this version of cfrcf, or if a ``tls://``
        address has no certificate in Dask's configuration.
    """
    distributed = import_extra("distributed", "dask")
    from ._backend import Backend

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            if str(scheduler).startswith("tls://"):
                _check_certificate(str(scheduler))
            try:
                # A Client that fails on a malformed address takes long to close.
                distributed.comm.get_address_host(str(scheduler))
                client = stack.enter_context(
                    distributed.Client(
                        str(scheduler), timeout=timeout, set_as_default=False
                    )
                )
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                cause = " ".join(str(error).split()).rstrip(".")
                raise ConnectionError(
                    f"Cannot reach a Dask scheduler at {scheduler}: {cause}. Give the "
                    "address that 'dask scheduler' printed."
                ) from error
        backend = Backend(client=client, wait_for_workers_timeout=timeout)
        backend.check_cluster()
        stack.enter_context(joblib.parallel_config(backend=backend))
        yield


def _check_certificate(address: str) -> None:
    """Without one, a Client fails obscurely and then holds up the program's exit."""
    import dask
    from distributed import Security

    if dask.config.get("distributed.client.security-loader"):
        return  # The Client asks it for one.
    with suppress(OSError):  # A file is missing, or is no certificate.
        if Security().get_connection_args("client")["ssl_context"]:
            return
    raise ValueError(
        f"{address} needs a certificate, and none could be read. Name its files in "
        "the variables DASK_DISTRIBUTED__COMM__TLS__CA_FILE, ...__TLS__CLIENT__CERT "
        "and ...__TLS__CLIENT__KEY."
    )
