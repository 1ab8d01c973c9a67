"""Make a learner's own copy of a course, or find the one that they have."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from rtedu.engine.console import say
from rtedu.engine.language import (
    ENGLISH,
    chosen_language,
    current_language,
    language_around,
    languages_in,
    tr,
    tr_n,
    using_language,
)
from rtedu.files import handouts
from rtedu.files.built_in import COURSE as COURSE
from rtedu.files.course import ARCHIVE, DESCRIPTION, Course, is_course
from rtedu.files.workspace import Workspace, course_around, current_course, using_course
from rtedu.files.writing import write_whole

COURSE_MAP = "course_map.ipynb"  # the way in, among the lessons
NOTEBOOKS = "lessons", "exercises", "solutions"  # the folders that hold them
USUAL = Path("rtedu-course")  # a workspace that is given no name

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help=tr("A course's folder. Default: the one you are in, or ours."),
    ),
]
LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="CODE",
        help=tr("As in ja. Default: RTEDU_LANGUAGE, or that of the workspace or course, or en."),
    ),
]


def asked_language(name: str | None) -> AbstractContextManager[object]:
    """What --language says, if it is given, goes before RTEDU_LANGUAGE."""
    return using_language(name) if name else nullcontext()


@contextmanager
def following(course: Course, remembered: str | None = None) -> Iterator[Course]:
    """Use `course` for a while: in the chosen language, or the remembered one, or its own."""
    language = chosen_language() or remembered or course.language
    with using_course(course), using_language(language) as code:
        if code not in (known := languages_in(course.translations)) and code != course.language:
            raise ValueError(
                tr(
                    "there is no language {name!r}. There are: {known}",
                    name=language,
                    known=", ".join(known),
                )
            )
        yield course


def chosen(folder: Path | None, near: Path = Path()) -> AbstractContextManager[Course]:
    """Use the course in `folder` for a while, or with none, the course that `near` belongs to."""
    return following(Course.load(folder) if folder else course_around(near), language_around(near))


def notebooks(folder: str) -> list[Path]:
    """The "lessons", "exercises" or "solutions" of the course in use, as they are handed out."""
    return current_course().notebooks(folder)


def find_workspace(course: Course | None = None) -> Workspace | None:
    """The workspace that we are in, or that is in this folder, among those that follow `course`."""
    beside = []
    for folder in sorted(Path.cwd().iterdir()):
        with suppress(OSError):  # somebody else's
            beside += [Workspace(folder)] if Workspace(folder).exists() else []
    usual = [workspace for workspace in beside if workspace.root.name == USUAL.name]
    used = [w for w in beside if not is_course(w.root) or w.state.exists()]
    # A release that nobody has worked in comes last. One that is named as the course is a source.
    for group in [Workspace.around(Path())], usual, used, [] if course else beside:
        found = [w for w in group if w and (course is None or _follows(w, course))]
        if len(found) > 1:
            names = ", ".join(workspace.root.name for workspace in found)
            raise ValueError(
                tr("there are several workspaces here, so name one of them: {names}", names=names)
            )
        if found:
            return found[0]
    return None


def locate(directory: Path | None, course: Course | None = None) -> Workspace:
    """The workspace that a learner means by `directory`, which may be yet to make."""
    if directory is None:
        return find_workspace(course) or Workspace(USUAL.resolve())
    named = Workspace(directory.expanduser().resolve())
    if not named.exists() and (outer := Workspace.around(named.root)):
        first = named.root.relative_to(outer.root).parts[0]
        repeated = not named.root.exists() and named.root.name == outer.root.name
        if repeated or first in NOTEBOOKS:
            return outer
    if named.root.is_file():
        raise ValueError(
            tr("{directory} is a file, and a workspace is a folder", directory=directory)
        )
    return named


def prepare(
    directory: Path | None, folder: Path | None, solutions: bool = False
) -> tuple[Workspace, Course, list[Path]]:
    """Make or complete a workspace, and say which. Gives also its course, and the added files."""
    asked = Course.load(folder) if folder else None
    workspace = locate(directory, asked)
    root, existed = workspace.root, workspace.exists()
    if is_course(root) and not existed:
        raise ValueError(
            tr("{root} is a course's own folder. Choose another for a workspace", root=root)
        )
    course = asked or (workspace.course if existed else course_around(Path()))
    if existed and not _follows(workspace, course):
        raise ValueError(
            tr(
                "{root} is a workspace for another course. Name a new folder for {title!r}",
                root=root,
                title=course.title,
            )
        )
    with following(course, language_around(root)):
        added = make_workspace(root, solutions)
        say(
            tr("Reopened the workspace {root}", root=root)
            if existed
            else tr("Made a new workspace, {root}", root=root)
        )
        if Workspace(root / USUAL).exists():
            say(
                tr(
                    "There is another workspace inside it, which may hold some work: {root}",
                    root=root / USUAL,
                )
            )
    return workspace, course, added


def init(directory: Path | None, folder: Path | None, solutions: bool) -> None:
    """What `rtedu init` does."""
    workspace, course, added = prepare(directory, folder, solutions)
    count = sum(path.suffix == ".ipynb" for path in added)
    place = directory or workspace.root
    with following(course, language_around(workspace.root)):
        say(
            tr_n(
                "Added {count} notebook to {place}.",
                "Added {count} notebooks to {place}.",
                count,
                place=place,
            )
        )
        if kept := differing(workspace.root):
            say(tr("These differ from this version's, and were kept as they are:"))
            say(*(f"  {path.relative_to(workspace.root).as_posix()}" for path in kept))
            say(tr("For a fresh copy of one, rename it and run this again."))


def make_workspace(directory: Path, solutions: bool = False) -> list[Path]:
    """Copy into `directory` the notebooks and data that it lacks, and return those.

    It keeps all of the learner's work. It does bring the checks of a released course up to date,
    and the cells that are untouched into the language in use.
    """
    course, added = current_course(), []
    if solutions and course.is_released:
        raise ValueError(tr("{title!r} was released without its solutions", title=course.title))
    workspace, language = Workspace(directory), current_language()
    before = workspace.settings.get("language", course.language)
    if workspace.exists() and language != before:
        _change_language(directory)
    for name, source in course.files(solutions).items():
        if not (target := directory / name).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            write_whole(target, source.read_bytes())
            added.append(target)
    if course.is_released and course.root != directory.resolve():
        for name in ARCHIVE, DESCRIPTION:
            write_whole(directory / name, (course.root / name).read_bytes())
    settings = {} if course.is_built_in or course.is_released else {"course": str(course.root)}
    workspace.remember(
        **settings | ({} if language == before == ENGLISH else {"language": language})
    )
    return added


def _change_language(directory: Path) -> None:
    """Each cell that is still as it was handed out becomes that of the edition in use."""
    for given in (path for folder in NOTEBOOKS for path in notebooks(folder)):
        wanted, *others = (_sources(path) for path in _editions_of(given))
        new = {old: cell for other in others for old, cell in zip(other, wanted, strict=True)}
        with suppress(FileNotFoundError, ValueError):  # a spoilt notebook is left to its owner
            notebook = handouts.read(own := directory / given.parent.name / given.name)
            cells = [c | {"source": new.get(c["source"], c["source"])} for c in notebook["cells"]]
            if cells != notebook["cells"]:
                write_whole(own, handouts.dumps(notebook | {"cells": cells}))


def _sources(path: Path) -> list[str]:
    return [cell["source"] for cell in handouts.read(path)["cells"]]


def _editions_of(given: Path) -> Iterator[Path]:
    """A notebook that is handed out, in the language in use and then in each other."""
    course = current_course()
    return (course.edition(each) / given.parent.name / given.name for each in course.languages)


def differing(directory: Path, folders: Sequence[str] = NOTEBOOKS) -> list[Path]:
    """The notebooks of a workspace whose text or code is not this version's, in any language.

    Running a notebook and saving it changes the file, but does not count.
    """
    pairs = [
        (source, directory / folder / source.name)
        for folder in folders
        for source in notebooks(folder)
    ]
    return [
        own
        for source, own in pairs
        if own.exists() and _cells(own) not in map(_cells, _editions_of(source))
    ]


def _follows(workspace: Workspace, course: Course) -> bool:
    """Whether `course` is the workspace's own, or a later release of it, or it after a move."""
    if is_course(workspace.root):
        return course.is_released and Course.load(workspace.root).title == course.title
    if not (folder := workspace.settings.get("course")):
        return course.is_built_in
    own = (workspace.root / folder).resolve()
    return own == course.root or not is_course(own)


def _cells(path: Path) -> list[str] | None:
    """The text of each cell that has any, or None if the file is no notebook."""
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return [source for source in sources if source.strip()]
