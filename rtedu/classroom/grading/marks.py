"""Turn students' files into marks."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from rtedu.checks import EXERCISES, Part, Result, SourceLine
from rtedu.classroom.grading.attachments import attachments
from rtedu.classroom.grading.cells import code_cells, read_cells
from rtedu.classroom.grading.copies import copied
from rtedu.classroom.grading.job import Job, Outcome, Portrait, Settings, Step
from rtedu.classroom.grading.matching import Match
from rtedu.classroom.grading.starters import untouched
from rtedu.classroom.grading.submissions import Student
from rtedu.classroom.grading.workers import Submit
from rtedu.engine.errors import summary
from rtedu.engine.language import later, tr, translated

STRAY = 5  # a lesson was not set if this many times as many students worked on another
# Diagnoses that a person should look at before the marks go out.
FLAGGED = {
    "library-function": later("{name} is or calls the library's own function"),
    "timeout": later("{name} timed out"),
    "crash": later("{name} broke off its check"),
}
# An answer that raises one of these may well have worked on the student's own computer.
FROM_SURROUNDINGS = {
    "FileNotFoundError", "PermissionError", "OSError", "SceneError", "ImportError",
    "ModuleNotFoundError", "EOFError",
}  # fmt: skip


@dataclass
class Marks:
    """All that is known of one student. An exercise that could not be graded has no result."""

    student: Student
    attention: list[str]
    results: dict[str, Result] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # a notebook's first, by lesson
    portraits: dict[str, Portrait] = field(default_factory=dict)
    whole: bool = True  # False if some of the work that was handed in got no verdict
    confidential: list[str] = field(default_factory=list)  # like `attention`, but not for feedback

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
                flags = (translated(FLAGGED[d]) for d in result.diagnoses if d in FLAGGED)
                self.attention += [flag.format(name=name) for flag in flags]
                if result.exception in FROM_SURROUNDINGS and not outcome.missing:
                    self.attention.append(
                        tr(
                            "{name} failed here with {result:.200}",
                            name=name,
                            result=error_line(result),
                        )
                    )
            elif cause := outcome.stopped.get(Step("check", name)):
                self.results[name] = _result(
                    name, ["stopped"], tr("It was stopped: {cause}.", cause=cause)
                )
                self.attention.append(tr("{name} was stopped: {cause}", name=name, cause=cause))
            if portrait := outcome.portraits.get(name):
                self.portraits[name] = portrait
            elif cause := outcome.stopped.get(Step("portrait", name)):
                self.attention.append(
                    tr("the picture of {name} was not made: {cause}", name=name, cause=cause)
                )
        skipped = [cause for step, cause in outcome.stopped.items() if step.kind == "statement"]
        if not all(name in self.results for name in names):
            self.fail(lesson, outcome.failure)
        elif not all(self.results[name].passed for name in names):  # these may be why
            self.attention += [
                tr("{file} was not handed in", file=file) for file in sorted(outcome.missing)
            ]
            self.attention += outcome.doubts[:3]
            if skipped:
                self.attention.append(
                    tr(
                        "a statement in lesson {lesson} was left out: {skipped}",
                        lesson=lesson,
                        skipped=skipped[0],
                    )
                )
        self.errors[lesson] = outcome.error

    def fail(self, lesson: str, cause: str) -> None:
        self.attention.append(
            tr("lesson {lesson} could not be graded: {cause}", lesson=lesson, cause=cause)
        )
        self.whole = False

    def flag_copy(self, lesson: str, answers: Sequence[str] | None) -> None:
        if answers:
            self.confidential.append(
                tr(
                    "lesson {lesson} looks like a copy of the solutions, in {answers}",
                    lesson=lesson,
                    answers=", ".join(answers),
                )
            )
        elif answers is not None:
            self.confidential.append(
                tr(
                    "lesson {lesson} looks like a copy of the solutions, whose own text is in it",
                    lesson=lesson,
                )
            )


def error_line(result: Result) -> str:
    """The exception with its message, out of the evidence."""
    lines = (line.strip() for line in result.evidence.splitlines())
    return next((line for line in lines if line.startswith(result.exception)), result.exception)


def _result(name: str, diagnoses: Sequence[str], evidence: str, **fields: Any) -> Result:
    """A verdict comes from the kernel as data, so that no HTML of a student's gets into a page."""
    figure = None
    if fields.get("figure"):
        from rtedu.engine.display import Picture

        png, alt, width = fields["figure"]
        figure = partial(Picture, base64.b64decode(png), alt, int(width))
    parts = tuple(Part(*part) for part in fields.get("parts", [(later("the check"), False, 1)]))
    score = min(max(float(fields.get("score", 0)), 0), 1)
    rest = {key: tuple(fields.get(key, ())) for key in ("hints", "notes", "lines", "blamed")}
    # Not the link to the lesson, which leads nowhere from a page of feedback.
    words = {key: str(fields.get(key, "")) for key in ("exception", "lesson", "section")}
    listing = tuple(SourceLine(*line) for line in fields.get("listing", ()))
    more: dict[str, Any] = rest | words | {"listing": listing, "figure": figure}
    return Result(name, parts, score, tuple(diagnoses), evidence=evidence, **more)


