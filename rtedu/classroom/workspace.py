"""Make a learner's own copy of a course, and keep it complete."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rtedu.classroom.choosing import following
from rtedu.classroom.finding import NOTEBOOKS, USUAL, follows, locate
from rtedu.courses import handouts
from rtedu.courses.bundles import read_all, write_all, write_missing
from rtedu.courses.course import ARCHIVE, DESCRIPTION, Course, is_course
from rtedu.courses.renewal import note_given, renew
from rtedu.courses.workspace import Workspace, course_around, current_course
from rtedu.engine.console import say
from rtedu.engine.language import (
    ENGLISH,
    current_language,
    language_around,
    tr,
    tr_n,
)
from rtedu.engine.writing import write_whole

COURSE_MAP = "course_map.ipynb"  # the way in, among the lessons
MOST_NAMED = 8  # renewed files. More than that are only counted


def notebooks(folder: str) -> list[Path]:
    """The "lessons", "exercises" or "solutions" of the course in use, as they are handed out."""
    return current_course().notebooks(folder)


def prepare(
    directory: Path | None,
    folder: Path | None,
    solutions: bool = False,
    unwanted: Callable[[Workspace], Collection[str]] = lambda workspace: (),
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
    if existed and not follows(workspace, course):
        raise ValueError(
            tr(
                "{root} is a workspace for another course. Name a new folder for {title!r}",
                root=root,
                title=course.title,
            )
        )
    with following(course, language_around(root)):
        renewed = renew(workspace) if existed else []
        added = make_workspace(root, solutions, unwanted(workspace) if existed else ())
        say(
            tr("Reopened the workspace {root}", root=root)
            if existed
            else tr("Made a new workspace, {root}", root=root)
        )
        if renewed:
            say(
                tr_n(
                    "Renewed {count} file that you had not changed.",
                    "Renewed {count} files that you had not changed.",
                    len(renewed),
                ),
                *(f"  {place}" for place in renewed if len(renewed) <= MOST_NAMED),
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


def make_workspace(
    directory: Path, solutions: bool = False, unwanted: Collection[str] = ()
) -> list[Path]:
    """Copy into `directory` the notebooks and data that it lacks, and return those.

    It keeps all of the learner's work. It does bring the checks of a released course up to date,
    and the cells that are untouched into the language in use.
    """
    course = current_course()
    if solutions and course.is_released:
        raise ValueError(tr("{title!r} was released without its solutions", title=course.title))
    workspace, language = Workspace(directory), current_language()
    before = workspace.settings.get("language", course.language)
    if workspace.exists() and language != before:
        _change_language(directory)
    files = [path for place, path in course.files(solutions).items() if place not in unwanted]
    added = write_missing(directory, read_all(course.handout, files))
    if course.is_released and course.root != directory.resolve():
        write_all(
            directory, read_all(course.root, (course.root / n for n in (ARCHIVE, DESCRIPTION)))
        )
    settings = {} if course.is_built_in or course.is_released else {"course": str(course.root)}
    workspace.remember(
        **settings | ({} if language == before == ENGLISH else {"language": language})
    )
    note_given(workspace)
    return added


def _change_language(directory: Path) -> None:
    """Each cell that is still as it was handed out becomes that of the edition in use."""
    for given in (path for folder in NOTEBOOKS for path in notebooks(folder)):
        wanted, *others = map(_sources, _editions_of(given))
        new = {old: cell for other in others for old, cell in zip(other, wanted, strict=True)}
        with suppress(FileNotFoundError, ValueError):  # a spoilt notebook is left to its owner
            notebook = handouts.read(own := directory / given.parent.name / given.name)
            cells = [c | {"source": new.get(c["source"], c["source"])} for c in notebook["cells"]]
            if cells != notebook["cells"]:
                write_whole(own, handouts.dumps(notebook | {"cells": cells}))


def _sources(notebook: handouts.Notebook) -> list[str]:
    return [cell["source"] for cell in notebook["cells"]]


def _editions_of(given: Path) -> Iterator[handouts.Notebook]:
    """A notebook that is handed out, in the language in use and then in each other."""
    editions = current_course().editions_of(given.stem)
    return (each[given.parent.name] for each in editions if given.parent.name in each)


def differing(directory: Path, folders: Sequence[str] = NOTEBOOKS) -> list[Path]:
    """The notebooks of a workspace whose text or code is not this version's, in any language.

    Running a notebook and saving it changes the file, but does not count.
    """
    pairs = [
        (source, directory / folder / source.name)
        for folder in folders
        for source in notebooks(folder)
    ]
    return [own for given, own in pairs if own.exists() and not _is_as_given(own, given)]


def _is_as_given(own: Path, given: Path) -> bool:
    def texts(notebook: handouts.Notebook) -> list[str]:
        return [source for source in _sources(notebook) if source.strip()]

    try:
        theirs = texts(handouts.read(own))
    except (OSError, ValueError):
        return False
    return theirs in map(texts, _editions_of(given))
