"""A learner's own copy of the course."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; in a checkout they lie beside it.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent


def notebooks(folder: str) -> list[Path]:
    """The course's own "lessons", "exercises" or "solutions", in order."""
    return sorted((COURSE / folder).glob("*.ipynb"))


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
