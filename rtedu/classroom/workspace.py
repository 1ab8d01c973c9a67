"""A learner's own copy of the course."""

import json
from pathlib import Path

from rtedu.files.built_in import COURSE as COURSE
from rtedu.files.workspace import current_course

COURSE_MAP = "course_map.ipynb"  # the way in, among the lessons


def notebooks(folder: str) -> list[Path]:
    """The "lessons", "exercises" or "solutions" of the course in use, as they are handed out."""
    return current_course().notebooks(folder)


def make_workspace(directory: Path, solutions: bool = False) -> list[Path]:
    """Copy into `directory` the notebooks that it lacks, and return those. Overwrites nothing."""
    added = []
    for folder in ["lessons", "exercises"] + ["solutions"] * solutions:
        (directory / folder).mkdir(parents=True, exist_ok=True)
        for source in notebooks(folder):
            target, contents = directory / folder / source.name, source.read_bytes()
            try:
                with target.open("xb") as file:
                    file.write(contents)
            except FileExistsError:
                continue
            added.append(target)
    return added


def differing(directory: Path) -> list[Path]:
    """The notebooks of a workspace whose text or code is not this version's.

    Running a notebook and saving it changes the file, but does not count.
    """
    pairs = [
        (source, directory / folder / source.name)
        for folder in ("lessons", "exercises", "solutions")
        for source in notebooks(folder)
    ]
    return [own for source, own in pairs if own.exists() and _cells(own) != _cells(source)]


def _cells(path: Path) -> list[str] | None:
    """The text of each cell that has any, or None if the file is no notebook."""
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return [source for source in sources if source.strip()]
