"""Follow a kernel from outside, hold it to its limits, and end all that it started."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from rtedu.classroom.grading.job import Outcome, Portrait, Step
from rtedu.engine.language import tr

START_SECONDS = 180


def backstop(seconds: float) -> float:
    """Limits are on processor time, which a busy machine does not use up. This ends a wait."""
    return 10 * seconds + 30


class Journal:
    """Follows what the examiner writes, and copies its findings into an outcome."""

    def __init__(self, file: BinaryIO, outcome: Outcome) -> None:
        self.file, self.outcome, self.unfinished_line = file, outcome, b""
        self.step: Step | None = None
        self.seconds: float = START_SECONDS
        self.announcements = 0  # each of which starts the step's time again
        self.finished = False

    def catch_up(self) -> None:
        *lines, self.unfinished_line = (self.unfinished_line + self.file.read()).split(b"\n")
        for line in lines:
            match json.loads(line):
                case {"step": step, "seconds": seconds}:
                    self.step, self.seconds = Step(*step), seconds
                    self.announcements += 1
                case {"id": name, "verdict": verdict}:
                    self.outcome.verdicts[name] = verdict
                case {"id": name, "portrait": fields}:
                    self.outcome.portraits[name] = Portrait(*fields) if fields else None
                case {"doubt": doubt} if doubt not in self.outcome.doubts:
                    self.outcome.doubts.append(doubt)
                case {"missing": file}:
                    self.outcome.missing.add(file)
                case {"error": error}:
                    self.outcome.error = error
                case {"finished": True}:
                    self.finished = True


def watch(
    kernel: psutil.Popen, journal: Journal, memory: int, cancelled: threading.Event | None
) -> str:
    """Wait until the kernel has finished, or return the reason to stop it."""
    family, counted = [kernel], time.monotonic()
    announcements, began, processor_before = -1, 0.0, 0.0
    while True:
        time.sleep(0.05)
        journal.catch_up()
        if journal.finished:
            return ""
        if cancelled and cancelled.is_set():
            return tr("grading was interrupted")
        if time.monotonic() > counted + 1:  # looking for children is slow
            with suppress(psutil.Error):
                family, counted = [kernel, *kernel.children(recursive=True)], time.monotonic()
        used, processor = _usage(family)
        if used > memory * 10**6:
            return tr("it used over {memory:,} MB of memory", memory=memory)
        if announcements != journal.announcements:
            announcements, began, processor_before = (
                journal.announcements,
                time.monotonic(),
                processor,
            )
        elapsed = time.monotonic() - began
        # On many cores, processor time runs faster than the clock. That is no reason to stop.
        if min(elapsed, processor - processor_before) > journal.seconds:
            return tr("it timed out, still running after {seconds:g} s", seconds=journal.seconds)
        if elapsed > backstop(journal.seconds):
            return tr(
                "it timed out, still waiting after {seconds:g} s", seconds=backstop(journal.seconds)
            )
        if kernel.poll() is not None:
            return tr("the kernel died")


def _usage(family: list[psutil.Process]) -> tuple[int, float]:
    """Bytes of memory, and seconds of processor time with those of children that have ended."""
    memory, seconds = 0, 0.0
    for process in family:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])
    return memory, seconds


def kill_all(kernel: psutil.Process, folder: Path) -> None:
    """The kernel, its descendants, and orphans that are known by the environment they inherit."""
    doomed, born = [kernel], 0.0
    with suppress(psutil.Error):
        born = kernel.create_time() - 1
        doomed += kernel.children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(kernel.pid, signal.SIGKILL)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() >= born and process.environ().get("IPYTHONDIR") == str(folder):
                doomed.append(process)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
