"""`rtedu lab`: open a workspace in JupyterLab, on its course map."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import quote

from jupyterlab.labapp import LabApp

from rtedu.classroom import course_map
from rtedu.classroom.choosing import following
from rtedu.classroom.lab_settings import course_defaults
from rtedu.classroom.saved_work import renamed, saved_work
from rtedu.classroom.workspace import COURSE_MAP, prepare
from rtedu.courses.course import Course, is_course
from rtedu.courses.workspace import Workspace
from rtedu.engine.console import say
from rtedu.engine.language import chosen_language, language_around, tr
from rtedu.engine.variables import using_variable

# The wheel installs a copy too, but in a checkout only this one is sure to be up to date.
_EXTENSIONS = Path(__file__).parents[1] / "widgets" / "labextensions"
EXTENSIONS = f"--LabApp.extra_labextensions_path={_EXTENSIONS}"


def open_lab(words: Sequence[str], folder: Path | None) -> None:
    """`words` are the workspace's name, if it is given, and JupyterLab's options, in any order."""
    directory, options = _split(words, {*LabApp.flags, "help", "help-all", "h", "version"})
    if directory and is_course(directory) and not Workspace(directory).exists():
        root, course = directory, Course.load(directory)
        with following(course):
            say(tr("Opened the course's own folder, {root}", root=course.root))
    else:
        # A blank notebook beside a renamed one would look like lost work. `rtedu init` adds it.
        workspace, course, added = prepare(directory, folder, unwanted=renamed)
        root = workspace.root
        with following(course, language_around(root)):
            _greet(workspace, added if len(added) < len(course.files()) else [])
    first = [COURSE_MAP, *(f"{name}.ipynb" for name in course.lessons.values())]
    page = next((f"lessons/{name}" for name in first if (root / "lessons" / name).exists()), "")
    os.chdir(root)
    language = chosen_language() or language_around(Path()) or course.language
    with course_defaults(language), using_variable(course_map.OPENED, str(Path.cwd().resolve())):
        LabApp.launch_instance(
            [f"--LabApp.default_url=/lab/tree/{quote(page)}", EXTENSIONS, *options]
        )


def _greet(workspace: Workspace, restored: Sequence[Path]) -> None:
    if restored:
        names = ", ".join(path.relative_to(workspace.root).as_posix() for path in restored)
        say(tr("Added what it lacked: {names}", names=names))
    progress = course_map.Progress(*saved_work(workspace))
    course_map.refresh(workspace, progress)
    say(progress.step.sentence(workspace.root))


def _split(words: Sequence[str], flags: Collection[str]) -> tuple[Path | None, list[str]]:
    """Any option but a flag takes a value: after `=`, or else as the next word."""
    folders, options, takes_value = [], [], False
    for word in words:
        if word.startswith("-") or takes_value:
            options.append(word)
        else:
            folders.append(word)
        takes_value = word.startswith("-") and "=" not in word and word.lstrip("-") not in flags
    if len(folders) > 1:
        raise ValueError(
            tr(
                "name one workspace, in quotes if it has spaces: {folders}",
                folders=" ".join(folders),
            )
        )
    return Path(folders[0]) if folders else None, options
