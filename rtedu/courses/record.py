"""What a learner's checks last said, kept in the workspace for the course map."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rtedu.courses.workspace import Workspace
from rtedu.engine.writing import write_whole

PASSED, TRIED, BLANK = "passed", "tried", "blank"


def note_check(exercise: str, passed: bool, attempted: bool) -> None:
    """Record a verdict that was reached here, if this is where a workspace's exercises are done."""
    with suppress(OSError):
        here = Path.cwd().resolve()
        workspace = Workspace.around(here)
        if workspace and not any(
            here.is_relative_to(workspace.root / given) for given in ("lessons", "solutions")
        ):
            note(workspace, {exercise: state(passed, attempted)})


def state(passed: bool, attempted: bool) -> str:
    return PASSED if passed else TRIED if attempted else BLANK


def note(workspace: Workspace, states: Mapping[str, str]) -> None:
    """Each exercise has its own file, so that notebooks that run at once cannot undo each other."""
    known, folder = noted(workspace), workspace.state / "progress"
    with suppress(OSError):  # a workspace that cannot be written to is no reason to fail a check
        for exercise, new in states.items():
            if known.get(exercise) != new:
                folder.mkdir(parents=True, exist_ok=True)
                write_whole(folder / exercise, new)


def noted(workspace: Workspace) -> dict[str, str]:
    """The last state of each exercise that has been checked."""
    paths = (workspace.state / "progress").glob("[!.]*")
    return {path.name: path.read_text("ascii", "replace") for path in paths}
