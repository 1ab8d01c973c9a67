"""The part of the course map that shows what is passed and where to go on."""

from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rtedu.checks.registry import EXERCISES, by_lesson
from rtedu.checks.result import GREEN, GREY, ORANGE
from rtedu.classroom.standing import States, Step, next_step, saved_states
from rtedu.classroom.withheld import has_private_parts
from rtedu.classroom.workspace import COURSE_MAP, notebooks
from rtedu.courses import handouts
from rtedu.courses.record import BLANK, PASSED, TRIED
from rtedu.courses.workspace import Workspace, current_course
from rtedu.engine.language import tr
from rtedu.engine.writing import write_whole

TAG = "progress"  # of the map's cell that calls `progress`
ANSWERED = "answered"  # shown for a pass of an exercise that has private parts
_MARKS = {ANSWERED: ("●", GREY), PASSED: ("✓", GREEN), TRIED: ("✗", ORANGE), BLANK: ("○", GREY)}
_CELL = 'style="text-align:left;vertical-align:top;padding:4px 12px 4px 0"'


class Progress:
    """A learner's progress, which displays itself. Its links start from `lessons/`."""

    def __init__(self, states: States) -> None:
        waiting = [name for name in states if states[name] == PASSED and has_private_parts(name)]
        self.states, self.step = {**states, **dict.fromkeys(waiting, ANSWERED)}, next_step(states)
        passed = sum(state == PASSED for state in self.states.values())
        self.tally = tr(
            "Passed: {passed} of {exercises} exercises.", passed=passed, exercises=len(EXERCISES)
        )

    def __repr__(self) -> str:
        return f"{self.tally}\n{self.step.sentence()}"

    def _repr_html_(self) -> str:
        rows = [
            self._row(lesson, names)
            for lesson, names in by_lesson().items()
            if lesson == self.step.lesson or any(self._state(name) != BLANK for name in names)
        ]
        key = tr("✓ is passed, ✗ is not right yet, ○ is to do.")
        if ANSWERED in self.states.values():
            key += " " + tr("● is answered, and marked after hand-in.")
        return (
            f'<div style="max-width:58em;padding:8px 14px;border-left:4px solid {GREEN}">'
            f'<p style="font-size:120%;margin:0 0 8px 0"><b>{_invitation(self.step)}</b></p>'
            f"<div>{self._bar()}</div>"
            f'<p style="margin:6px 0">{self.tally} {key}</p>'
            f'<table style="margin:0;font-size:100%;table-layout:auto">{"".join(rows)}</table>'
            "</div>"
        )

    def _state(self, name: str) -> str:
        return self.states.get(name, BLANK)

    def _bar(self) -> str:
        """A mark for each exercise of the course, in a group for each lesson."""
        groups = ("".join(self._mark(name) for name in names) for names in by_lesson().values())
        style = "display:inline-block;margin-right:8px"
        return "".join(f'<span style="{style}">{group}</span>' for group in groups)

    def _mark(self, name: str) -> str:
        mark, color = _MARKS.get(self._state(name), _MARKS[BLANK])
        return f'<b style="color:{color}" title="{escape(name)}">{mark}</b>'

    def _row(self, lesson: str, names: list[str]) -> str:
        stem = current_course().lessons.get(lesson, lesson)
        style = "display:inline-block;margin-right:14px"
        chips = (f'<span style="{style}">{self._mark(n)} {escape(n)}</span>' for n in names)
        link = _link(f"exercises/{stem}.ipynb", _title(lesson))
        return f"<tr><td {_CELL}>{link}</td><td {_CELL}>{''.join(chips)}</td></tr>"


def progress() -> Progress:
    """What the checks in this workspace last said. It runs none of them."""
    workspace = Workspace.around(Path())
    return Progress(saved_states(workspace) if workspace else {})


def refresh(workspace: Workspace, states: States) -> None:
    """Save the progress as its cell's output, so that the map shows it as soon as it is opened."""
    path, shown = workspace.root / "lessons" / COURSE_MAP, Progress(states)
    data = {"text/html": shown._repr_html_(), "text/plain": repr(shown)}
    outputs = [{"output_type": "display_data", "metadata": {}, "data": data}]
    with suppress(OSError, ValueError):  # the map is the learner's to spoil
        notebook = handouts.read(path)
        for cell in _progress_cells(notebook):
            if cell.get("outputs") != outputs and (states or cell.get("outputs")):
                cell.update(outputs=outputs, execution_count=None)
                write_whole(path, handouts.dumps(notebook))


def is_outdated(workspace: Workspace) -> bool:
    """Whether the course's map shows progress, and the workspace's does not."""
    given = [path for path in notebooks("lessons") if path.name == COURSE_MAP]
    with suppress(OSError, ValueError):
        own = handouts.read(workspace.root / "lessons" / COURSE_MAP)
        return not _progress_cells(own) and any(_progress_cells(handouts.read(p)) for p in given)
    return False


def _progress_cells(notebook: handouts.Notebook) -> list[dict[str, Any]]:
    return [cell for cell in notebook["cells"] if TAG in handouts.tags(cell)]


def _invitation(step: Step) -> str:
    if not (step.notebook and step.lesson):
        return step.sentence()
    link = _link(step.notebook, _title(step.lesson))
    if step.is_reading:
        return tr("Next: read {link}.", link=link)
    if step.state == TRIED:
        return tr(
            "Next: fix <code>{exercise}</code>, in the exercises of {link}.",
            exercise=step.exercise,
            link=link,
        )
    return tr(
        "Next: answer <code>{exercise}</code>, in the exercises of {link}.",
        exercise=step.exercise,
        link=link,
    )


def _link(place: str, text: str) -> str:
    return f'<a href="../{quote(place)}">{escape(text)}</a>'


def _title(lesson: str) -> str:
    """The lesson's first heading, or else its name."""
    stem = current_course().lessons.get(lesson, lesson)
    cells = (c for p in notebooks("lessons") if p.stem == stem for c in handouts.read(p)["cells"])
    lines = (
        line for c in cells if c["cell_type"] == "markdown" for line in c["source"].split("\n")
    )
    return next((line[2:].strip() for line in lines if line.startswith("# ")), stem)
