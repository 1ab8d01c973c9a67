"""Settle the course and the language that a command works in."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from rtedu.courses.course import Course
from rtedu.courses.workspace import course_around, using_course
from rtedu.engine.language import (
    chosen_language,
    closest,
    language_around,
    languages_in,
    tr,
    using_language,
)


@contextmanager
def following(course: Course, remembered: str | None = None) -> Iterator[Course]:
    """Use `course` for a while: in the chosen language, or the remembered one, or its own."""
    language = chosen_language() or remembered or course.language
    with using_language(language) as code:
        known = languages_in(course.translations)
    if (code := closest(code, known)) not in known and code != course.language:
        raise ValueError(
            tr(
                "there is no language {name!r}. There are: {known}",
                name=language,
                known=", ".join(known),
            )
        )
    with using_course(course), using_language(code):
        yield course


def chosen(folder: Path | None, near: Path = Path()) -> AbstractContextManager[Course]:
    """Use the course in `folder` for a while, or with none, the course that `near` belongs to."""
    return following(Course.load(folder) if folder else course_around(near), language_around(near))
