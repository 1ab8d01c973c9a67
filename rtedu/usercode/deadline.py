"""A time limit for interpreted code that may never return."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rtedu.engine.language import tr


class _Overdue(BaseException):
    """Not an Exception, so that a learner's `except Exception` lets it through."""


def stopwatch() -> Callable[[], float]:
    """A clock from 0 that slows down while other processes take the cores, though not to a halt."""
    wall, processor = time.monotonic(), time.process_time()

    def seconds() -> float:
        passed = time.monotonic() - wall
        return min(passed, max(time.process_time() - processor, passed / 20))

    return seconds


@contextmanager
def time_limit(
    seconds: float | None, clock: Callable[[], float] = time.monotonic
) -> Iterator[None]:
    """Raise TimeoutError, with a traceback to the running line, once `seconds` have passed."""
    if seconds is None:
        yield
        return
    thread = ctypes.c_ulong(threading.get_ident())
    finished, end = threading.Event(), clock() + seconds

    # Signals would be simpler, but Windows has no alarm and only the main thread gets them.
    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            if clock() >= end and _is_inside(thread.value) and not finished.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Overdue))
            wait = 0.2  # again and again, in case a bare `except:` swallows it

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            finished.set()
            watcher.join()
    except _Overdue as overdue:
        finished.set()
        error = TimeoutError(tr("still running after {seconds:g} s", seconds=seconds))
        raise error.with_traceback(overdue.__traceback__) from None


def _is_inside(thread: int) -> bool:
    """False on its way into or out of the block, where nothing would catch the exception."""
    frame = sys._current_frames().get(thread)
    while frame and frame.f_globals.get("__name__") == "threading":
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__") not in ("contextlib", __name__)
