"""`rtedu course new`: a copy of the built-in course, with all its settings written out."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from rtedu.checks.registry import exercises_of
from rtedu.courses import editions
from rtedu.courses.bundles import write_all
from rtedu.courses.course import DESCRIPTION, Course
from rtedu.courses.workspace import needs_table, toml_string
from rtedu.engine.language import ENGLISH, current_language, tr
from rtedu.engine.writing import write_whole


def new_course(directory: Path, title: str | None = None) -> list[str]:
    """Returns what to tell the lecturer."""
    if directory.exists() and any(path.name[0] != "." for path in directory.iterdir()):
        raise ValueError(
            tr("{directory} is not empty. Choose a new folder for the course", directory=directory)
        )
    ours = Course.built_in()
    write_all(directory, {name: path.read_bytes() for name, path in _files(ours).items()})
    lines = _description(ours, title or directory.resolve().name)
    write_whole(directory / DESCRIPTION, "\n".join(lines))
    return [
        tr(
            "Made a course of {lessons} lessons in {directory}.",
            lessons=len(ours.lessons),
            directory=directory,
        ),
        tr("Its title, order and points are in {directory}.", directory=directory / DESCRIPTION),
        tr('To edit its notebooks:       rtedu lab "{directory}"', directory=directory),
        tr(
            'To make the students\' copy:  rtedu course release "{directory}" -o FOLDER',
            directory=directory,
        ),
    ]


def _files(ours: Course) -> dict[str, Path]:
    """The notebooks are in the language in use. In English, they keep their translations."""
    files = {path.relative_to(ours.root).as_posix(): path for path in ours.sources()}
    if (language := current_language()) != ENGLISH:
        files = {n: path for n, path in files.items() if not n.startswith(editions.FOLDER)}
        files |= ours.files(solutions=True) | editions.needed_by_checks(ours.translations, language)
    made = {f"exercises/{path.name}" for path in ours.notebooks("exercises")}  # from the solutions
    return {name: path for name, path in files.items() if name not in made}


def _description(course: Course, title: str) -> Iterator[str]:
    yield f"title = {toml_string(title)}\n"
    if current_language() != ENGLISH:
        yield f"language = {toml_string(current_language())}\n"
    yield "# " + tr("In order, by the names of their notebooks. To cut a lesson, delete its line.")
    yield "lessons = ["
    yield from (f"    {toml_string(name)}," for name in course.lessons.values())
    yield "]\n"
    yield "# " + tr("Exercises whose cells you have deleted from their notebook in solutions/.")
    yield "leave_out = []\n"
    yield "# " + tr("What a lesson builds on, where that is not just the lesson before it.")
    yield needs_table(course)
    yield "# " + tr("What only grading runs: a whole exercise, or some parts of one.")
    yield "[private]"
    yield "# count_bounces = true"
    yield '# reflect = ["any surface"]\n'
    yield "# " + tr(
        "An exercise that is not listed here is worth the `points` that its check gives."
    )
    yield "[points]"
    for lesson, exercises in groupby(exercises_of(course).values(), lambda each: each.lesson):
        yield f"# {course.lessons[lesson]}"
        yield from (f"{exercise.id} = {exercise.points:g}" for exercise in exercises)
    yield ""
