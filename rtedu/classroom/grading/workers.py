"""Where jobs run: on all of this machine's cores, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from rtedu.classroom.grading import runner
from rtedu.classroom.grading.job import Job, Outcome
from rtedu.engine.language import tr
from rtedu.workers import cores

Submit = Callable[[Job], "Future[Outcome]"]


@contextmanager
def workers(count: int | None = None, scheduler: str | None = None) -> Iterator[tuple[Submit, int]]:
    """A way to start a job, and how many can run at once."""
    if scheduler:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError(tr('--scheduler needs Dask: pip install "rtedu[dask]"')) from None
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            executor = client.get_executor(pure=False)
            yield partial(executor.submit, runner.run), count or sum(client.nthreads().values())
        return
    # Threads are enough, since each only watches a kernel.
    count, cancelled = count or cores(), threading.Event()
    pool = ThreadPoolExecutor(count)
    try:
        yield (lambda job: pool.submit(runner.run, job, cancelled)), count
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
