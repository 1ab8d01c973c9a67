"""The part of the course map that shows what is passed and where to go on."""

import os
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from urllib.parse import quote

from rtedu.checks.explaining.wording import GREEN, GREY, ORANGE
from rtedu.checks.registry import EXERCISES, by_lesson
from rtedu.classroom.saved_work import CHANGED, saved_work
from rtedu.classroom.standing import States, Step, next_step
from rtedu.classroom.withheld import has_private_parts
from rtedu.classroom.workspace import COURSE_MAP, notebooks
from rtedu.courses import handouts
from rtedu.courses.record import BLANK, PASSED, TRIED
from rtedu.courses.workspace import Workspace, current_course
from rtedu.engine.language import later, tr, translated
from rtedu.engine.writing import write_whole

TAG = "progress"  # of the map's cell that calls `progress`
OPENED = "RTEDU_OPENED"  # `rtedu lab` names its workspace in this variable
ANSWERED = "answered"  # shown for a pass of an exercise that has private parts
_MARKS = {
    PASSED: ("✓", GREEN, later("passed")),
    ANSWERED: ("●", GREY, later("answered, marked after hand-in")),
    TRIED: ("✗", ORANGE, later("not right yet")),
    CHANGED: ("?", ORANGE, later("changed since it was checked")),
    BLANK: ("○", GREY, later("to do")),
}
_CELL = 'style="text-align:left;vertical-align:top;padding:4px 12px 4px 0"'


class Progress:
    """A learner's progress, which displays itself. Its links start from `lessons/`."""

    def __init__(self, states: States, homes: Mapping[str, str] | None = None) -> None:
        waiting = [name for name in states if states[name] == PASSED and has_private_parts(name)]
        self.states, self.homes = {**states, **dict.fromkeys(waiting, ANSWERED)}, homes or {}
        self.step = next_step(states, homes)
        passed = sum(state == PASSED for state in self.states.values())
        self.tally = tr(
            "Passed: {passed} of {exercises} exercises.", passed=passed, exercises=len(EXERCISES)
        )

    @property
    def bundle(self) -> dict[str, str]:
        """What the map shows unasked, which for a newcomer is nothing."""
        if set(self.states.values()) <= {BLANK}:
            return {}
        return {"text/html": self._repr_html_(), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"{self.tally}\n{self.step.sentence()}"

    def _repr_html_(self) -> str:
        rows = [
            self._row(lesson, names)
            for lesson, names in by_lesson().items()
            if lesson == self.step.lesson or any(self._state(name) != BLANK for name in names)
        ]
        used = (state for state in _MARKS if state in (BLANK, *self.states.values()))
        key = " &ensp; ".join(f"{_mark(state)} {translated(_MARKS[state][2])}" for state in used)
        return (
            f'<div style="max-width:58em;padding:8px 14px;border-left:4px solid {GREEN}">'
            f'<p style="font-size:120%;margin:0 0 8px 0"><b>{_invitation(self.step)}</b></p>'
            f'<table style="margin:0;font-size:100%;table-layout:auto">{"".join(rows)}</table>'
            f'<p style="margin:8px 0 0 0">{self.tally} &emsp; {key}</p></div>'
        )

    def _state(self, name: str) -> str:
        return self.states.get(name, BLANK)

    def _row(self, lesson: str, names: list[str]) -> str:
        stem = current_course().lessons.get(lesson, lesson)
        style = "display:inline-block;margin-right:14px"
        chips = (f'<span style="{style}">{_mark(self._state(n))} {escape(n)}</span>' for n in names)
        link = _link(self.homes.get(lesson, f"exercises/{stem}.ipynb"), _title(lesson))
        count = f"{sum(self._state(name) == PASSED for name in names)}&nbsp;/&nbsp;{len(names)}"
        cells = (f"<td {_CELL}>{text}</td>" for text in (link, count, "".join(chips)))
        return f"<tr>{''.join(cells)}</tr>"


def progress() -> Progress:
    """What the checks in this workspace last said of its saved answers. It runs none of them."""
    workspace = Workspace.around(Path())
    return Progress(*saved_work(workspace)) if workspace else Progress({})


def show_unasked() -> None:
    """The extension calls this whenever the map comes into view.

    A lecturer's checks are code, which is loaded only if the user chose it with `rtedu lab`.
    """
    from IPython.display import publish_display_data

    workspace = Workspace.around(Path())
    if workspace and (current_course().is_built_in or os.getenv(OPENED) == str(workspace.root)):
        publish_display_data(progress().bundle)


def refresh(workspace: Workspace, shown: Progress) -> None:
    """Save the progress as its cell's output, so that the map shows it before a kernel starts."""
    path, data = workspace.root / "lessons" / COURSE_MAP, shown.bundle
    outputs = [{"output_type": "display_data", "metadata": {}, "data": data}] if data else []
    with suppress(OSError, ValueError):  # the map is the learner's to spoil
        notebook = handouts.read(path)
        for cell in notebook["cells"]:
            if TAG in handouts.tags(cell) and cell.get("outputs", outputs) != outputs:
                cell.update(outputs=outputs, execution_count=None)
                write_whole(path, handouts.dumps(notebook))


def _mark(state: str) -> str:
    mark, color, _ = _MARKS.get(state, _MARKS[BLANK])
    return f'<b style="color:{color}">{mark}</b>'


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
    if step.state == CHANGED:
        return tr(
            "Next: check <code>{exercise}</code> again, in the exercises of {link}.",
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
