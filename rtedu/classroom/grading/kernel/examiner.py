"""Grade one notebook: its statements, then the checks, then the gallery's pictures.

Each step is announced in a journal before it begins. If it hangs, hoards memory or kills the
kernel, the runner therefore knows which step to leave out when it starts again.
"""

import base64
import gc
import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from rtedu import SceneError
from rtedu.checks import EXERCISES, Exercise, Part, Result, evaluate, find_lines, trial
from rtedu.checks.registry import load_only
from rtedu.classroom.grading.job import Job, Outcome, Step, load_extras
from rtedu.classroom.grading.kernel.paths import redirect_paths
from rtedu.classroom.grading.kernel.portraits import portrait
from rtedu.classroom.grading.kernel.replay import EARLIER_STATES, Replay
from rtedu.classroom.grading.kernel.restoring import checks_restored, restore_pictures
from rtedu.classroom.grading.kernel.snapshots import State, applied
from rtedu.classroom.grading.kernel.standins import switch_off
from rtedu.classroom.grading.packing import unpack
from rtedu.courses.workspace import use_course
from rtedu.engine.errors import summary
from rtedu.engine.language import later, tr
from rtedu.usercode.deadline import time_limit

MAX_WRITTEN_MB = 200  # for one file
UNFINISHED = (Part(later("the check"), False, 1),)
# These come of where a notebook is run: a file, a module or a keyboard that the student had.
FROM_SURROUNDINGS = OSError, SceneError, ImportError, EOFError


def examine(folder: str, runner: str) -> None:
    """Carry on with the job in `folder`, for as long as the process `runner` lives."""
    del sys.argv[1:]
    threading.Thread(target=_end_with, args=[psutil.Process(int(runner))], daemon=True).start()
    job, so_far = pickle.loads(Path(folder, "job").read_bytes())
    with suppress(ImportError, ValueError):  # Windows has no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITTEN_MB * 10**6,) * 2)
    # Notebooks expect a shell, for `display` and `get_ipython`.
    InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    # The student's modules come last, so that none can pass for a library that the checks need.
    sys.path.append(os.getcwd())
    use_course(course := unpack(job.settings.course, Path.cwd()))
    if job.checks is not None:
        load_only(course, job.checks)
    load_extras(job.settings.extras)
    examiner = Examiner(job, so_far, Path(folder, "journal"))
    gc.freeze()
    gc.enable()
    examiner.run()


def _end_with(runner: psutil.Process) -> None:
    runner.wait()
    os._exit(1)


