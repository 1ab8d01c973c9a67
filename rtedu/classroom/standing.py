"""Where a learner should go on."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rtedu.checks.registry import EXERCISES, by_lesson
from rtedu.classroom.saved_work import CHANGED
from rtedu.classroom.withheld import has_private_parts
from rtedu.courses.record import BLANK, PASSED, TRIED
from rtedu.courses.workspace import current_course
from rtedu.engine.language import tr

States = Mapping[str, str]  # PASSED, TRIED, CHANGED or BLANK, by exercise id


class Step(NamedTuple):
    """What to do next. Once all is passed, there is no exercise and no notebook."""

    lesson: str | None = None
    exercise: str | None = None
    notebook: str | None = None  # by its place in a workspace
    state: str = PASSED  # of that exercise

    @property
    def is_reading(self) -> bool:
        return bool(self.notebook and self.notebook.startswith("lessons/"))

    def sentence(self, root: Path | None = None) -> str:
        """For a terminal, with a path from the present folder if the workspace is known."""
        if self.notebook is None and any(map(has_private_parts, EXERCISES)):
            return tr("You have answered every exercise. Some are marked after hand-in.")
        if self.notebook is None:
            return tr("You have passed every exercise of the course.")
        path = self.notebook if root is None else _from_here(root / self.notebook)
        if self.is_reading:
            return tr(
                "Next: read lesson {lesson}, in {path}, and then do its exercises.",
                lesson=self.lesson,
                path=path,
            )
        if self.state == TRIED:
            return tr("Next: fix `{exercise}`, in {path}", exercise=self.exercise, path=path)
        if self.state == CHANGED:
            return tr(
                "Next: check `{exercise}` again, in {path}", exercise=self.exercise, path=path
            )
        return tr("Next: answer `{exercise}`, in {path}", exercise=self.exercise, path=path)


def next_step(states: States, homes: Mapping[str, str] | None = None) -> Step:
    """Of the lessons whose prerequisites are done: the furthest with a pass, or else the first.

    `homes` has the place of each lesson's exercises, where that is not the usual one.
    """
    course, lessons = current_course(), by_lesson()

    def having(*wanted: str) -> set[str]:
        return {k for k, names in lessons.items() if any(states.get(n) in wanted for n in names)}

    begun, with_a_pass = having(PASSED, TRIED, CHANGED), having(PASSED)
    unfinished = [k for k, names in lessons.items() if any(states.get(n) != PASSED for n in names)]
    # Whoever has passed something in a lesson and in one that builds on it has chosen to move on.
    skipped = with_a_pass & {each for lesson in with_a_pass for each in course.needed_by(lesson)}
    ahead = [lesson for lesson in unfinished if lesson not in skipped]
    ready = [lesson for lesson in ahead if not course.leading_to(lesson).intersection(ahead)]
    choices = [lesson for lesson in reversed(ready) if lesson in with_a_pass]
    choices += [lesson for lesson in ready if lesson in begun] + ready + unfinished
    if not choices:
        return Step()
    lesson = choices[0]
    left = [name for name in lessons[lesson] if states.get(name) != PASSED]
    name = min(left, key=lambda name: states.get(name, BLANK) == BLANK)
    stem = course.lessons.get(lesson, lesson)
    notebook = (homes or {}).get(lesson, f"exercises/{stem}.ipynb")
    if lesson not in begun and any(path.stem == stem for path in course.notebooks("lessons")):
        notebook = f"lessons/{stem}.ipynb"
    return Step(lesson, name, notebook, states.get(name, BLANK))


def _from_here(path: Path) -> str:
    try:
        return min(os.path.relpath(path), str(path), key=len)
    except ValueError:  # it is on another drive
        return str(path)
