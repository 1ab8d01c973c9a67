"""The part of grading that runs in the kernel: the notebook's statements, then the checks.

Each step is announced in a journal before it begins. If it hangs, hoards memory or kills the
kernel, the runner therefore knows which step to leave out when it starts again.
"""

import __future__

import ast
import base64
import io
import json
import os
import pickle
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import PIL.Image
import psutil

from rtedu import Scene, tracers
from rtedu.checks import EXERCISES, Exercise, evaluate
from rtedu.classroom import statements
from rtedu.classroom.job import Job, Outcome, load_extras
from rtedu.classroom.standins import OFF, checks_restored, switch_off
from rtedu.film import Film

SPHERE_TESTS = 3e8  # camera rays times spheres, for a picture in the gallery


def examine(folder: str) -> None:
    """Carry on with the job in `folder`."""
    job, so_far = pickle.loads(Path(folder, "job").read_bytes())
    load_extras(job.settings.extras)
    with suppress(ImportError, ValueError):  # Windows has no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (200 * 10**6,) * 2)
    Examiner(job, so_far, Path(folder, "journal")).run()


class Examiner:
    def __init__(self, job: Job, so_far: Outcome, journal: Path) -> None:
        self.settings, self.so_far, self.process = job.settings, so_far, psutil.Process()
        self.journal = journal.open("a", encoding="ascii")
        self.exercises = [EXERCISES[name] for name in job.exercises]
        self.statements = list(statements.split(job.cells))
        self.functions = statements.called(self.statements) | {
            exercise.id for exercise in self.exercises if not exercise.is_prediction
        }
        self.predictions = {exercise.id for exercise in self.exercises if exercise.is_prediction}
        self.namespace: dict[str, Any] = {"__name__": "__main__", "get_ipython": OFF}
        self.definitions: dict[str, Any] = {}  # the last of each function and each prediction
        self.errors: dict[int, BaseException] = {}
        self.index, self.flags = -1, 0

    def note(self, **entry: Any) -> None:
        if os.getpid() != self.process.pid:  # the notebook has forked
            os._exit(0)
        self.journal.write(json.dumps(entry) + "\n")
        self.journal.flush()

    def begin(self, step: str, seconds: float) -> None:
        # Wait to be stopped, or this step would be blamed for the memory that the last one took.
        while self.process.memory_info().rss > self.settings.memory * 10**6:
            time.sleep(0.1)
        self.note(step=step, seconds=seconds)

    def run(self) -> None:
        # A prediction may be read off a render, and then that render has to be real.
        measuring = statements.leading_to(self.predictions, self.statements)
        switch_off(render_matters=lambda: self.index in measuring)
        with checks_restored():
            self.run_statements()
        self.index = -1
        self.namespace.update(self.definitions)
        seconds = 2 * self.settings.timeout + self.settings.grace
        for exercise in self.exercises:
            if exercise.id not in self.so_far.verdicts | self.so_far.stopped:
                self.begin(exercise.id, seconds)
                self.judge(exercise, seconds)
        self.note(finished=True)

    def run_statements(self) -> None:
        needed = statements.leading_to([e.id for e in self.exercises], self.statements)
        hurry = time.monotonic() + 3 * self.settings.timeout + self.settings.grace
        for index in range(len(self.statements)):
            # A notebook that keeps hanging is cut down to what its answers depend on.
            if index in needed or (len(self.so_far.stopped) < 2 and time.monotonic() < hurry):
                self.execute(index)
        # With cells out of order, a name that was missing may be there by now.
        for _ in range(3):
            for index in [i for i, error in self.errors.items() if isinstance(error, NameError)]:
                later = enumerate(self.statements[index + 1 :], index + 1)
                binds = self.statements[index].binds
                if not any(binds & s.binds for i, s in later if i not in self.errors):
                    self.execute(index)
        # A stub's NotImplementedError is reported with its exercise.
        errors = [i for i, e in self.errors.items() if not isinstance(e, NotImplementedError)]
        if errors:
            self.note(error=self.describe(min(errors)))

    def execute(self, index: int) -> None:
        self.index, statement, step = index, self.statements[index], f"statement {index}"
        self.errors.pop(index, None)
        if step in self.so_far.stopped:
            self.errors[index] = _Stopped(self.so_far.stopped[step])
            return
        self.begin(step, self.settings.timeout + self.settings.grace * statement.is_import)
        before = {name: self.namespace.get(name) for name in self.functions}
        try:
            if isinstance(statement.node, SyntaxError):
                raise statement.node
            code = compile(ast.Module([statement.node], []), statement.file, "exec", self.flags)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.namespace)
        except BaseException as error:
            self.errors[index] = error.with_traceback(None)
        self.definitions |= {n: self.namespace[n] for n in self.predictions & set(self.namespace)}
        for name, old in before.items():
            value = self.namespace.get(name)
            if value is not old and callable(value):
                # A later `from rtedu import *` does not take the place of the student's answer.
                library = str(getattr(value, "__module__", "")).startswith("rtedu.")
                if not (statement.is_import and library and name in self.definitions):
                    self.definitions[name] = value

    def describe(self, index: int) -> str:
        return f"{self.statements[index].place}\n{_said(self.errors[index])}"

    def judge(self, exercise: Exercise, seconds: float) -> None:
        name, settings = exercise.id, self.settings
        if name not in self.definitions and name not in self.namespace:
            failed = [self.describe(i) for i in self.errors if name in self.statements[i].binds]
            evidence = "\n".join([f"The notebook does not define `{name}`.", *failed[-1:]])
            return self.note(id=name, verdict={"diagnoses": ["not-defined"], "evidence": evidence})
        answer: Any = self.definitions.get(name, self.namespace.get(name))
        try:
            result = evaluate(exercise, answer, seed=settings.seed, patience=settings.timeout)
        except BaseException as error:
            return self.note(id=name, verdict={"diagnoses": ["crash"], "evidence": _said(error)})
        verdict = vars(result) | {"evidence": result.evidence[:5000], "figure": None}
        self.note(id=name, verdict=verdict)
        if settings.pictures:  # the marks are safe by now, whatever becomes of the pictures
            self.begin(f"picture of {name}", seconds)
            with suppress(Exception):
                if result.figure and not result.passed:
                    figure = result.figure()
                    drawn = base64.b64encode(figure.png).decode(), figure.alt, figure.width
                    self.note(id=name, verdict=verdict | {"figure": drawn})
                if exercise.takes == "" and result.score and isinstance(scene := answer(), Scene):
                    self.note(id=name, scene=_portrait(scene))


class _Stopped(Exception):
    """Stands for the error of a statement that the runner had to stop."""


def _said(error: BaseException) -> str:
    if isinstance(error, _Stopped):
        return f"It was left out, because {error}."
    lines = traceback.format_exception_only(error)
    return "".join(lines[-1:] if isinstance(error, SyntaxError) else lines).strip()[:500]


def _portrait(scene: Scene) -> str:
    samples = SPHERE_TESTS / (320 * 240) / (len(scene.spheres) + 1)
    film = Film(scene, tracers.path, 320, 240)
    film.add(int(min(max(samples, 1), 32)))
    file = io.BytesIO()
    PIL.Image.fromarray(film.image().encode()).save(file, "jpeg", quality=88)
    return base64.b64encode(file.getvalue()).decode()
