"""Grade one notebook in a kernel and a folder of its own, within limits.

A kernel here is a plain Python process, which reports through a file. A step that breaks a limit
ends the kernel, and a new one replays the notebook without that step.
"""

import os
import pickle
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

from rtedu.classroom.grading.confinement import probe, refusals, starting
from rtedu.classroom.grading.job import Job, Outcome, Step, work_folder
from rtedu.classroom.grading.watchdog import Journal, watch
from rtedu.engine import language
from rtedu.engine.errors import summary
from rtedu.engine.language import tr
from rtedu.workers import cores

RESTARTS = 6  # besides one for each exercise
EXAMINE = "rtedu.classroom.grading.kernel.examiner:examine"
MOST_ERRORS = 10**5  # bytes that are read of what a kernel and its children complain of


def run(job: Job, cancelled: threading.Event | None = None) -> Outcome:
    """Grade `job`. Whatever goes wrong is told in the outcome."""
    if language.current_language() != job.settings.language:  # as on a worker of a cluster
        os.environ[language.VARIABLE] = job.settings.language
    outcome, held = Outcome(), probe.findings().held
    # A worker may have joined the cluster since the run's own probe.
    if any(promised and not held[guard] for guard, promised in job.settings.confinement.items()):
        return Outcome(failure=tr("the machine that was to grade it cannot confine it"))
    for _ in range(RESTARTS + len(job.exercises)):
        with starting.own_folder() as folder:
            try:
                step, cause = _attempt(job, outcome, folder, cancelled)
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
    confined = not probe.findings().failure
    (folder / "job").write_bytes(pickle.dumps((job, outcome, confined, os.getpid())))
    (work := work_folder(folder)).mkdir(parents=True)
    for parts, contents in job.files.items():
        with suppress(OSError):  # a name that this system does not allow
            work.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
            work.joinpath(*parts).write_bytes(contents)
    # The kernel can put a link in place of any file here, so none is opened by name afterwards.
    with (folder / "errors").open("w+b") as errors, (folder / "journal").open("w+b") as file:
        journal, threads = Journal(file, outcome), max(1, cores() // job.at_once)
        streams = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": errors}
        with starting.running(EXAMINE, folder, threads, **streams) as kernel:
            cause = watch(kernel, journal, job.settings.memory, cancelled)
        journal.catch_up()
        errors.seek(0)
        said = errors.read(MOST_ERRORS).decode(errors="replace").strip()
    for refusal in refusals.complaints(said):
        outcome.refuse(refusal)
    if journal.finished:
        return None, ""
    if not journal.step and said:
        cause = tr("the kernel did not start: {said}", said=said.splitlines()[-1])
    return None if cancelled and cancelled.is_set() else journal.step, cause
