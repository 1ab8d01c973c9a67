"""Where a wrong answer is sent to read up."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rtedu.checks.exercise import Exercise
from rtedu.courses import handouts
from rtedu.courses.course import lesson_id
from rtedu.courses.workspace import current_course


def pointer(exercise: Exercise, diagnoses: Iterable[str]) -> dict[str, Any]:
    """The lesson's section, with a link if the course in use has that lesson."""
    section, link = exercise.section_for(diagnoses), ""
    if name := current_course().lessons.get(lesson_id(exercise.lesson)):
        section, place = current_course().heading(name, section), f"../lessons/{name}.ipynb"
        link = quote(place) + (_fragment(Path(place), section) if section else "")
    return {"lesson": exercise.lesson, "section": section, "link": link}


def _fragment(notebook: Path, heading: str) -> str:
    """The heading's cell, or else its anchor: its text, with hyphens for spaces.

    JupyterLab by itself finds no anchor that holds Japanese or a formula.
    """
    with suppress(OSError, ValueError):
        for cell in handouts.read(notebook)["cells"]:
            headings = (line for line in cell["source"].splitlines() if line.startswith("#"))
            if "id" in cell and any(line.lstrip("#").strip() == heading for line in headings):
                return f"#cell-id={quote(str(cell['id']))}"
    return "#" + quote(heading.replace(" ", "-"), "?:,'")
