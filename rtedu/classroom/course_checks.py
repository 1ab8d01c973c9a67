"""Faults of a course's folder that would change marks without a word."""

import difflib
from collections.abc import Iterator

from rtedu.checks.handout.archive import RecordedExercise
from rtedu.checks.handout.private import private_parts
from rtedu.checks.registry import EXERCISES, load_exercises
from rtedu.classroom.withheld import has_private_parts
from rtedu.courses.built_in import COURSE
from rtedu.courses.course import DESCRIPTION, Course
from rtedu.engine.language import tr


def require_whole(course: Course) -> None:
    """Raise an error unless `course`, which is in use, gives the marks that its lecturer means."""
    if course.is_released:
        # Students can read a recorded check's inputs and results, and could just repeat them.
        is_recorded = any(isinstance(each, RecordedExercise) for each in EXERCISES.values())
        if is_recorded or any(map(has_private_parts, EXERCISES)):
            course.require_solutions()
    elif faults := list(misnamed(course)):
        raise ValueError(f"{course.root / DESCRIPTION}: {' '.join(faults)}")


def misnamed(course: Course) -> Iterator[str]:
    """The names in `course.toml` that fit no exercise, but for those of ones that were deleted."""
    known = load_exercises(course.root)
    for name in known.keys() & course.private.keys():
        private_parts(known[name], course.private[name])
    tables = {"[points]": course.points, "[private]": course.private, "leave_out": course.leave_out}
    for table, names in tables.items():
        for name in (name for name in names if name not in known):
            close = difflib.get_close_matches(name, known.keys() - set(course.leave_out), 1, 0.7)
            if name in load_exercises(COURSE) or (name in course.leave_out and not close):
                continue
            yield tr("Under {table}, there is no exercise {name}.", table=table, name=name) + (
                " " + tr("Did you mean {close!r}?", close=close[0]) if close else ""
            )
