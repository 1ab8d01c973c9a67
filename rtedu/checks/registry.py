"""The exercises that are known by their ids, and loading them from a course's folder."""

import hashlib
import sys
import traceback
from collections import UserDict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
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


@dataclass
class _Checks:
    """What a course's files of checks gave."""

    exercises: dict[str, Exercise] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # the one that lists each exercise
    use_registry: bool = False  # so that a file may depend on one that it does not import


class _Registry(UserDict[str, Exercise]):
    """The exercises of the course in use, which are loaded when they are first asked for."""

    def __init__(self) -> None:
        self._loaded: list[tuple[Course, dict[str, Exercise]]] = []
        self.loading: list[_Checks] = []  # where a course's own files register theirs

    @property
    def data(self) -> dict[str, Exercise]:  # type: ignore[override]
        if self.loading:
            self.loading[-1].use_registry = True
            return self.loading[-1].exercises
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
_found: dict[str, _Checks] = {}  # by the name of a course's package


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
    return _checks_of(course).exercises


def files_for(course: Course, ids: Collection[str]) -> list[str] | None:
    """The files of checks that list these exercises, or None if they cannot be loaded alone."""
    if course.is_released or (checks := _checks_of(course.root)).use_registry:
        return None
    return sorted({file for name, file in checks.files.items() if name in ids})


def load_only(course: Course, files: Collection[str]) -> None:
    """For the rest of this process, the course has only the exercises in these files."""
    package = package_of(course.root)
    _found[package.__name__] = _load(package, files)


def _checks_of(course: Path) -> _Checks:
    package = package_of(course)
    if package.__name__ not in _found:
        paths = Path(package.__path__[0]).glob("[!._]*.py")
        _found[package.__name__] = _load(package, [path.name for path in paths])
    return _found[package.__name__]


def _load(package: ModuleType, files: Collection[str]) -> _Checks:
    EXERCISES.loading.append(checks := _Checks())
    try:
        for path in sorted(Path(package.__path__[0], file) for file in files):
            for exercise in _listed_in(package, path):
                if checks.exercises.setdefault(exercise.id, exercise) is not exercise:
                    raise ValueError(
                        tr("{path}: there is already an exercise {id!r}", path=path, id=exercise.id)
                    )
                checks.files.setdefault(exercise.id, path.name)
    finally:
        EXERCISES.loading.pop()
    checks.exercises = {name: barring(e, references(e)) for name, e in checks.exercises.items()}
    return checks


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
