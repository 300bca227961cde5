"""Sends batches of runs to a Dask cluster."""

import asyncio
import functools
import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from flatout.engines.running import choose_engine
from flatout.errors import InputError, quoted
from flatout_app.extras import require
from flatout_app.release import exact_version

T = TypeVar("T")

_SECONDS_TO_CONNECT = 5
_INSTALL = "install the same Flatout on the scheduler and on every worker"


class ClusterError(InputError):
    """The cluster cannot do the work, though the question may be sound."""


@contextmanager
def cluster_pool(address: str, engine: str) -> Iterator[Executor]:
    """Dask runs a lost batch again elsewhere. A batch is pure, so the result is the same."""
    require("dask", "--scheduler")
    from distributed import KilledWorker

    # It would log a traceback for each failure that is named below.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    named = f"the Dask scheduler at {quoted(address)}"
    client = _connect(address, named)
    cluster = _Cluster(client, engine)
    try:
        if not client.nthreads():
            print(f"Work will wait: {named} has no workers yet.", file=sys.stderr)
        yield cluster
    except KilledWorker:
        raise ClusterError("a batch killed several Dask workers; give them more memory") from None
    except Exception as error:
        if isinstance(error, CancelledError) or client.status != "running":
            raise ClusterError(f"{named} was lost, or cancelled the work") from None
        if isinstance(error.__cause__ or error, ImportError):
            raise ClusterError(f"the cluster cannot load the work; {_INSTALL}") from None
        raise
    finally:
        cluster.shutdown()


def _connect(address: str, named: str) -> Any:
    import distributed

    mend = "give its address, such as tcp://127.0.0.1:8786"
    # Given no address, Dask would start a cluster of its own.
    if not address.strip():
        raise ClusterError(f"--scheduler is empty; {mend}")
    connect: Callable[..., Any] = distributed.Client
    try:
        return connect(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(f"cannot reach {named} ({error}); {mend}") from None


class _Cluster(Executor):
    """Dask's own executor mistakes a result for an error if its worker dies just as it arrives."""

    def __init__(self, client: Any, engine: str) -> None:
        self._client, self._engine = client, engine
        self._pending: set[Future[Any]] = set()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        call = functools.partial(fn, *args, **kwargs)
        release = exact_version()
        # Not pure: Dask would hash each batch, only to share it with other clients.
        task = self._client.submit(flatout_batch, release, self._engine, call, pure=False)
        future = asyncio.run_coroutine_threadsafe(_fetch(task), self._client.loop.asyncio_loop)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for future in self._pending.copy():
            future.cancel()
        self._client.close()  # which drops the batches that have not run


async def _fetch(task: Any) -> Any:
    return await task


def flatout_batch(release: str, engine: str, call: Callable[[], T]) -> T:
    """Runs on a Dask worker. Each batch checks it, because workers may join at any time."""
    if (found := exact_version()) != release:
        raise ClusterError(f"a Dask worker has Flatout {found}, not {release}; {_INSTALL}")
    try:
        choose_engine(engine)
    except InputError as error:
        raise ClusterError(f"on a Dask worker, {error}") from None
    return call()
