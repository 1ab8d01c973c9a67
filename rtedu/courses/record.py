"""What a learner's checks last said, and of which code, kept in the workspace for the map."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rtedu.courses.workspace import Workspace
from rtedu.engine.writing import write_whole

PASSED, TRIED, BLANK = "passed", "tried", "blank"


class Entry(NamedTuple):
    state: str
    code: Sequence[str] = ()  # the digests of the statements that were judged, if they are known


def note_check(exercise: str, passed: bool, attempted: bool, code: Sequence[str] = ()) -> None:
    """Record a verdict that was reached here, if this is where a workspace's exercises are done."""
    with suppress(OSError):
        here = Path.cwd().resolve()
        workspace = Workspace.around(here)
        if workspace and not any(
            here.is_relative_to(workspace.root / given) for given in ("lessons", "solutions")
        ):
            note(workspace, {exercise: Entry(state(passed, attempted), code)})


def state(passed: bool, attempted: bool) -> str:
    return PASSED if passed else TRIED if attempted else BLANK


def note(workspace: Workspace, entries: Mapping[str, Entry]) -> None:
    """Each exercise has its own file, so that notebooks that run at once cannot undo each other."""
    known, folder = noted(workspace), workspace.state / "progress"
    with suppress(OSError):  # a workspace that cannot be written to is no reason to fail a check
        for exercise, new in entries.items():
            if known.get(exercise) != (new.state, list(new.code)):
                folder.mkdir(parents=True, exist_ok=True)
                write_whole(folder / exercise, "\n".join([new.state, *new.code]))


def noted(workspace: Workspace) -> dict[str, Entry]:
    """The last entry of each exercise that has been checked."""
    paths = (workspace.state / "progress").glob("[!.]*")
    words = {path.name: path.read_text("ascii", "replace").split() for path in paths}
    return {name: Entry(each[0], each[1:]) for name, each in words.items() if each}
