"""Follow a kernel from outside, hold it to its limits, and end all that it started."""

import asyncio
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

from rtedu.classroom.grading.job import Outcome

START_SECONDS = 180


class Journal:
    """Follows what the examiner writes, and copies its findings into an outcome."""

    def __init__(self, file: BinaryIO, outcome: Outcome) -> None:
        self.file, self.outcome, self.unfinished_line = file, outcome, b""
        self.step, self.seconds, self.began = "", START_SECONDS, time.monotonic()
        self.finished = False

    def catch_up(self) -> None:
        *lines, self.unfinished_line = (self.unfinished_line + self.file.read()).split(b"\n")
        for line in lines:
            match json.loads(line):
                case {"step": step, "seconds": seconds}:
                    self.step, self.seconds, self.began = step, seconds, time.monotonic()
                case {"id": name, "verdict": verdict}:
                    self.outcome.verdicts[name] = verdict
                case {"id": name, "scene": scene}:
                    self.outcome.scenes[name] = scene
                case {"missing": file}:
                    self.outcome.missing.add(file)
                case {"error": error}:
                    self.outcome.error = error
                case {"finished": True}:
                    self.finished = True


async def watch(
    kernel: psutil.Process,
    running: "asyncio.Future[None]",
    journal: Journal,
    memory: int,
    cancelled: threading.Event | None,
) -> str:
    """Wait until the kernel has finished, or return the reason to stop it."""
    family, counted = [kernel], time.monotonic()
    while True:
        await asyncio.wait([running], timeout=0.1)
        journal.catch_up()
        if journal.finished:
            return ""
        if cancelled and cancelled.is_set():
            return "interrupted"
        used = 0
        with suppress(psutil.Error):
            if time.monotonic() > counted + 1:  # looking for children is slow
                family, counted = [kernel, *kernel.children(recursive=True)], time.monotonic()
            for process in family:
                used += process.memory_info().rss
        if used > memory * 10**6:
            return f"it used over {memory:,} MB of memory"
        if time.monotonic() > journal.began + journal.seconds:
            return f"it timed out, still running after {journal.seconds:g} s"
        if running.done():
            said = str(running.exception()).strip().splitlines() or [""]
            return "the kernel died" if journal.step else f"the kernel did not start: {said[-1]}"


def kill_all(kernel: psutil.Process, folder: Path) -> None:
    """The kernel, its descendants, and orphans that are known by the environment they inherit."""
    doomed, born = [kernel], kernel.create_time() - 1
    with suppress(psutil.Error):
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
