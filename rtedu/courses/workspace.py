"""Find the workspace that a folder is in, and the course that it follows."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rtedu.courses.course import Course, is_course
from rtedu.engine.folders import SETTINGS, notebook_in_use, upwards
from rtedu.engine.language import tr
from rtedu.engine.variables import using_variable
from rtedu.engine.writing import write_whole

VARIABLE = "RTEDU_COURSE"  # names the course's folder, for a process that runs outside it
_current: Course | None = None


@dataclass(frozen=True)
class Workspace:
    """A learner's own copy of a course. A released course is one too."""

    root: Path

    @classmethod
    def around(cls, path: Path) -> "Workspace | None":
        """The one that `path` is in."""
        return next((cls(folder) for folder in upwards(path) if cls(folder).exists()), None)

    def exists(self) -> bool:
        """One from the first release has no settings, and is known by its two folders."""
        if is_course(self.root):
            return not (self.root / "solutions" / "checks").is_dir()
        lessons, exercises = self.root / "lessons", self.root / "exercises"
        old = exercises.is_dir() and any(lessons.glob("course_map*.ipynb"))
        return old or self._settings_file.is_file()

    @property
    def state(self) -> Path:
        """The folder for what rtedu remembers."""
        return self._settings_file.parent

    @property
    def _settings_file(self) -> Path:
        return self.root / SETTINGS

    @property
    def settings(self) -> dict[str, str]:
        """Its `language`, and the folder of its `course`, unless those are the usual ones."""
        try:
            table = tomllib.loads(self._settings_file.read_text("utf-8-sig"))
        except FileNotFoundError:
            return {}
        except ValueError as error:
            raise ValueError(f"{self._settings_file}: {error}") from None
        return {key: str(value) for key, value in table.items()}

    def remember(self, **changes: str) -> None:
        settings = self.settings | changes
        if settings != self.settings or not self._settings_file.exists():
            self.state.mkdir(parents=True, exist_ok=True)
            lines = (f"{key} = {toml_string(value)}\n" for key, value in settings.items())
            write_whole(self._settings_file, "# What rtedu remembers of this workspace.\n", *lines)

    @property
    def course(self) -> Course:
        if is_course(self.root):
            return Course.load(self.root)
        if not (folder := self.settings.get("course")):
            return Course.built_in()
        if not is_course(self.root / folder):
            raise ValueError(
                tr(
                    "the workspace {root} follows the course in {folder}, which is not "
                    'there. Say where it is now: rtedu init "{root}" --course FOLDER',
                    root=self.root,
                    folder=folder,
                )
            )
        return Course.load(self.root / folder)


def toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def needs_table(course: Course) -> str:
    """The course's [needs], for a `course.toml`."""
    rows = (
        f"{toml_string(k)} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in course.needs.items()
    )
    return "".join(["[needs]\n", *rows])


def course_around(path: Path) -> Course:
    """That of the nearest workspace or course folder that holds `path`, or else the built-in."""
    if named := os.environ.get(VARIABLE):
        return Course.load(Path(named))
    for folder in upwards(path):
        if (folder / "rtedu" / "__init__.py").is_file():  # rtedu was installed from here
            break
        if is_course(folder) or Workspace(folder).exists():
            return Workspace(folder).course
    return Course.built_in()


def current_course() -> Course:
    """The course in use. Unless one was chosen, that is settled by where it is first asked for."""
    global _current
    if _current is None:
        _current = course_around(Path.cwd())
        if _current.is_built_in and (notebook := notebook_in_use()):  # it may have left its folder
            _current = course_around(notebook)
    return _current


def use_course(course: Course | None) -> None:
    """Make `course` the one in use, from now on."""
    global _current
    _current = course


@contextmanager
def using_course(course: Course) -> Iterator[Course]:
    """Make `course` the one in use for a while, also in the kernels that are started meanwhile."""
    before = _current
    use_course(course)
    try:
        with using_variable(VARIABLE, str(course.root)):
            yield course
    finally:
        use_course(before)
