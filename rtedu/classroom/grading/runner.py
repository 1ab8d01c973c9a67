"""Grade one notebook in a kernel and a folder of its own, within limits.

A step that breaks a limit costs the kernel its life. A new one replays the notebook without it.
"""

import asyncio
import logging
import os
import pickle
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from rtedu.classroom.grading.job import FOLDERS_ABOVE, Job, Outcome, Step
from rtedu.classroom.grading.watchdog import START_SECONDS, Journal, backstop, kill_all, watch
from rtedu.engine import language
from rtedu.engine.errors import summary
from rtedu.engine.language import tr

RESTARTS = 6  # besides one for each exercise
ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",  # the other cores have submissions of their own
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
}
# Nobody debugs these kernels, and the debugger is slow to load. Imports leave no garbage, so
# the collector is off until the examiner begins.
LAUNCH = """import gc, sys; gc.disable(); sys.modules["debugpy"] = None
from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"""
KERNEL_OPTIONS = (
    "-f",
    "{connection_file}",
    "--IPKernelApp.capture_fd_output=False",
    "--InteractiveShellApp.ignore_cwd=True",
    "--HistoryManager.enabled=False",
)
_QUIET = logging.Logger("rtedu.kernels", logging.CRITICAL)  # a dead kernel is no news here


class _Manager(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        """This very Python, whatever kernels are installed or named by the notebook."""
        return KernelSpec(argv=[sys.executable, "-P", "-c", LAUNCH, *KERNEL_OPTIONS])


class _Client(NotebookClient):
    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        """Keep no output, so that there cannot be too much of it."""
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


def run(job: Job, cancelled: threading.Event | None = None) -> Outcome:
    """Grade `job`. Whatever goes wrong is told in the outcome."""
    if language.current_language() != job.settings.language:  # as on a worker of a cluster
        os.environ[language.VARIABLE] = job.settings.language
    outcome = Outcome()
    for _ in range(RESTARTS + len(job.exercises)):
        with tempfile.TemporaryDirectory(prefix="rtedu-", ignore_cleanup_errors=True) as folder:
            try:
                step, cause = asyncio.run(_attempt(job, outcome, Path(folder).resolve(), cancelled))
            except Exception as error:
                step, cause = None, summary(error)
        if step and cause:
            outcome.stopped[step] = cause
        outcome.failure = "" if step else cause
        if not step or not outcome.left_of(job):
            return outcome
    outcome.failure = tr("too many of its statements had to be stopped")
    return outcome


async def _attempt(
    job: Job, outcome: Outcome, folder: Path, cancelled: threading.Event | None
) -> tuple[Step | None, str]:
    """Add to `outcome` what one kernel gets done. Returns its last step and why it was stopped."""
    (folder / "job").write_bytes(pickle.dumps((job, outcome)))
    (work := folder.joinpath(*["work"] * (FOLDERS_ABOVE + 1))).mkdir(parents=True)
    for parts, contents in job.files.items():
        with suppress(OSError):  # a name that this system does not allow
            work.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
            work.joinpath(*parts).write_bytes(contents)
    manager = _Manager(connection_file=str(folder / "kernel.json"), log=_QUIET)
    if os.name == "posix" and len(bytes(folder)) < 90:  # kernels started at once race for ports
        manager.transport, manager.ip = "ipc", str(folder / "socket")
    cell = new_code_cell(
        f"from rtedu.classroom.grading.kernel.examiner import examine\nexamine({str(folder)!r})"
    )
    patience = int(backstop(START_SECONDS))
    client = _Client(new_notebook(cells=[cell]), manager, log=_QUIET, startup_timeout=patience)
    environment = os.environ | ENVIRONMENT | dict.fromkeys(("IPYTHONDIR", "TMPDIR"), str(folder))
    environment[language.VARIABLE] = job.settings.language
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL)
    await client.async_start_new_kernel(cwd=str(work), env=environment, **streams)
    kernel = psutil.Process(manager.provisioner.pid)  # type: ignore[union-attr]

    async def execute() -> None:
        await client.async_start_new_kernel_client()
        await client.async_execute_cell(cell, 0)

    with (folder / "journal").open("w+b") as file:
        journal, running = Journal(file, outcome), asyncio.ensure_future(execute())
        try:
            cause = await watch(kernel, running, journal, job.settings.memory, cancelled)
        finally:
            kill_all(kernel, folder)
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            if client.kc:
                client.kc.stop_channels()
            await manager.shutdown_kernel(now=True)
        journal.catch_up()
    if journal.finished:
        return None, ""
    return None if cancelled and cancelled.is_set() else journal.step, cause
