"""Grading on this machine's cores. Each worker takes a new file as soon as it is free."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.util import Finalize

from autograder.grading import worker
from autograder.grading.worker import Job, Settings, Verdict

# Takes jobs lazily, so that only a few files are in memory, and yields them as they finish.
Runner = Callable[[Settings, Iterable[Job]], Iterator[tuple[Job, Verdict]]]
ATTEMPTS = 3
# A worker with its warm parent. A large server should not start one for each of its cores.
_WORKER_BYTES = 2**30


def default_jobs() -> int:
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // _WORKER_BYTES))


def _start_worker() -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    Finalize(None, worker.shut_down, exitpriority=0)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"


def run_locally(
    processes: int, settings: Settings, jobs: Iterable[Job]
) -> Iterator[tuple[Job, Verdict]]:
    fresh, again = iter(jobs), deque[tuple[Job, int]]()
    while True:
        # Spawned, not forked: a worker may start CUDA, and this process has threads.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(processes, context, _start_worker)
        running: dict[Future[Verdict], tuple[Job, int]] = {}
        try:
            while True:
                # After a crash the suspects run one at a time, so that only the culprit is blamed.
                while len(running) < (1 if again or _retrying(running) else 2 * processes):
                    if not again and (job := next(fresh, None)) is not None:
                        again.append((job, 1))
                    if not again:
                        break
                    future = pool.submit(worker.grade_job, settings, again[0][0])
                    running[future] = again.popleft()
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    verdict = future.result()
                    yield running.pop(future)[0], verdict
        except BrokenProcessPool:
            for job, attempt in running.values():
                if attempt < ATTEMPTS:
                    again.append((job, attempt + 1))
                else:
                    yield job, worker.grader_error("its process died on this file, three times.")
        finally:
            pool.shutdown(cancel_futures=True)


def _retrying(running: dict[Future[Verdict], tuple[Job, int]]) -> bool:
    return any(attempt > 1 for _, attempt in running.values())


def run_here(settings: Settings, jobs: Iterable[Job]) -> Iterator[tuple[Job, Verdict]]:
    """One job at a time needs no second copy of Python, which a small container has no room for."""
    try:
        for job in jobs:
            yield job, worker.grade_job(settings, job)
    finally:
        worker.shut_down()
