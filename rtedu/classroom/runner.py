"""Grade one notebook in a kernel and a folder of its own, within limits.

A step that breaks a limit costs the kernel its life. A new one replays the notebook without it.
"""

import asyncio
import json
import logging
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, BinaryIO

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from rtedu.classroom.job import Job, Outcome

RESTARTS = 6  # besides one for each exercise
START_SECONDS = 180
ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",  # the other cores have submissions of their own
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
}
_QUIET = logging.Logger("rtedu.kernels", logging.CRITICAL)  # a dead kernel is no news here


class _Manager(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        """This very Python, whatever kernels are installed or named by the notebook."""
        options = "-f", "{connection_file}", "--IPKernelApp.capture_fd_output=False"
        return KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", *options])


class _Client(NotebookClient):
    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        """Keep no output, so that there cannot be too much of it."""
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


def run(job: Job, cancelled: threading.Event | None = None) -> Outcome:
    """Grade `job`. Whatever goes wrong is told in the outcome."""
    outcome = Outcome()
    for _ in range(RESTARTS + len(job.exercises)):
        with tempfile.TemporaryDirectory(prefix="rtedu-", ignore_cleanup_errors=True) as folder:
            try:
                step, cause = asyncio.run(_attempt(job, outcome, Path(folder).resolve(), cancelled))
            except Exception as error:
                step, cause = "", f"{type(error).__name__}: {error}"
        if step and cause:
            outcome.stopped[step] = cause
        outcome.failure = "" if step else cause
        if not step or all(name in outcome.verdicts | outcome.stopped for name in job.exercises):
            return outcome
    outcome.failure = "too many of its statements had to be stopped"
    return outcome


async def _attempt(
    job: Job, outcome: Outcome, folder: Path, cancelled: threading.Event | None
) -> tuple[str, str]:
    """Add to `outcome` what one kernel gets done. Returns its last step and why it was stopped."""
    (folder / "job").write_bytes(pickle.dumps((job, outcome)))
    (work := folder / "work").mkdir()
    manager = _Manager(connection_file=str(folder / "kernel.json"), log=_QUIET)
    if os.name == "posix" and len(bytes(folder)) < 90:  # kernels started at once race for ports
        manager.transport, manager.ip = "ipc", str(folder / "socket")
    cell = new_code_cell(f"from rtedu.classroom.examiner import examine\nexamine({str(folder)!r})")
    client = _Client(new_notebook(cells=[cell]), manager, log=_QUIET, startup_timeout=START_SECONDS)
    environment = os.environ | ENVIRONMENT | dict.fromkeys(("IPYTHONDIR", "TMPDIR"), str(folder))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL)
    await client.async_start_new_kernel(cwd=str(work), env=environment, **streams)
    kernel = psutil.Process(manager.provisioner.pid)  # type: ignore[union-attr]

    async def execute() -> None:
        await client.async_start_new_kernel_client()
        for name, contents in job.files.items():  # only now, lest one pass for a part of Jupyter
            with suppress(OSError):
                (work / name).write_bytes(contents)
        await client.async_execute_cell(cell, 0)

    with (folder / "journal").open("w+b") as file:
        journal, running = _Journal(file, outcome), asyncio.ensure_future(execute())
        try:
            cause = await _watch(kernel, running, journal, job.settings.memory, cancelled)
        finally:
            _kill_all(kernel, folder)
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            if client.kc:
                client.kc.stop_channels()
            await manager.shutdown_kernel(now=True)
        journal.catch_up()
    return ("", "") if journal.finished else (journal.step * (cause != "interrupted"), cause)


class _Journal:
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
                case {"error": error}:
                    self.outcome.error = error
                case {"finished": True}:
                    self.finished = True


async def _watch(
    kernel: psutil.Process,
    running: "asyncio.Future[None]",
    journal: _Journal,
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


def _kill_all(kernel: psutil.Process, folder: Path) -> None:
    """The kernel, its descendants, and orphans that are known by working in its folder."""
    doomed = [kernel]
    with suppress(psutil.Error):
        doomed += kernel.children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(kernel.pid, signal.SIGKILL)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if Path((process := psutil.Process(pid)).cwd()).is_relative_to(folder):
                doomed.append(process)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
