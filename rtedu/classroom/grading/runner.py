"""Hand a job to a judge: a process that has the course's checks, and starts the job's kernels.

A judge goes on to further jobs with the same settings, so it loads and renders its references once.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from rtedu.checks.remote import frames
from rtedu.classroom.grading.confinement import probe
from rtedu.classroom.grading.job import Job, Outcome, Settings
from rtedu.engine import language
from rtedu.engine.language import tr


class Judges:
    def __init__(self) -> None:
        self._idle: list[tuple[Settings, Any]] = []
        self._all: list[Any] = []
        self._lock, self._closed = threading.Lock(), False

    def run(self, job: Job) -> Outcome:
        """Grade `job`. Whatever goes wrong is told in the outcome."""
        found, promised = probe.findings(), job.settings.confinement
        # A worker may have joined the cluster since the run's own probe.
        if any(promised[guard] and not found.held[guard] for guard in promised):
            return Outcome(failure=tr("the machine that was to grade it cannot confine it"))
        judge = self._take(job.settings)
        try:
            frames.send(judge.stdin, pickle.dumps((job, not found.failure)))
            outcome = pickle.loads(frames.receive(judge.stdout, math.inf))
        except (EOFError, OSError, ValueError):
            _dismiss(judge)
            return Outcome(failure=tr("its judge ended with status {code}", code=judge.wait()))
        with self._lock:
            self._idle.append((job.settings, judge))
        return outcome

    def _take(self, settings: Settings) -> Any:
        with self._lock:
            while self._idle:
                own, judge = self._idle.pop()
                if own == settings:
                    return judge
                _dismiss(judge)
            judge = subprocess.Popen(
                [sys.executable, "-P", "-m", "rtedu.classroom.grading.judge.serving"],
                env=os.environ
                | {language.VARIABLE: settings.language, "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("RTEDU_DEBUG") else subprocess.DEVNULL,
                start_new_session=True,  # so that Ctrl-C reaches it only through `close`
            )
            self._all = [*(each for each in self._all if each.poll() is None), judge]
            if self._closed:
                _dismiss(judge)
            return judge

    def close(self) -> None:
        """End every judge, with its kernel. A job that is running gets a failure."""
        with self._lock:
            self._closed = True
        for judge in self._all:
            _dismiss(judge)
        for judge in self._all:
            judge.wait()
            judge.stdout.close()


def _dismiss(judge: Any) -> None:
    """A judge ends with its input."""
    with suppress(OSError):
        judge.stdin.close()


_of_this_worker = Judges()


def run(job: Job) -> Outcome:
    """Grade `job` on a worker of a cluster, whose judges end with it or with the next run."""
    os.environ[language.VARIABLE] = job.settings.language
    return _of_this_worker.run(job)
