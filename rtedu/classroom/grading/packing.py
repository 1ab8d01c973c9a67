"""Take a course to a grading kernel, which may be on another machine."""

from collections.abc import Mapping
from pathlib import Path

from rtedu.courses import editions, handouts
from rtedu.courses.bundles import Files, read_all
from rtedu.courses.course import ARCHIVE, DESCRIPTION, Course
from rtedu.engine.language import current_language


def pack(course: Course) -> Files:
    """Its data files, and its checks unless they are built in."""
    used = (p for name in handouts.FOLDERS for p in handouts.files_in(course.root / name))
    paths = [path for path in used if path.suffix != ".ipynb"]
    if course.is_built_in:
        return read_all(course.root, paths)
    paths += [course.root / ARCHIVE] if course.is_released else handouts.files_in(course.checks)
    paths += editions.needed_by_checks(course.root / editions.FOLDER, current_language()).values()
    lessons = {f"lessons/{name}.ipynb": b"" for name in course.lessons.values()}
    return read_all(course.root, [course.root / DESCRIPTION, *paths]) | lessons


def unpack(files: Mapping[str, bytes], work: Path) -> Course:
    """The course, around the folder `work`. It can judge answers, but its notebooks are empty.

    `work` stands for its exercises' folder, and gets those of that folder's files that it lacks.
    """
    given = {work / n.removeprefix("exercises/"): n for n in files if n.startswith("exercises/")}
    places = {work.parent / name: name for name in files}
    for path, name in (places | {p: n for p, n in given.items() if not p.exists()}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[name])  # `write_all` would wait for the disk, in every kernel
    return Course.load(work.parent) if DESCRIPTION in files else Course.built_in()
