"""The exercises that are known by their ids, and loading them from a course's folder."""

import hashlib
import sys
import traceback
from collections import UserDict
from dataclasses import replace
from importlib import import_module, invalidate_caches
from importlib.machinery import FileFinder
from pathlib import Path
from types import ModuleType

from rtedu.checks.exercise import Exercise
from rtedu.checks.handout.archive import load_released
from rtedu.checks.references import barring, references, set_apart
from rtedu.courses import editions
from rtedu.courses.built_in import COURSE
from rtedu.courses.course import Course, lesson_id
from rtedu.courses.upgrading import UpgradingLoader
from rtedu.courses.workspace import current_course
from rtedu.engine.errors import add_library, summary
from rtedu.engine.language import add_catalogues, tr

Checks = dict[str, Exercise]


class _Registry(UserDict[str, Exercise]):
    """The exercises of the course in use, which are loaded when they are first asked for."""

    def __init__(self) -> None:
        self._loaded: list[tuple[Course, dict[str, Exercise]]] = []
        self.loading: list[Checks] = []  # where a course's own files register theirs

    @property
    def data(self) -> dict[str, Exercise]:  # type: ignore[override]
        if self.loading:
            return self.loading[-1]
        course = current_course()
        for known, exercises in self._loaded:
            if known is course or (known.root == course.root and course.is_built_in):
                return exercises
        self._loaded.append((course, exercises_of(course)))
        return self._loaded[-1][1]

    def copy(self) -> dict[str, Exercise]:  # type: ignore[override]
        return dict(self.data)


# By id, in the order in which a learner meets them.
EXERCISES = _Registry()
_found: dict[str, Checks] = {}  # by the name of a course's package


def register(exercise: Exercise) -> Exercise:
    """Make an exercise of your own known by its id. A later one with that id replaces it."""
    if not isinstance(exercise, Exercise):
        raise TypeError(tr("expected an Exercise, not {exercise!r:.200}", exercise=exercise))
    EXERCISES[exercise.id] = exercise = set_apart(exercise)
    return exercise


def by_lesson() -> dict[str, list[str]]:
    """Each lesson's exercise ids, in order."""
    lessons: dict[str, list[str]] = {}
    for exercise in EXERCISES.values():
        lessons.setdefault(exercise.lesson, []).append(exercise.id)
    return lessons


def exercises_of(course: Course) -> dict[str, Exercise]:
    """A course's exercises, in its order and with its points."""
    if course.is_released:
        add_catalogues(course.translations, editions.OF_CHECKS)
        found = {each.id: each for each in load_released(course, lambda: load_exercises(COURSE))}
    else:
        found = load_exercises(course.root)
    return {
        name: replace(exercise, lesson=lesson, points=course.points.get(name, exercise.points))
        for lesson in course.lessons
        for name, exercise in found.items()
        if lesson_id(exercise.lesson) == lesson and name not in course.leave_out
    }


def package_of(course: Path) -> ModuleType:
    """A course's `solutions/checks` as a package, whose files import each other relatively."""
    folder = (course / "solutions" / "checks").resolve()
    stamps = [(path, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.py"))]
    name = f"rtedu_course_{hashlib.sha256(ascii((folder, stamps)).encode()).hexdigest()[:12]}"
    if name not in sys.modules:
        sys.modules[name] = package = ModuleType(name)
        package.__path__ = [str(folder)]
        sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (UpgradingLoader, [".py"]))
        add_library(folder)
        add_catalogues(course.resolve() / editions.FOLDER, editions.OF_CHECKS)
        invalidate_caches()
    return sys.modules[name]


def load_exercises(course: Path) -> dict[str, Exercise]:
    """What the files among a course's checks list as their `EXERCISES`, or `register`."""
    package = package_of(course)
    if package.__name__ not in _found:
        _found[package.__name__] = _load(package)
    return _found[package.__name__]


def use_only(exercises: Checks) -> None:
    """For the rest of this process there are only these, and no course's checks are read."""
    EXERCISES.loading.append(exercises)


def _load(package: ModuleType) -> Checks:
    EXERCISES.loading.append(checks := Checks())
    try:
        for path in sorted(Path(package.__path__[0]).glob("[!._]*.py")):
            for exercise in _listed_in(package, path):
                if checks.setdefault(exercise.id, exercise) is not exercise:
                    raise ValueError(
                        tr("{path}: there is already an exercise {id!r}", path=path, id=exercise.id)
                    )
    finally:
        EXERCISES.loading.pop()
    return {name: barring(each, references(each)) for name, each in checks.items()}


def _listed_in(package: ModuleType, path: Path) -> list[Exercise]:
    try:
        listed = vars(import_module(f"{package.__name__}.{path.stem}")).get("EXERCISES", [])
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(f.filename, f.lineno) for f in frames if Path(f.filename).parent == path.parent]
        if isinstance(error, SyntaxError):
            places.append((error.filename or str(path), error.lineno))
        file, line = places[-1] if places else (path, 1)
        cause = summary(error).replace(f"{package.__name__}.", ".")
        raise ValueError(
            tr("{file}, line {line}: {cause}", file=file, line=line, cause=cause)
        ) from error
    if listed is EXERCISES:
        return []
    if not isinstance(listed, list | tuple) or not all(isinstance(e, Exercise) for e in listed):
        raise ValueError(
            tr("{path}: EXERCISES must be a list, with an Exercise for each item", path=path)
        )
    return list(listed)
