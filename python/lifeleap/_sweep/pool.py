"""Hands a sweep's inputs to workers, and yields their outcomes as they arrive."""

from __future__ import annotations

import os
import queue
import socket
from collections import deque
from collections.abc import Generator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any

from .._engine import stats
from .._errors import LifeleapError
from .parcel import Parcel
from .worker import BATCH_SECONDS, Caller, Job, Outcome, run_batch, run_one, start_worker

Task = tuple[int, Any]
Arrivals = Generator[list[Outcome], None, None]

# Enough to keep a large cluster busy, and few enough for its scheduler.
MOST_IN_FLIGHT = 10_000
LARGEST_BATCH = 2000
# With nothing to hand over, an empty list is yielded this often, to keep the bar's clock going.
IDLE_SECONDS = 0.5

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def share_for(workers: int) -> tuple[int, int]:
    """Each worker's memory budget and threads."""
    now = stats()
    return now.budget // workers, max(1, now.threads // workers)


class Worker:
    """One process, in a pool of its own: if it dies, the input to blame is known, and the other
    workers go on."""

    def __init__(self, job: Job, share: tuple[int, int]) -> None:
        self._job, self._share = job, share
        self._pool: Any = None
        self.batch: list[Task] = []
        self.batch_size = 1

    def submit(self, batch: list[Task]) -> Future[Any]:
        self.batch = batch
        parcels = [(position, Parcel(value)) for position, value in batch]
        future: Future[Any]
        try:
            self._pool = self._pool or self._start()
            future = self._pool.submit(run_batch, parcels)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        threads = str(self._share[1])
        environment = {name: os.environ.get(name, threads) for name in THREAD_VARIABLES}
        # loky would take the growing cache for a leak, and restart the process.
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(1 << 60)
        arguments = (self._job, *self._share, os.getpid())
        return ProcessPoolExecutor(1, initializer=start_worker, initargs=arguments, env=environment)

    def stop(self) -> None:
        """Waits for an idle process, so that its files are flushed, and kills a busy one."""
        if self._pool is not None:
            self._pool.shutdown(kill_workers=bool(self.batch))
            self._pool = None


def run_on_own_workers(job: Job, tasks: list[Task], count: int | None) -> Arrivals:
    """Runs the tasks in batches, each sized to take a fraction of a second."""
    if not tasks:
        return
    if fault := job.function.seal():
        raise TypeError(f"{fault}. With executor=ThreadPoolExecutor(), it need not be")
    count = min(count or stats().threads, len(tasks))
    workers = [Worker(job, share_for(count)) for _ in range(count)]
    waiting: deque[Task] = deque(tasks)
    suspects: deque[Task] = deque()  # From a batch that killed its worker: each is retried alone.
    finished: queue.SimpleQueue[tuple[Worker, Future[Any]]] = queue.SimpleQueue()

    def feed(worker: Worker) -> None:
        # Batches shrink towards the end, so that the workers finish together.
        size = min(worker.batch_size, -(-len(waiting) // (2 * len(workers))))
        batch = [suspects.popleft()] if suspects else [waiting.popleft() for _ in range(size)]
        if batch:
            worker.submit(batch).add_done_callback(lambda future: finished.put((worker, future)))

    def collect(worker: Worker, future: Future[Any]) -> list[Outcome]:
        batch, worker.batch = worker.batch, []
        if (error := future.exception()) is not None:
            worker.stop()
            worker.batch_size = 1
            if len(batch) > 1:
                suspects.extend(batch)
                return []
            return [Outcome(batch[0][0], None, death_notice(error))]
        replies, seconds = future.result()
        waiting.extendleft(reversed(batch[len(replies) :]))
        fitting = int(len(replies) * 0.8 * BATCH_SECONDS / max(seconds, 1e-6))
        worker.batch_size = max(1, min(fitting, 4 * len(replies), LARGEST_BATCH))
        return [reply.open() for reply in replies]

    try:
        for worker in workers:
            feed(worker)
        while any(worker.batch for worker in workers):
            try:
                outcomes = collect(*finished.get(timeout=IDLE_SECONDS))
            except queue.Empty:
                outcomes = []
            for worker in workers:
                if not worker.batch:
                    feed(worker)
            yield outcomes
    finally:
        # All at once: an interpreter takes tens of milliseconds to exit, and there may be many.
        with ThreadPoolExecutor(len(workers)) as stoppers:
            list(stoppers.map(Worker.stop, workers))


def death_notice(error: BaseException) -> BaseException:
    if not isinstance(error, BrokenExecutor):
        return error
    notice = LifeleapError("the worker process died: it crashed, exited, or was killed for memory")
    notice.__cause__ = error
    return notice


def run_on_executor(job: Job, tasks: list[Task], executor: Executor) -> Arrivals:
    """Submits each task by itself. The executor is the caller's, and is left running."""
    # The standard library's pools and loky's say how large they are only under this name.
    size = getattr(executor, "_max_workers", None)
    share = share_for(size) if isinstance(size, int) and size > 0 else None
    caller = Caller(socket.gethostname(), os.getpid(), share)
    waiting = deque(tasks)
    in_flight: dict[Future[Any], int] = {}
    finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()

    def submit(position: int, value: Any) -> None:
        try:
            future = executor.submit(run_one, caller, job, position, Parcel(value))
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        in_flight[future] = position
        future.add_done_callback(finished.put)

    def collect(future: Future[Any]) -> Outcome:
        position = in_flight.pop(future)
        error = CancelledError() if future.cancelled() else future.exception()
        outcome: Outcome = Outcome(position, None, error) if error else future.result().open()
        return outcome

    try:
        while waiting or in_flight:
            # Results come first: they must reach the file even while there is more to submit.
            if waiting and len(in_flight) < MOST_IN_FLIGHT and finished.empty():
                submit(*waiting.popleft())
                continue
            try:
                outcomes = [collect(finished.get(timeout=IDLE_SECONDS))]
            except queue.Empty:
                outcomes = []
            yield outcomes
    finally:
        for future in in_flight:
            future.cancel()
