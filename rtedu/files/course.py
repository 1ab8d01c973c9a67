"""A course is a folder: its lessons, its solutions with their checks, and `course.toml`.

A released course has no solutions. Its checks, and a fresh copy of each notebook, are in one file.
"""

import atexit
import fnmatch
import math
import shutil
import tempfile
import tomllib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from rtedu.engine.language import ENGLISH, current_language, languages_in, read_catalogue, tr
from rtedu.files import editions, handouts
from rtedu.files.built_in import COURSE
from rtedu.files.folders import DESCRIPTION as DESCRIPTION

ARCHIVE = "course.rtedu"
EDITIONS = "editions"  # in that archive: the notebooks in further languages
_KEYS = "title", "language", "lessons", "leave_out", "points", "private"


@dataclass(frozen=True)
class Course:
    """What `course.toml` says, and where the course's files are."""

    root: Path
    title: str
    order: tuple[str, ...] = ("[0-9]*",)  # lessons' names, or patterns for them
    leave_out: tuple[str, ...] = ()  # exercise ids
    points: Mapping[str, float] = field(default_factory=dict, hash=False)  # by exercise id
    # By exercise id: the parts that only grading runs, or True for all of them.
    private: Mapping[str, Any] = field(default_factory=dict, hash=False)
    language: str = ENGLISH  # unless the learner chooses another

    @classmethod
    def load(cls, folder: Path) -> "Course":
        path = Path(folder).expanduser() / DESCRIPTION
        if not path.is_file():
            raise ValueError(
                tr(
                    "{folder} is not a course, since it has no {description}",
                    folder=folder,
                    description=DESCRIPTION,
                )
            )
        try:
            return cls(path.parent.resolve(), **_read(tomllib.loads(path.read_text("utf-8-sig"))))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    @cache
    def built_in(cls) -> "Course":
        return cls.load(COURSE)

    @cached_property
    def is_built_in(self) -> bool:
        return self.root == COURSE.resolve()

    @property
    def is_released(self) -> bool:
        """Whether this is a students' copy, with no solutions and no private parts."""
        return not self.checks.is_dir() and (self.root / ARCHIVE).is_file()

    @property
    def checks(self) -> Path:
        return self.root / "solutions" / "checks"

    @cached_property
    def lessons(self) -> dict[str, str]:
        """The names of the lessons by their ids, in order, as in {"03": "03_mirror"}."""
        names = self._notebook_names()
        lessons: dict[str, str] = {}
        for entry in self.order:
            exact = [name for name in names if entry in (name, lesson_id(name))]
            for name in exact or fnmatch.filter(names, entry):
                if (other := lessons.setdefault(lesson_id(name), name)) != name:
                    raise ValueError(
                        tr(
                            "{root}: {other} and {name} have the same number",
                            root=self.root,
                            other=other,
                            name=name,
                        )
                    )
        return lessons

    @property
    def unlisted(self) -> list[str]:
        """Lessons that have a number or exercises, but that the course does not list."""
        return [
            name
            for name in self._notebook_names()
            if name not in self.lessons.values()
            and (name[0].isdigit() or (self.root / "solutions" / f"{name}.ipynb").exists())
        ]

    def notebooks(self, folder: str, language: str | None = None) -> list[Path]:
        """The "lessons", "exercises" or "solutions" in order, just as they are handed out.

        Among the lessons, the notebooks that have no number, such as the glossary, come last.
        """
        order, handout = list(self.lessons.values()), self.edition(language or current_language())
        found = {path.stem: path for path in sorted((handout / folder).glob("*.ipynb"))}
        return [found.pop(name) for name in order if name in found] + list(found.values())

    def files(self, solutions: bool = False) -> dict[str, Path]:
        """All that a workspace gets, by its place there: the notebooks, and the files they use."""
        paths = [p for name in handouts.FOLDERS for p in handouts.files_in(self.handout / name)]
        paths += self.notebooks("solutions") if solutions else []
        return {path.relative_to(self.handout).as_posix(): path for path in paths}

    @property
    def handout(self) -> Path:
        """A folder with the notebooks as students get them, in the language in use."""
        return self.edition(current_language())

    def edition(self, language: str) -> Path:
        """The same in any language. It lasts as long as the process."""
        if self.is_built_in and language == ENGLISH:  # its exercises are kept beside its solutions
            return self.root
        if language not in self._editions:
            folder = Path(tempfile.mkdtemp(prefix="rtedu-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            if self.is_released:
                self._extract(folder, language)
            else:
                handouts.write(self.root, folder, self.unlisted, language)
            self._editions[language] = folder
        return self._editions[language]

    @cached_property
    def _editions(self) -> dict[str, Path]:
        return {}

    def _extract(self, folder: Path, language: str) -> None:
        own = f"{EDITIONS}/{language}/"
        with self.archive() as archive:
            wanted = *handouts.FOLDERS, editions.FOLDER, own
            archive.extractall(folder, (n for n in archive.namelist() if n.startswith(wanted)))
        if (folder / own).is_dir():
            shutil.copytree(folder / own, folder, dirs_exist_ok=True)

    @property
    def translations(self) -> Path:
        return (self.handout if self.is_released else self.root) / editions.FOLDER

    @property
    def languages(self) -> list[str]:
        """Those in which a learner may have got its notebooks, with the one in use first."""
        return sorted(languages_in(self.translations), key=lambda each: each != current_language())

    def heading(self, lesson: str, text: str) -> str:
        """A heading of the lesson with this name, as the edition in use has it."""
        place = f"lessons/{lesson}.ipynb"
        catalogue = editions.catalogue_of(self.translations, current_language(), place)
        return text and read_catalogue(catalogue).gettext(text)

    def archive(self) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(self.root / ARCHIVE)
        except zipfile.BadZipFile:
            raise ValueError(
                tr("{root} is damaged: download it again", root=self.root / ARCHIVE)
            ) from None

    def pack(self) -> dict[str, bytes]:
        """What a grading kernel needs: data files, and the checks unless they are built in."""
        used = (p for name in handouts.FOLDERS for p in handouts.files_in(self.root / name))
        paths, lessons = [path for path in used if path.suffix != ".ipynb"], {}
        if not self.is_built_in:
            paths += [self.root / ARCHIVE] if self.is_released else handouts.files_in(self.checks)
            paths.append(self.root / DESCRIPTION)
            own = self.root / editions.FOLDER
            paths += editions.needed_by_checks(own, current_language()).values()
            lessons = {f"lessons/{name}.ipynb": b"" for name in self.lessons.values()}
        return {p.relative_to(self.root).as_posix(): p.read_bytes() for p in paths} | lessons

    @classmethod
    def unpack(cls, files: Mapping[str, bytes], folder: Path) -> "Course":
        """The course that `pack` gave. It can judge answers, but its notebooks are empty.

        A process that works inside `folder` also gets what it lacks of the exercises' own files.
        """
        places = {folder / name: contents for name, contents in files.items()}
        if (here := Path.cwd()).is_relative_to(folder):
            given = {n.removeprefix("exercises/"): n for n in files if n.startswith("exercises/")}
            places |= {
                here / own: files[n] for own, n in given.items() if not (here / own).exists()
            }
        for path, contents in places.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return cls.load(folder) if DESCRIPTION in files else cls.built_in()

    def _notebook_names(self) -> list[str]:
        if self.is_released:  # a student may have renamed or copied some
            return list(self.order)
        paths = (p for f in ("lessons", "solutions") for p in (self.root / f).glob("[!.]*.ipynb"))
        return sorted({path.stem for path in paths})


def lesson_id(name: str) -> str:
    """A lesson's number, or its whole name if it has none."""
    return name.partition("_")[0] if name[:1].isdigit() else name


def is_course(folder: Path) -> bool:
    """Other programs have a `course.toml` too, so the checks must be there as well."""
    checks = (folder / "solutions" / "checks").is_dir() or (folder / ARCHIVE).is_file()
    return checks and (folder / DESCRIPTION).is_file()


def _read(table: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Course`, from its TOML."""
    if unknown := [key for key in table if key not in _KEYS]:
        raise ValueError(
            tr(
                "there is no setting {unknown!r}; there are {keys}",
                unknown=unknown[0],
                keys=", ".join(_KEYS),
            )
        )
    if not isinstance(table.get("title"), str):
        raise ValueError(tr('it needs a title, as in title = "Ray tracing"'))
    if not isinstance(table.get("language", ""), str):
        raise ValueError(tr('language must be a code in quotes, as in language = "ja"'))
    for key in "lessons", "leave_out":
        if not _names(table.get(key, [])):
            raise ValueError(tr("{key} must be a list of names in quotes", key=key))
    for key in "points", "private":
        if not isinstance(table.get(key, {}), dict):
            raise ValueError(tr("{key} must be a table, under the heading [{key}]", key=key))
    for name, points in table.get("points", {}).items():
        if type(points) not in (int, float) or not 0 <= points < math.inf:
            raise ValueError(tr("under [points], {name} must be a number, 0 or more", name=name))
    for name, parts in table.get("private", {}).items():
        if not isinstance(parts, bool) and not _names(parts):
            raise ValueError(
                tr("under [private], {name} must be true, or a list of its parts", name=name)
            )
    order = [name.removesuffix(".ipynb") for name in table.pop("lessons", Course.order)]
    return table | {"order": tuple(order), "leave_out": tuple(table.get("leave_out", ()))}


def _names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)
