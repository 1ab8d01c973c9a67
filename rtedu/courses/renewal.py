"""Replace the files of a workspace that are still as they were handed out with today's."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rtedu.courses import handouts
from rtedu.courses.course import ARCHIVE, EDITIONS, Course
from rtedu.courses.workspace import Workspace, current_course
from rtedu.engine.writing import write_whole

GIVEN = "handed_out"  # in the workspace's state: the fingerprints of all that it was ever given
# Those of the releases that kept no such list, in every language.
RELEASED = Path(__file__).with_name("released.txt")


def renew(workspace: Workspace) -> list[str]:
    """Gives the places of the files that were replaced. Call it before the archive is updated."""
    known = {*_listed(RELEASED), *_listed(workspace.state / GIVEN), *_archived(workspace)}
    renewed = []
    for place, given in current_course().files(solutions=True).items():
        with suppress(OSError):  # it is missing, or read-only
            own, contents = workspace.root / place, given.read_bytes()
            theirs = fingerprint(place, own.read_bytes())
            if theirs in known and theirs != fingerprint(place, contents):
                write_whole(own, contents)
                renewed.append(place)
    return renewed


def note_given(workspace: Workspace) -> None:
    """Remember today's files, for a later `renew`."""
    files, path = current_course().files(solutions=True), workspace.state / GIVEN
    today = {fingerprint(place, given.read_bytes()) for place, given in files.items()}
    if not today <= (known := set(_listed(path))):
        with suppress(OSError):
            write_whole(path, "\n".join(sorted(known | today)))


def fingerprint(place: str, contents: bytes) -> str:
    """To open, run and save a notebook does not change its fingerprint."""
    if place.endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # any damage is a change
            contents = json.dumps(list(_written(json.loads(contents)))).encode()
    return hashlib.sha256(place.encode() + contents).hexdigest()[:16]


def _written(notebook: handouts.Notebook) -> Iterator[object]:
    for cell in notebook["cells"]:
        if (source := "".join(cell["source"]).replace("\r\n", "\n")).strip():
            slide = cell.get("metadata", {}).get("slideshow", {}).get("slide_type") or "-"
            yield cell["cell_type"], source, slide, handouts.tags(cell)


def _listed(path: Path) -> Iterable[str]:
    return path.read_text("ascii", "replace").split() if path.is_file() else ()


def _archived(workspace: Workspace) -> Iterator[str]:
    """A students' copy holds a fresh copy of each of its files."""
    if (workspace.root / ARCHIVE).is_file():
        with suppress(ValueError), Course.load(workspace.root).archive() as archive:
            for name in archive.namelist():
                place = name.split("/", 2)[-1] if name.startswith(f"{EDITIONS}/") else name
                yield fingerprint(place, archive.read(name))
