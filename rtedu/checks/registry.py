"""The exercises that are known by their ids, and loading them from a course's folder."""

import hashlib
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rtedu.checks.exercise import Exercise
from rtedu.engine.errors import add_library

# By id, in the order in which a learner meets them.
EXERCISES: dict[str, Exercise] = {}


def package_of(course: Path) -> ModuleType:
    """A course's `solutions/checks` as a package, whose files import each other relatively."""
    folder = (course / "solutions" / "checks").resolve()
    name = f"rtedu_course_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    if name not in sys.modules:
        sys.modules[name] = package = ModuleType(name)
        package.__path__ = [str(folder)]
        add_library(folder)
    return sys.modules[name]


def load_exercises(course: Path) -> dict[str, Exercise]:
    """What the `lesson*.py` files among a course's checks list as their `EXERCISES`."""
    package = package_of(course)
    return {
        exercise.id: exercise
        for path in sorted(Path(package.__path__[0]).glob("lesson*.py"))
        for exercise in import_module(f"{package.__name__}.{path.stem}").EXERCISES
    }
