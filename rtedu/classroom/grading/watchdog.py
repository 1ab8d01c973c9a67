"""Follow a kernel from outside, and hold it to its limits."""

import json
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO

import psutil

from rtedu.classroom.grading.job import MOST_NOTES, Outcome, Settings, Step
from rtedu.engine.language import tr

START_SECONDS = 180


def backstop(seconds: float) -> float:
    """Limits are on processor time, which a busy machine does not use up. This ends a wait."""
    return 10 * seconds + 30


class Journal:
    """Follows what a kernel writes of its notebook, and knows how long its step may take.

    A notebook can write there too, so no entry bears on a mark, and each is taken as text.
    """

    def __init__(self, file: BinaryIO, outcome: Outcome, settings: Settings) -> None:
        self.file, self.outcome, self.unfinished_line = file, outcome, b""
        self.step: Step | None = None
        self.seconds: float = START_SECONDS
        self.announcements = 0  # each of which starts the step's time again
        self.signals: dict[int, int] = {}  # that the kernel asks to have sent to its children
        self.finished = threading.Event()
        self._longest = 2 * (settings.timeout + settings.grace)  # for one statement
        self._replay_ends = time.monotonic() + backstop(2 * self._longest)
        self._lock = threading.Lock()

    def allow(self, seconds: float) -> None:
        """The step has this long, from now."""
        self.announcements += 1
        self.seconds = seconds

    def end_replay(self) -> None:
        """From now on only the judge says what the step is."""
        self.catch_up()
        self._replay_ends = 0

    def catch_up(self) -> None:
        with self._lock:
            *lines, self.unfinished_line = (self.unfinished_line + self.file.read()).split(b"\n")
            for line in lines:
                with suppress(ValueError, RecursionError):
                    self._enter(json.loads(line))

    def _enter(self, entry: Any) -> None:
        outcome = self.outcome
        match entry:
            case {"statement": int(index), "seconds": int(seconds) | float(seconds)}:
                if time.monotonic() < self._replay_ends:
                    self.step = Step("statement", index)
                    self.allow(min(self._longest, seconds))
            case {"doubt": str(doubt)}:
                outcome.doubt(doubt)
            case {"missing": str(file)} if len(outcome.missing) < MOST_NOTES:
                outcome.missing.add(file[:200])
            case {"refused": str(action)}:
                outcome.refuse(action)
            case {"signal": [int(pid), int(signal)]} if 0 < signal < 64:
                self.signals[pid] = signal
            case {"error": str(error)} if self._replay_ends:
                outcome.error = error[:5000]


def watch(kernel: psutil.Popen, journal: Journal, memory: int, cancelled: threading.Event) -> str:
    """Wait until the judge has finished with the kernel, or return the reason to stop it."""
    family, counted = [kernel], time.monotonic()
    announcements, began, processor_before = -1, 0.0, 0.0
    while not journal.finished.wait(0.05):
        journal.catch_up()
        if cancelled.is_set():
            return tr("grading was interrupted")
        if journal.signals or time.monotonic() > counted + 1:  # looking for children is slow
            with suppress(psutil.Error):
                family, counted = [kernel, *kernel.children(recursive=True)], time.monotonic()
        for child in (each for each in family[1:] if each.pid in journal.signals):
            with suppress(psutil.Error, OSError):
                child.send_signal(journal.signals[child.pid])
        journal.signals.clear()
        used, processor = _usage(family)
        if used > memory * 10**6:
            return tr("it used over {memory:,} MB of memory", memory=memory)
        seconds = journal.seconds
        if announcements != journal.announcements:
            announcements, began = journal.announcements, time.monotonic()
            processor_before = processor
        elapsed = time.monotonic() - began
        # On many cores, processor time runs faster than the clock. That is no reason to stop.
        if min(elapsed, processor - processor_before) > seconds:
            return tr("it timed out, still running after {seconds:g} s", seconds=seconds)
        if elapsed > backstop(seconds):
            return tr("it timed out, still waiting after {seconds:g} s", seconds=backstop(seconds))
        if kernel.poll() is not None:
            return tr("the kernel died")
    return ""


def _usage(family: list[psutil.Process]) -> tuple[int, float]:
    """Bytes of memory, and seconds of processor time with those of children that have ended."""
    memory, seconds = 0, 0.0
    for process in family:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])
    return memory, seconds
