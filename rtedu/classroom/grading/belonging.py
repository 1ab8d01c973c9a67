"""Make sure that a class is graded with its own course, before any mark is given."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rtedu.checks.registry import EXERCISES, by_lesson, load_exercises
from rtedu.classroom.grading.cells import code_cells
from rtedu.classroom.grading.layouts import NOTEBOOK
from rtedu.classroom.grading.matching import Match
from rtedu.classroom.grading.submissions import Student
from rtedu.courses import handouts
from rtedu.courses.course import DESCRIPTION, Course
from rtedu.engine.language import tr


def require_own_course(course: Course, students: Sequence[Student]) -> None:
    """Stop if most of the class has another course's notebooks. A few are only pointed out."""
    signs = [(student, _foreign(course, student)) for student in students]
    with_work = sum(any(re.search(NOTEBOOK, p[-1]) for p in each.files) for each in students)
    counts = Counter(found[0] for _, found in signs if found)
    if counts.total() * 2 > with_work:
        raise ValueError(
            tr(
                "nothing was graded, because these are not the notebooks of {title!r}: {sign}. "
                "Give your course's folder with --course, and any --exercises",
                title=course.title,
                sign=counts.most_common(1)[0][0],
            )
        )
    for student, found in signs:
        student.remarks += found[:1]


def unasked(
    students: Sequence[Student], matches: Sequence[Match], lessons: Sequence[str]
) -> Iterator[str]:
    """The exercises that are in nobody's notebook, as when a course has cut them."""
    for lesson in lessons:
        pairs = zip(students, matches, strict=True)
        reads = [each.files[m.chosen[lesson]] for each, m in pairs if lesson in m.chosen]
        words = {word for read in reads for word in re.findall(r"\w+", " ".join(code_cells(read)))}
        yield from (name for name in by_lesson()[lesson] if len(reads) > 2 and name not in words)


def _foreign(course: Course, student: Student) -> list[str]:
    """The signs of another course in a student's files."""
    titles, checked = set[str](), set[str]()
    for parts, read in student.files.items():
        with suppress(Exception):  # a damaged file is reported when notebooks are matched
            if parts[-1] == DESCRIPTION:
                titles.add(str(tomllib.loads(read().decode("utf-8-sig"))["title"]))
            elif re.search(NOTEBOOK, parts[-1]):
                code = "\n".join(code_cells(read))
                own = re.findall(r"""Exercise\(\s*["'](\w+)""", code)
                defined = re.findall(r"(?m)^(?:def +|class +)?(\w+) *[(:=]", code)
                checked |= set(handouts.checked(code)) & set(defined) - set(own)
                titles.add(str(json.loads(read())["metadata"]["rtedu"]["course"]))
    if titles and course.title not in titles:
        return [tr("the work is from the course {title!r:.80}", title=min(titles))]
    # A released course knows only its own exercises. Any other also knows those that it has cut.
    cut = () if course.is_released else load_exercises(course.root)
    if unknown := sorted(checked - {*EXERCISES, *course.leave_out, *cut}):
        return [tr("the course has no exercise {names:.80}", names=", ".join(unknown))]
    return []
