"""Run compiled work on several threads while the caller stays free to be interrupted."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from rtedu.compiler.backend import stacks

Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def in_threads(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int,
    on_exit: Callable[[], Any] = lambda: None,
    stack_bytes: int = stacks.SMALLEST,
) -> Iterator[Iterator[Result | None]]:
    """Give the results of `work` as they come, and None after each quiet tenth of a second.

    Leaving the block starts no more jobs, and calls `on_exit` to end the running ones.
    """
    waiting, taking = iter(jobs), threading.Lock()
    done: queue.SimpleQueue[tuple[Any, BaseException | None] | None] = queue.SimpleQueue()
    left = threading.Event()

    def serve() -> None:
        try:
            while not left.is_set():
                with taking:
                    job = next(waiting, None)
                if job is None:
                    break
                done.put((work(job), None))
        except BaseException as error:
            done.put((None, error))
        done.put(None)

    def results() -> Iterator[Result | None]:
        __tracebackhide__ = True
        running = threads
        while running:
            try:
                item = done.get(timeout=0.1)  # Windows cannot interrupt a wait with no limit
            except queue.Empty:
                yield None
                continue
            if item is None:
                running -= 1
            elif item[1] is not None:
                raise item[1]
            else:
                yield item[0]

    pool: list[threading.Thread] = []
    try:
        pool.extend(stacks.start(serve, stack_bytes) for _ in range(threads))
        yield results()
    finally:
        left.set()
        on_exit()
        patience = time.monotonic() + 0.3  # a compiler cannot be stopped, but may be left to end
        for thread in filter(threading.Thread.is_alive, pool):
            thread.join(max(0, patience - time.monotonic()))
