"""Turn students' files into marks, on all of this machine's cores or on a Dask cluster."""

import base64
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from rtedu.checks import EXERCISES, Part, Result
from rtedu.classroom.grading.job import Job, Outcome, Settings
from rtedu.classroom.grading.matching import Match, attachments, code_cells
from rtedu.classroom.grading.starters import untouched
from rtedu.classroom.grading.submissions import Student
from rtedu.engine.workers import cores

# Diagnoses that a person should look at before the marks go out.
FLAGGED = {
    "library-function": "is or calls the library's own function",
    "timeout": "timed out",
    "crash": "broke off its check",
}


@dataclass
class Marks:
    """All that is known of one student. An exercise that could not be graded has no result."""

    student: Student
    attention: list[str]
    results: dict[str, Result] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # a notebook's first, by lesson
    scenes: dict[str, str] = field(default_factory=dict)

    def points(self, name: str) -> float:
        result = self.results.get(name)
        return round(EXERCISES[name].points * result.score, 2) if result else 0

    @property
    def total(self) -> float:
        return round(sum(map(self.points, self.results)), 2)

    def add(self, lesson: str, outcome: Outcome) -> None:
        names = course()[lesson]
        for name in names:
            if name in outcome.verdicts:
                self.results[name] = result = _result(name, **outcome.verdicts[name])
                self.attention += [f"{name} {FLAGGED[d]}" for d in result.diagnoses if d in FLAGGED]
            elif cause := outcome.stopped.get(name):
                self.results[name] = _result(name, ["stopped"], f"It was stopped: {cause}.")
                self.attention.append(f"{name} was stopped: {cause}")
        skipped = [cause for step, cause in outcome.stopped.items() if step.startswith("statement")]
        if outcome.failure:
            self.attention.append(f"lesson {lesson} could not be graded: {outcome.failure}")
        elif not all(self.results[name].passed for name in names):  # these may be why
            self.attention += [f"{file} was not handed in" for file in sorted(outcome.missing)]
            if skipped:
                self.attention.append(f"a statement in lesson {lesson} was left out: {skipped[0]}")
        self.errors[lesson] = outcome.error
        self.scenes |= outcome.scenes


def _result(name: str, diagnoses: Sequence[str], evidence: str, **fields: Any) -> Result:
    """A verdict comes from the kernel as data, so that no HTML of a student's gets into a page."""
    figure = None
    if fields.get("figure"):
        from rtedu.engine.display import Picture

        png, alt, width = fields["figure"]
        figure = partial(Picture, base64.b64decode(png), alt, int(width))
    parts = tuple(Part(*part) for part in fields.get("parts", [("the check", False, 1)]))
    score = min(max(float(fields.get("score", 0)), 0), 1)
    hints, notes = tuple(fields.get("hints", ())), tuple(fields.get("notes", ()))
    return Result(name, parts, score, tuple(diagnoses), hints, evidence, notes, figure)


def course() -> dict[str, list[str]]:
    """Each lesson's exercise ids, a lecturer's own included."""
    lessons: dict[str, list[str]] = {}
    for exercise in EXERCISES.values():
        lessons.setdefault(exercise.lesson, []).append(exercise.id)
    return lessons


def choose_lessons(asked: Sequence[str], matches: Sequence[Match]) -> list[str]:
    """Those asked for, as 3, 03 or 03_mirror; or else all that anybody handed in."""
    known = course()
    wanted = {name if name in known else name.partition("_")[0].zfill(2) for name in asked}
    if unknown := wanted - set(known):
        raise ValueError(f"there is no lesson {min(unknown)}; there are {', '.join(known)}")
    wanted = wanted or {lesson for found in matches for lesson in found.lessons}
    return [lesson for lesson in known if lesson in wanted] or list(known)


Submit = Callable[[Job], "Future[Outcome]"]


@contextmanager
def workers(count: int | None = None, scheduler: str | None = None) -> Iterator[tuple[Submit, int]]:
    """A way to start a job, and how many can run at once."""
    # nbformat's validator would spend seconds on loading this optional parser of URLs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from rtedu.classroom.grading import runner

    if scheduler:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError('--scheduler needs Dask: pip install "rtedu[dask]"') from None
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            executor = client.get_executor(pure=False)
            yield partial(executor.submit, runner.run), count or sum(client.nthreads().values())
        return
    # Threads are enough, since each only watches a kernel.
    count, cancelled = count or cores(), threading.Event()
    pool = ThreadPoolExecutor(count)
    try:
        yield (lambda job: pool.submit(runner.run, job, cancelled)), count
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def grade(
    entries: Sequence[tuple[Student, Match, Sequence[str]]],
    settings: Settings,
    submit: Submit,
    at_once: int,
) -> Iterator[Marks]:
    """Each student's marks for their lessons, as soon as they are complete.

    Notebooks are read just before their turn, so memory does not grow with the class.
    """
    lessons_of = course()
    unfinished: dict[int, tuple[Marks, set[str]]] = {}
    for index, (student, found, lessons) in enumerate(entries):
        marks = Marks(student, [*student.problems, *found.causes(lessons)])
        if gradable := set(lessons) & set(found.chosen):
            unfinished[index] = marks, gradable
        else:
            yield marks

    def start(index: int, lesson: str) -> "Future[Outcome]":
        student, found, _ = entries[index]
        notebook = found.chosen[lesson]
        try:
            cells = code_cells(student.files[notebook])
        except ValueError as error:  # it has gone since it was matched
            failed: Future[Outcome] = Future()
            failed.set_result(Outcome(failure=str(error)))
            return failed
        files = attachments(student, notebook, "\n".join(cells))
        ids = lessons_of[lesson]
        return submit(Job(ids, cells, files, settings, untouched(ids, cells)))

    waiting = iter([(i, lesson) for i, (_, left) in unfinished.items() for lesson in sorted(left)])
    running: dict[Future[Outcome], tuple[int, str]] = {}
    while unfinished:
        running |= {start(*turn): turn for turn in islice(waiting, 2 * at_once - len(running))}
        # Without a timeout, Windows would not notice Ctrl-C.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            index, lesson = running.pop(future)
            marks, left = unfinished[index]
            try:
                marks.add(lesson, future.result())
            except Exception as error:  # a lost worker, say, which must not end the batch
                marks.attention.append(f"lesson {lesson} could not be graded: {error!r}")
            left.remove(lesson)
            if not left:
                yield unfinished.pop(index)[0]