def course() -> dict[str, list[str]]:
    """Each lesson's exercise ids, a lecturer's own included."""
    lessons: dict[str, list[str]] = {}
    for exercise in EXERCISES.values():
        lessons.setdefault(exercise.lesson, []).append(exercise.id)
    return lessons


def showpieces(lesson: str) -> list[str]:
    """The exercises that may give a scene or a project, since they take no arguments."""
    return [each.id for each in EXERCISES.values() if each.lesson == lesson and each.takes == ""]


def choose_lessons(asked: Sequence[str], matches: Sequence[Match]) -> list[str]:
    """Those asked for, as 3, 03 or 03_mirror; or else those that the class has worked on."""
    known = course()
    wanted = {name if name in known else name.partition("_")[0].zfill(2) for name in asked}
    if unknown := wanted - set(known):
        raise ValueError(
            tr(
                "there is no lesson {unknown}; there are {known}",
                unknown=min(unknown),
                known=", ".join(known),
            )
        )
    counts = Counter(each for m in matches for each in m.lessons if each not in m.untouched)
    counts = counts or Counter(lesson for found in matches for lesson in found.lessons)
    wanted = wanted or {each for each, n in counts.items() if n * STRAY > max(counts.values())}
    return [lesson for lesson in known if lesson in wanted] or list(known)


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
        marks = Marks(student, [*student.problems, *found.causes(lessons), *student.remarks])
        absent = set(lessons) - set(found.chosen)
        marks.whole = found.is_whole(lessons) and not (absent and student.problems)
        if gradable := set(lessons) & set(found.chosen):
            unfinished[index] = marks, gradable
        else:
            yield marks

    def start(index: int, lesson: str) -> "Future[Outcome]":
        student, found, lessons = entries[index]
        notebook = found.chosen[lesson]
        try:
            cells = code_cells(student.files[notebook])
            unfinished[index][0].flag_copy(
                lesson, copied(read_cells(student.files[notebook]), lesson)
            )
        except ValueError as error:  # it has gone since it was matched
            failed: Future[Outcome] = Future()
            failed.set_result(Outcome(failure=str(error)))
            return failed
        files = attachments(student, notebook, "\n".join(cells))
        ids = lessons_of[lesson]
        shown = showpieces(lesson) if settings.pictures else []
        marked = [name for each in lessons for name in lessons_of[each]]
        return submit(Job(ids, cells, files, settings, untouched(ids, cells), shown, marked))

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
                marks.fail(lesson, summary(error))
            left.remove(lesson)
            if not left:
                yield unfinished.pop(index)[0]
