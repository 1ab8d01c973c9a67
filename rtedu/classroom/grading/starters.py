"""Tell a bug hunt that was left as it was handed out from one that was tried in vain."""

import re
from collections.abc import Sequence
from functools import cache

from rtedu.checks.registry import EXERCISES
from rtedu.courses import handouts
from rtedu.courses.course import Course
from rtedu.courses.workspace import current_course

_DEFINITION = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)")


def untouched(ids: Sequence[str], cells: Sequence[str]) -> list[str]:
    """The exercises whose cell, with any helpers in it, is still that of one of the editions."""
    theirs = _last_cells(cells)
    return [
        name
        for name in ids
        if any(
            name in given and all(theirs.get(n) == c for n, c in given.items() if c == given[name])
            for given in _handed_out(current_course(), EXERCISES[name].lesson)
        )
    ]


@cache
def _handed_out(course: Course, lesson: str) -> list[dict[str, list[str]]]:
    given = (each["exercises"] for each in course.editions_of(lesson) if "exercises" in each)
    return [_last_cells(handouts.code_of(notebook)) for notebook in given]


def _last_cells(cells: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the lines of the last cell to define it."""
    return {
        "".join(groups): [line.rstrip() for line in cell.strip().splitlines()]
        for cell in cells
        for groups in _DEFINITION.findall(cell)
    }
