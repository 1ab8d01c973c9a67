"""A student's marks, and what needs attention, from the outcomes of their notebooks."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rtedu.checks import EXERCISES, Part, Result, SourceLine
from rtedu.checks.registry import by_lesson
from rtedu.classroom.grading.job import Outcome, Portrait, Step
from rtedu.classroom.grading.kernel.portraits import UNMEASURED
from rtedu.classroom.grading.submissions import Student
from rtedu.engine.language import later, tr, translated

# Diagnoses that a person should look at before the marks go out.
FLAGGED = {
    "library-function": later("{name} is or calls the library's own function"),
    "timeout": later("{name} timed out"),
    "crash": later("{name} broke off its check"),
}
# An answer that raises one of these may well have worked on the student's own computer.
FROM_SURROUNDINGS = {
    "FileNotFoundError", "PermissionError", "OSError", "SceneError", "ImportError",
    "ModuleNotFoundError", "EOFError", "TimeoutError",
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
        names = by_lesson()[lesson]
        for name in names:
            if name in outcome.verdicts:
                self.results[name] = result = _result(name, **outcome.verdicts[name])
                flags = (translated(FLAGGED[d]) for d in result.diagnoses if d in FLAGGED)
                self.attention += [flag.format(name=name) for flag in flags]
                # A function with no arguments that ran at home can only fail for being here.
                is_odd = result.exception and EXERCISES[name].takes == ""
                if (is_odd or result.exception in FROM_SURROUNDINGS) and not outcome.missing:
                    self.attention.append(
                        tr(
                            "{name} failed here with {error:.200}",
                            name=name,
                            error=error_line(result),
                        )
                    )
            elif cause := outcome.stopped.get(Step("check", name)):
                self.results[name] = _result(
                    name, ["stopped"], tr("It was stopped: {cause}.", cause=cause)
                )
                self.attention.append(tr("{name} was stopped: {cause}", name=name, cause=cause))
            if portrait := outcome.portraits.get(name):
                self.portraits[name] = portrait
                if translated(UNMEASURED) in portrait.title + portrait.validation:
                    self.attention.append(
                        tr(
                            "numbers in the text of {name} are not shown, since a statement "
                            "that they rest on failed or ran out of time",
                            name=name,
                        )
                    )
            elif cause := outcome.stopped.get(Step("portrait", name)):
                self.attention.append(
                    tr("the picture of {name} was not made: {cause}", name=name, cause=cause)
                )
        skipped = [cause for step, cause in outcome.stopped.items() if step.kind == "statement"]
        if not all(name in self.results for name in names):
            self.fail(lesson, outcome.failure)
        elif not all(self.results[name].passed for name in names):  # these may be why
            self.whole &= not (outcome.missing and self.student.is_garbled)
            self.attention += [
                tr("{file} was not handed in", file=file) for file in sorted(outcome.missing)
            ]
            self.attention += [
                tr("in lesson {lesson}, {doubt}", lesson=lesson, doubt=doubt)
                for doubt in outcome.doubts[:3]
            ]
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
    found = re.search(rf"(?m)^ *(?:\w+\.)*({re.escape(result.exception)}.*)", result.evidence)
    return found[1].strip() if found else result.exception


def _result(name: str, diagnoses: Sequence[str], evidence: str, **fields: Any) -> Result:
    """A verdict comes from the kernel as data, so that no HTML of a student's gets into a page."""
    figure = None
    if fields.get("figure"):
        from rtedu.display.showing import Picture

        png, alt, width = fields["figure"]
        figure = partial(Picture, base64.b64decode(png), alt, int(width))
    parts = tuple(Part(*part) for part in fields.get("parts", [(later("the check"), False, 1)]))
    score = min(max(float(fields.get("score", 0)), 0), 1)
    rest = {key: tuple(fields.get(key, ())) for key in ("hints", "notes", "lines", "blamed")}
    # Not the link to the lesson, which leads nowhere from a page of feedback.
    words = {key: str(fields.get(key, "")) for key in ("exception", "lesson", "section")}
    listing = tuple(SourceLine(*line) for line in fields.get("listing", ()))
    more: dict[str, Any] = rest | words | {"listing": listing, "figure": figure}
    more |= {key: bool(fields.get(key)) for key in ("jointly", "hints_first")}
    return Result(name, parts, score, tuple(diagnoses), evidence=evidence, **more)