class Examiner:
    def __init__(self, job: Job, so_far: Outcome, journal: Path) -> None:
        self.job, self.settings, self.process = job, job.settings, psutil.Process()
        self.journal = journal.open("a", encoding="ascii")
        self.exercises = {name: EXERCISES[name] for name in job.exercises}
        self.replay = Replay(job, list(self.exercises.values()), so_far.stopped, self.begin)
        self.steps = so_far.left_of(job)
        self.scores = {name: verdict["score"] for name, verdict in so_far.verdicts.items()}
        self.step: Step | None = None
        self.missing: set[str] = set()
        # For the checker's own work, between its calls of an answer.
        self.untimed_limit = 2 * self.settings.timeout + self.settings.grace

    def note(self, **entry: Any) -> None:
        if os.getpid() != self.process.pid:  # the notebook has forked
            os._exit(0)
        self.journal.write(json.dumps(entry) + "\n")
        self.journal.flush()

    def note_missing(self, file: str) -> None:
        self.missing.add(file)
        self.note(missing=file)

    def begin(self, step: Step, seconds: float) -> None:
        # Wait to be stopped, or this step would be blamed for the memory that the last one took.
        while self.process.memory_info().rss > self.settings.memory * 10**6:
            time.sleep(0.1)
        self.step = step
        self.note(step=step, seconds=seconds)

    @contextmanager
    def time_limit(self, seconds: float, *args: Any, **options: Any) -> Iterator[None]:
        """The checker's own limit, backed by the runner for a loop that will not be interrupted."""
        self.note(step=self.step, seconds=seconds + 2)
        try:
            with time_limit(seconds, *args, **options):
                yield
        finally:
            self.note(step=self.step, seconds=self.untimed_limit)

    def run(self) -> None:
        replay = self.replay
        switch_off(replay.render_matters)
        redirect_paths(self.note_missing)
        vars(trial)["time_limit"], threads = self.time_limit, threading.active_count()
        with checks_restored():
            replay.run()
        restore_pictures(self.job.files)
        self.note(error=replay.report(min(replay.errors, default=None)))
        for index, kind in replay.error_types.items():
            # A file that is missing has been noted already.
            if issubclass(kind, FROM_SURROUNDINGS) and not any(
                file in replay.errors[index] for file in self.missing
            ):
                cell, error = replay.statements[index].cell, replay.errors[index]
                self.note(
                    doubt=tr(
                        "code cell {cell} failed here with {error:.200}", cell=cell, error=error
                    )
                )
        if threading.active_count() > threads:  # a busy one would starve the checks
            sys.setswitchinterval(1e-5)
        for step in self.steps:
            self.begin(step, self.untimed_limit)
            exercise = self.exercises[str(step.subject)]
            if step.kind == "check":
                self.judge(exercise)
            else:
                self.portray(exercise)
        self.note(finished=True)

    def answer(self, name: str) -> Any:
        return self.replay.definitions.get(name, self.replay.namespace.get(name))

    def judge(self, exercise: Exercise) -> None:
        name, replay = exercise.id, self.replay
        if name not in replay.definitions and name not in replay.namespace:
            return self.record(self.undefined(name))
        best, chosen = self.evaluate(exercise), State()
        if not best.attempted and replay.failed_definition(name) is not None:
            return self.record(self.undefined(name))  # what was judged is the stub above it
        untouched = name in self.job.untouched and "library-function" not in best.diagnoses
        if untouched and not best.score:
            evidence = tr("Its cell is still as it was handed out.")
            best = Result(name, UNFINISHED, 0, ("not-attempted",), best.hints, evidence)
        self.record(best)
        if best.attempted and not best.passed:
            best, chosen = self.with_earlier_globals(exercise, best)
        if best.attempted and not best.passed:
            # The marks are safe by now, whatever becomes of the explanation.
            self.begin(Step("explanation", name), self.untimed_limit)
            with suppress(Exception, SystemExit), applied(chosen, replay.namespace):
                self.explain(exercise, best)

    def undefined(self, name: str) -> Result:
        """A definition that failed is an attempt, and its error is the first thing to say."""
        if (index := self.replay.failed_definition(name)) is None:
            evidence = tr("The notebook does not define `{name}`.", name=name)
            return Result(name, UNFINISHED, 0, ("not-attempted", "not-defined"), evidence=evidence)
        kind, report = self.replay.error_types.get(index), self.replay.report(index)
        hints = (tr("Because of this, the notebook does not define `{name}`.", name=name),)
        if kind is None:
            return Result(name, UNFINISHED, 0, ("stopped",), hints, report)
        diagnosis = "syntax-error" if issubclass(kind, SyntaxError) else "exception"
        return Result(name, UNFINISHED, 0, (diagnosis,), hints, report, exception=kind.__name__)

    def with_earlier_globals(self, exercise: Exercise, best: Result) -> tuple[Result, State]:
        """The best result in any state that the answer's globals have had, and that state."""
        name, chosen = exercise.id, State()
        states = self.replay.earlier_globals(name)
        for earlier in states[:EARLIER_STATES]:
            with applied(earlier, self.replay.namespace):
                result = self.evaluate(exercise)
            if _merit(result) > _merit(best):
                names = ", ".join(f"`{key}`" for key in sorted(earlier))
                remark = tr(
                    "It was graded with {names} as before a later change in the notebook.",
                    names=names,
                )
                best, chosen = replace(result, notes=(*result.notes, remark)), earlier
                self.record(best)
            if best.passed:
                return best, chosen
        if untried := self.replay.lost_globals(name).union(*states[EARLIER_STATES:]):
            names = ", ".join(sorted(untried))
            self.note(
                doubt=tr(
                    "{name} may fail only because of a later change to {names}",
                    name=name,
                    names=names,
                )
            )
        return best, chosen

    def explain(self, exercise: Exercise, result: Result) -> None:
        figure = None
        if self.settings.pictures and result.figure:
            picture = result.figure()
            figure = base64.b64encode(picture.png).decode(), picture.alt, picture.width
            self.record(result, figure)
        answer = self.answer(exercise.id)
        self.record(find_lines(exercise, answer, result, seed=self.settings.seed), figure)

    def evaluate(self, exercise: Exercise) -> Result:
        try:
            return evaluate(
                exercise,
                self.answer(exercise.id),
                seed=self.settings.seed,
                patience=self.settings.timeout,
                search=False,
                right_helpers=self.job.marked,
            )
        except BaseException as error:
            return Result(exercise.id, UNFINISHED, 0, ("crash",), evidence=summary(error))

    def record(self, result: Result, figure: tuple[str, str, int] | None = None) -> None:
        verdict = vars(result) | {"evidence": result.evidence[:5000], "figure": figure}
        self.scores[result.exercise] = result.score
        self.note(id=result.exercise, verdict=verdict)

    def portray(self, exercise: Exercise) -> None:
        """A scene is drawn by the last tracer in the notebook that has earned points."""
        earning = [e for e in self.exercises.values() if self.scores.get(e.id)]
        own = [self.answer(e.id) for e in earning if (e.takes or "").startswith("scene, ray, rng")]
        work = made = None
        patience = self.untimed_limit / 2
        with (
            suppress(Exception, SystemExit),
            self.time_limit(self.settings.timeout, time.process_time),
        ):
            work = self.answer(exercise.id)()
        with suppress(Exception, SystemExit):
            made = portrait(exercise.id, work, own[-1] if own else None, self.job.files, patience)
        self.note(id=exercise.id, portrait=made)


def _merit(result: Result) -> tuple[float, bool]:
    """At an equal score, an answer that runs gets the more useful verdict."""
    return result.score, "exception" not in result.diagnoses
