"""The part of grading that runs in the kernel: the notebook's statements, then the checks.

Each step is announced in a journal before it begins. If it hangs, hoards memory or kills the
kernel, the runner therefore knows which step to leave out when it starts again.
"""

import base64
import io
import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import PIL.Image
import psutil

from rtedu import Scene, tracers
from rtedu.checks import EXERCISES, Exercise, Part, Result, evaluate, trial
from rtedu.classroom.grading.job import Job, Outcome, load_extras
from rtedu.classroom.grading.replay import Replay
from rtedu.classroom.grading.standins import checks_restored, switch_off
from rtedu.engine.deadline import time_limit
from rtedu.engine.errors import summary
from rtedu.engine.film import Film

SPHERE_TESTS = 3e8  # camera rays times spheres, for a picture in the gallery
MAX_WRITTEN_MB = 200  # for one file
EARLIER_STATES = 3  # of an answer's globals, that are tried if the last state fails
UNFINISHED = Part("the check", False, 1)
AS_HANDED_OUT = "Its cell is still as it was handed out."


def examine(folder: str) -> None:
    """Carry on with the job in `folder`."""
    job, so_far = pickle.loads(Path(folder, "job").read_bytes())
    with suppress(ImportError, ValueError):  # Windows has no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITTEN_MB * 10**6,) * 2)
    # The student's modules come last, so that none can pass for a library that the checks need.
    sys.path.append(os.getcwd())
    load_extras(job.settings.extras)
    Examiner(job, so_far, Path(folder, "journal")).run()


class Examiner:
    def __init__(self, job: Job, so_far: Outcome, journal: Path) -> None:
        self.settings, self.so_far, self.process = job.settings, so_far, psutil.Process()
        self.journal = journal.open("a", encoding="ascii")
        self.exercises = [EXERCISES[name] for name in job.exercises]
        self.replay = Replay(job, self.exercises, so_far.stopped, self.begin)
        self.untouched = job.untouched
        self.step, self.leisure = "", 2 * self.settings.timeout + self.settings.grace

    def note(self, **entry: Any) -> None:
        if os.getpid() != self.process.pid:  # the notebook has forked
            os._exit(0)
        self.journal.write(json.dumps(entry) + "\n")
        self.journal.flush()

    def begin(self, step: str, seconds: float) -> None:
        # Wait to be stopped, or this step would be blamed for the memory that the last one took.
        while self.process.memory_info().rss > self.settings.memory * 10**6:
            time.sleep(0.1)
        self.step = step
        self.note(step=step, seconds=seconds)

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """The checker's own limit, backed by the runner for a loop that will not be interrupted."""
        self.note(step=self.step, seconds=seconds + 2)
        try:
            with time_limit(seconds):
                yield
        finally:
            self.note(step=self.step, seconds=self.leisure)

    def run(self) -> None:
        switch_off(self.replay.render_matters, missing=lambda file: self.note(missing=file))
        vars(trial)["time_limit"], threads = self.time_limit, threading.active_count()
        with checks_restored():
            self.replay.run()
        self.note(error=self.replay.first_error())
        if threading.active_count() > threads:  # a busy one would starve the checks
            sys.setswitchinterval(1e-5)
        for exercise in self.exercises:
            if exercise.id not in self.so_far.verdicts | self.so_far.stopped:
                self.begin(exercise.id, self.leisure)
                self.judge(exercise)
        self.note(finished=True)

    def judge(self, exercise: Exercise) -> None:
        name, replay = exercise.id, self.replay
        if name not in replay.definitions and name not in replay.namespace:
            evidence = f"The notebook does not define `{name}`.\n{replay.first_error(name)}".strip()
            return self.note(id=name, verdict={"diagnoses": ["not-defined"], "evidence": evidence})
        answer: Any = replay.definitions.get(name, replay.namespace.get(name))
        best = self.evaluate(exercise, answer)
        if name in self.untouched and not best.score and "library-function" not in best.diagnoses:
            best = Result(name, (UNFINISHED,), 0, ("not-attempted",), best.hints, AS_HANDED_OUT)
        self.record(best)
        chosen: dict[str, Any] = {}
        for earlier in islice(replay.earlier_globals(name), EARLIER_STATES):
            if best.passed or not best.attempted:
                break
            with self.globals_set(earlier):
                result = self.evaluate(exercise, answer)
            if _merit(result) > _merit(best):
                names = ", ".join(f"`{key}`" for key in sorted(earlier))
                remark = f"It was graded with {names} as before a later change in the notebook."
                best, chosen = replace(result, notes=(*result.notes, remark)), earlier
                self.record(best)
        if self.settings.pictures:  # the marks are safe by now, whatever becomes of the pictures
            self.begin(f"picture of {name}", self.leisure)
            with suppress(Exception, SystemExit), self.globals_set(chosen):
                if best.figure and not best.passed:
                    figure = best.figure()
                    png = base64.b64encode(figure.png).decode()
                    self.record(best, (png, figure.alt, figure.width))
                if exercise.takes == "" and best.score and isinstance(scene := answer(), Scene):
                    self.note(id=name, scene=_portrait(scene))

    def evaluate(self, exercise: Exercise, answer: Any) -> Result:
        try:
            return evaluate(
                exercise, answer, seed=self.settings.seed, patience=self.settings.timeout
            )
        except BaseException as error:
            return Result(exercise.id, (UNFINISHED,), 0, ("crash",), evidence=summary(error))

    def record(self, result: Result, figure: tuple[str, str, int] | None = None) -> None:
        verdict = vars(result) | {"evidence": result.evidence[:5000], "figure": figure}
        self.note(id=result.exercise, verdict=verdict)

    @contextmanager
    def globals_set(self, values: dict[str, Any]) -> Iterator[None]:
        namespace = self.replay.namespace
        final = {key: namespace[key] for key in values if key in namespace}
        namespace.update(values)
        try:
            yield
        finally:
            namespace.update(final)


def _merit(result: Result) -> tuple[float, bool]:
    """At an equal score, an answer that runs gets the more useful verdict."""
    return result.score, "exception" not in result.diagnoses


def _portrait(scene: Scene) -> str:
    samples = SPHERE_TESTS / (320 * 240) / (len(scene.spheres) + 1)
    film = Film(scene, tracers.path, 320, 240)
    film.add(int(min(max(samples, 1), 32)))
    file = io.BytesIO()
    PIL.Image.fromarray(film.image().encode()).save(file, "jpeg", quality=88)
    return base64.b64encode(file.getvalue()).decode()
