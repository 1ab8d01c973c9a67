"""How far a learner has come, from what the checks last said, and where to go on."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.checks.registry import EXERCISES, by_lesson
from rtedu.classroom.grading.starters import untouched
from rtedu.classroom.withheld import has_private_parts
from rtedu.courses import handouts
from rtedu.courses.record import BLANK, PASSED, TRIED, noted
from rtedu.courses.workspace import Workspace, current_course
from rtedu.engine.language import tr

States = Mapping[str, str]  # PASSED, TRIED or BLANK, by exercise id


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
        return tr("Next: answer `{exercise}`, in {path}", exercise=self.exercise, path=path)


def next_step(states: States) -> Step:
    """Go on from the furthest lesson that was begun. What was skipped before it comes last."""
    lessons = list(by_lesson().items())
    begun = [any(states.get(name, BLANK) != BLANK for name in names) for _, names in lessons]
    furthest = max((place for place, has in enumerate(begun) if has), default=0)
    for place in *range(furthest, len(lessons)), *range(furthest):
        lesson, names = lessons[place]
        left = [name for name in names if states.get(name) != PASSED]
        if left:
            name = min(left, key=lambda name: states.get(name) != TRIED)
            stem = current_course().lessons.get(lesson, lesson)
            readable = any(path.stem == stem for path in current_course().notebooks("lessons"))
            folder = "lessons" if readable and not begun[place] else "exercises"
            return Step(lesson, name, f"{folder}/{stem}.ipynb", states.get(name, BLANK))
    return Step()


def saved_states(workspace: Workspace) -> dict[str, str]:
    """With nothing run. Where the workspace has no record, a notebook's saved outputs tell."""
    states: dict[str, str] = {}
    for stem in current_course().lessons.values():
        try:
            cells = handouts.read(workspace.root / "exercises" / f"{stem}.ipynb")["cells"]
            states |= _shown([cell for cell in cells if cell["cell_type"] == "code"])
        except (OSError, ValueError, LookupError, TypeError):  # `rtedu check` says what is wrong
            continue
    return {
        name: state
        for name, state in (states | {n: e.state for n, e in noted(workspace).items()}).items()
        if name in EXERCISES
    }


def _shown(cells: list[dict[str, Any]]) -> dict[str, str]:
    """A check shows its verdict, and then raises an error unless it passed."""
    states = {}
    for cell in cells:
        kinds = {output["output_type"] for output in cell["outputs"]}
        if "display_data" in kinds and len(names := handouts.checked(cell["source"])) == 1:
            states[names[0]] = TRIED if "error" in kinds else PASSED
    if failed := [name for name, state in states.items() if state == TRIED]:
        states |= dict.fromkeys(untouched(failed, [cell["source"] for cell in cells]), BLANK)
    return states


def _from_here(path: Path) -> str:
    try:
        return min(os.path.relpath(path), str(path), key=len)
    except ValueError:  # it is on another drive
        return str(path)
