"""Calls in worker processes, so that one that hangs or crashes costs only its own result."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from loky import ProcessPoolExecutor

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.engine.backends import end_with

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Call(NamedTuple):
    """`function(*arguments)`, to be given up after `seconds`."""

    key: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float


class _Lane:
    """One process, working through a batch of calls. `prepare` runs first in each new process."""

    def __init__(self, prepare: Call) -> None:
        self.prepare = self.call = prepare
        self.batch: deque[Call] = deque()
        self.start()

    def start(self) -> None:
        self.pool = ProcessPoolExecutor(
            max_workers=1, env=ONE_THREAD, initializer=end_with, initargs=(os.getpid(),)
        )
        self.submit(self.prepare)

    def submit(self, call: Call) -> None:
        self.call, self.deadline = call, time.monotonic() + call.seconds
        self.future: Future[Any] = self.pool.submit(call.function, *call.arguments)

    def stop(self) -> None:
        self.pool.shutdown(kill_workers=True)


def isolated(
    batches: Iterable[Sequence[Call]], prepare: Call, jobs: int
) -> Iterator[tuple[Call, Any]]:
    """Each call with its result, or with the exception that ended it, as it finishes.

    The calls of one batch run in one process, so that they can share what it caches.
    """
    queue = deque(batches)
    lanes = [_Lane(prepare) for _ in range(min(jobs, len(queue)))]
    try:
        while lanes:
            patience = min(lane.deadline for lane in lanes) - time.monotonic()
            wait([lane.future for lane in lanes], max(patience, 0), FIRST_COMPLETED)
            for lane in list(lanes):
                if not lane.future.done() and time.monotonic() < lane.deadline:
                    continue
                error = lane.future.exception() if lane.future.done() else TimeoutError()
                if lane.call is not prepare:
                    yield lane.call, error or lane.future.result()
                elif error:
                    raise InputError(f"a worker process could not start: {error!r}")
                if not lane.batch and queue:
                    lane.batch.extend(queue.popleft())
                if lane.batch and not error:
                    lane.submit(lane.batch.popleft())
                    continue
                lane.stop()
                if lane.batch:
                    lane.start()
                else:
                    lanes.remove(lane)
    finally:
        for lane in lanes:
            lane.stop()
