"""Grade one notebook in a kernel and a folder of its own, within limits.

A kernel here is a plain Python process, which reports through a file. A step that breaks a limit
ends the kernel, and a new one replays the notebook without that step.
"""

import os
import pickle
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import psutil

from rtedu.classroom.grading.job import FOLDERS_ABOVE, Job, Outcome, Step
from rtedu.classroom.grading.watchdog import Journal, kill_all, watch
from rtedu.engine import language
from rtedu.engine.errors import summary
from rtedu.engine.language import tr
from rtedu.workers import cores

RESTARTS = 6  # besides one for each exercise
ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",  # the other cores have submissions of their own
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
}
# Imports leave no garbage, so the collector is off until the examiner begins.
LAUNCH = """import gc, sys; gc.disable()
from rtedu.classroom.grading.kernel.examiner import examine; examine(*sys.argv[1:])"""


def run(job: Job, cancelled: threading.Event | None = None) -> Outcome:
    """Grade `job`. Whatever goes wrong is told in the outcome."""
    if language.current_language() != job.settings.language:  # as on a worker of a cluster
        os.environ[language.VARIABLE] = job.settings.language
    outcome = Outcome()
    for _ in range(RESTARTS + len(job.exercises)):
        with tempfile.TemporaryDirectory(prefix="rtedu-", ignore_cleanup_errors=True) as folder:
            try:
                step, cause = _attempt(job, outcome, Path(folder).resolve(), cancelled)
            except Exception as error:
                step, cause = None, summary(error)
        if step and cause:
            outcome.stopped[step] = cause
        outcome.failure = "" if step else cause
        if not step or not outcome.left_of(job):
            return outcome
    outcome.failure = tr("too many of its statements had to be stopped")
    return outcome


def _attempt(
    job: Job, outcome: Outcome, folder: Path, cancelled: threading.Event | None
) -> tuple[Step | None, str]:
    """Add to `outcome` what one kernel gets done. Returns its last step and why it was stopped."""
    (folder / "job").write_bytes(pickle.dumps((job, outcome)))
    (work := folder.joinpath(*["work"] * (FOLDERS_ABOVE + 1))).mkdir(parents=True)
    for parts, contents in job.files.items():
        with suppress(OSError):  # a name that this system does not allow
            work.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
            work.joinpath(*parts).write_bytes(contents)
    environment = os.environ | ENVIRONMENT | dict.fromkeys(("IPYTHONDIR", "TMPDIR"), str(folder))
    environment[language.VARIABLE] = job.settings.language
    environment["RTEDU_THREADS"] = str(max(1, cores() // job.at_once))
    with (folder / "errors").open("wb") as errors, (folder / "journal").open("w+b") as file:
        kernel = psutil.Popen(
            [sys.executable, "-P", "-c", LAUNCH, str(folder), str(os.getpid())],
            cwd=work,
            env=environment,
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        journal = Journal(file, outcome)
        try:
            cause = watch(kernel, journal, job.settings.memory, cancelled)
        finally:
            kill_all(kernel, folder)
            kernel.wait()
        journal.catch_up()
    if journal.finished:
        return None, ""
    if not journal.step and (said := (folder / "errors").read_text("utf-8", "replace").strip()):
        cause = tr("the kernel did not start: {said}", said=said.splitlines()[-1])
    return None if cancelled and cancelled.is_set() else journal.step, cause
