"""Where simulation tasks run: in this process, in local workers, or on a Dask cluster."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError
from functools import cache, partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from riskbounds.estimators.core.errors import InputError

T = TypeVar("T")
CONNECT_SECONDS = 10
DIED = "a worker process died: an estimator crashed it, or memory ran out."
IN_FLIGHT = 8  # Tasks submitted ahead for each thread of a cluster.


@cache
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools is slow, so it is repeated only when more has been imported."""
    return ThreadpoolController()


def _on_one_thread(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    # A threaded sum depends on the number of threads, in its last bits.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return function(*arguments)


def end_with(parent: int) -> None:
    """In a worker: exit as soon as the parent process has gone, however that ended."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.getpid() != parent:
        threading.Thread(target=watch, daemon=True).start()


def in_order(
    function: Callable[..., T], calls: Iterable[tuple[Any, ...]], jobs: int, scheduler: str | None
) -> Generator[T, None, None]:
    """`function(*arguments)` for each of the calls, in order, with few results held at a time."""
    if scheduler is not None:
        yield from _on_cluster(function, calls, scheduler)
    else:
        parallel = Parallel(
            jobs,
            return_as="generator",
            max_nbytes=None,
            initializer=end_with,
            initargs=(os.getpid(),),
        )
        try:
            yield from parallel(delayed(_on_one_thread)(function, call) for call in calls)
        except BrokenExecutor as error:
            raise InputError(f"{DIED} Try fewer jobs or a smaller n.") from error


def _on_cluster(
    function: Callable[..., T], calls: Iterable[tuple[Any, ...]], scheduler: str
) -> Generator[T, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            'a scheduler needs Dask. Install the extra: pip install ".[cluster]" in a clone.'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answered at {scheduler} ({error}). Check the address."
        ) from error

    def await_workers() -> None:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler at {scheduler} has no workers. Start one.") from None

    def result(future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=CONNECT_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                await_workers()  # With none left, Dask would wait for ever.

    with client:
        try:
            await_workers()
            window = IN_FLIGHT * sum(client.nthreads().values())
            pending: deque[Any] = deque()
            for call in calls:
                # Bound in a partial, so that Dask does not search the arguments for its own keys.
                pending.append(client.submit(partial(_on_one_thread, function, call), pure=False))
                if len(pending) > window:
                    yield result(pending.popleft())
            while pending:
                yield result(pending.popleft())
        except KilledWorker as error:
            raise InputError(f"{DIED} Try a smaller n, or see the worker's log.") from error
        except InputError:
            raise
        except Exception as error:  # Dask has many errors for a connection that has gone.
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError(f"the scheduler at {scheduler} was lost. Start it again.") from error
