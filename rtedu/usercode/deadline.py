"""A clock for the learner's code, and a time limit for interpreted code that may never return."""

import ctypes
import sys
import threading
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from rtedu.engine.language import tr

Clock = Callable[[], float]


def stopwatch(slowest: float = 10) -> Clock:
    """Processor seconds from now, so that a busy machine does not use up a learner's time.

    Several threads never make it faster than real time, nor does waiting make it more than
    `slowest` times slower.
    """
    real, processor = time.monotonic(), time.process_time()

    def seconds() -> float:
        passed = time.monotonic() - real
        return min(passed, max(time.process_time() - processor, passed / slowest))

    return seconds


class time_limit:
    """A block that raises TimeoutError, with a traceback to the running line, after `seconds`.

    `error` may turn that into another exception. Windows has no alarm signal, so a watcher thread
    raises an alarm in this one. An alarm may arrive at any instruction, even the first of
    `__exit__`. So the watcher also ends when the `with` statement lets go of its `__exit__`, and an
    alarm that arrives too late for the block becomes the TimeoutError by itself.
    """

    def __init__(
        self,
        seconds: float | None,
        clock: Clock = time.monotonic,
        error: Callable[[TimeoutError], BaseException] = lambda timeout: timeout,
    ) -> None:
        self._seconds, self._clock, self._error = seconds, clock, error
        self._running = self._in_flight = False
        self._finished = threading.Event()
        self._alarm: type[BaseException] | None = None

    @property
    def __exit__(self) -> Callable[..., None]:
        self._statement = weakref.ref(leave := partial(self._leave))
        return leave

    def __enter__(self) -> None:
        if self._seconds is not None:
            watch = partial(self._watch, threading.get_ident(), self._clock() + self._seconds)
            self._watcher = threading.Thread(target=watch, daemon=True)
            self._watcher.start()
            self._running = True

    def _leave(self, kind: type | None, error: Any, traceback: Any) -> None:
        self._running = False
        if self._seconds is not None:
            self._finished.set()
            self._watcher.join()
        if kind is not None and kind is self._alarm:
            raise self._timeout(traceback) from None

    def _timeout(self, traceback: Any = None) -> BaseException:
        text = tr("still running after {seconds:g} s", seconds=self._seconds)
        return self._error(TimeoutError(text).with_traceback(traceback))

    def _watch(self, thread: int, end: float) -> None:
        wait = self._seconds
        while not self._finished.wait(wait) and self._statement():
            wait = 0.2  # again and again, in case a bare `except:` swallows the alarm
            if self._clock() >= end and not self._in_flight and self._running:
                # It is no Exception, so that a learner's `except Exception` lets it through.
                self._alarm = self._alarm or type(
                    "Alarm", (BaseException,), {"__new__": self._ring}
                )
                self._in_flight, alarm = True, ctypes.py_object(self._alarm)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), alarm)

    def _ring(self, alarm: type[BaseException], *args: Any) -> BaseException:
        """Python calls this in the watched thread, to make the exception that has arrived."""
        frame = sys._getframe(1)
        if not self._statement() or (
            frame.f_code is self._leave.__code__ and frame.f_locals["self"] is self
        ):
            self._running = False
        made = BaseException.__new__(alarm) if self._running else self._timeout()
        self._in_flight = False
        return made
