"""How Moodle, Canvas and people name what is handed in. One layout holds for a whole class."""

import math
import re
from collections.abc import Collection, Iterator
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from rtedu.classroom.grading.listings import Listing, Parts, parts_of
from rtedu.classroom.workspace import notebooks

NOTEBOOK = r"(?i)\.ipynb(\.json|\.txt)?$"  # some browsers add the second suffix

# The default group has no id.
_MOODLE = r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_|$)(?P<file>.*)"
_NUMBER = r"[1-9]\d*"  # a database's ids have no leading zeros
_ENTRY = r"(?P<file>(?:link|text)\.html)"
_ANONYMOUS = r"(?P<late>LATE_)?anon_(?P<late_too>LATE_)?(?P<id>[^\W_]+)_(?P<rest>.+)"


class Layout(StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"
    PLAIN = "plain"  # a folder or a file for each student


class Owner(NamedTuple):
    """What a path says of whose it is."""

    name: str
    platform_id: str
    path: Parts  # within their work
    late: bool = False
    attachment: str = ""  # Canvas's id of the file


def is_work(file: str) -> bool:
    """Whether a file may be a student's whole submission."""
    return bool(re.search(NOTEBOOK, file)) or file.lower().endswith(".zip")


def lesson_pattern() -> str:
    return "|".join(re.escape(path.stem) for path in notebooks("exercises")) or "(?!)"


def owners(
    listing: Listing, layout: Layout | None = None, known_ids: Collection[str] = ()
) -> tuple[Layout, dict[Parts, Owner]]:
    """The layout, unless it is given, and the owner of each path that has one."""
    files = [parts[0] for parts, read in listing.items() if read and len(parts) == 1]
    found = _moodle(listing) if layout in (None, Layout.MOODLE) else {}
    if found:
        layout = Layout.MOODLE
    elif layout in (None, Layout.CANVAS):
        found = _canvas(files, known_ids)
        if layout is None and not _is_canvas(found, files):
            found = {}
        layout = Layout.CANVAS if found else Layout.PLAIN
    # Work that came by mail may have been put beside the platform's.
    lesson = lesson_pattern()
    for parts in listing.keys() - found.keys():
        if listing[parts] is None or len(parts) > 1:
            found[parts] = Owner(parts[0], "", parts[1:])
        elif is_work(parts[0]):
            found[parts] = Owner(flat_name(parts[0], lesson), "", parts)
    return layout or Layout.PLAIN, found


def flat_name(file: str, lesson: str) -> str:
    """The file's name without its suffix and its `lesson`, unless that leaves nothing."""
    stem = re.sub(r"(?i)(\.ipynb)?\.\w+$", "", file)
    return re.sub(rf"[-_ ]*({lesson})( ?\(\d+\)|-Copy\d+)?[-_ ]*", " ", stem).strip() or stem


def _moodle(listing: Listing) -> dict[Parts, Owner]:
    return {
        parts: Owner(match["name"], match["id"] or "", parts_of(match["file"]))
        for parts in listing
        if (match := re.fullmatch(_MOODLE, "/".join(parts)))
    }


def _canvas(files: list[str], known_ids: Collection[str]) -> dict[Parts, Owner]:
    """A group's name may end in a number, and a file's may begin with one. Either looks like an id.

    The gradebook settles that, or else the other files, since uploads of one week get close ids.
    """
    lesson = lesson_pattern()
    readings = {file: list(_canvas_readings(file, lesson)) for file in files}
    certain = [int(r[0].attachment) for r in readings.values() if len(r) == 1 and r[0].attachment]
    typical = math.log(median(certain)) if certain else None

    def doubt(owner: Owner) -> tuple[bool, float]:
        unknown = owner.platform_id not in known_ids
        if typical is None or not owner.attachment:
            return unknown, len(owner.platform_id) <= 2
        return unknown, abs(math.log(int(owner.attachment)) - typical)

    return {(file,): min(each, key=doubt) for file, each in readings.items() if each}


def _canvas_readings(file: str, lesson: str) -> Iterator[Owner]:
    """Each way to read `file` as name[_LATE]_user_attachment_file, or as a link or a text entry."""
    upload = rf"(?!{lesson})(?P<attachment>{_NUMBER})_(?P<file>.+)"  # 10_x.ipynb has no id in it
    if match := re.fullmatch(_ANONYMOUS, file):
        late, rest = bool(match["late"] or match["late_too"]), re.fullmatch(upload, match["rest"])
        path, attachment = (rest["file"], rest["attachment"]) if rest else (match["rest"], "")
        yield Owner("anon", match["id"], (path,), late, attachment)
        return
    for user in re.finditer(rf"(?P<late>_LATE|_late)?_(?P<id>{_NUMBER})(?=_)", file):
        name, after = file[: user.start()], file[user.end() + 1 :]
        if rest := re.fullmatch(_ENTRY, after) or re.fullmatch(upload, after):
            late, attachment = bool(user["late"]), rest.groupdict().get("attachment", "")
            yield Owner(name or user["id"], user["id"], (rest["file"],), late, attachment)
            if late:
                return


def _is_canvas(found: dict[Parts, Owner], files: list[str]) -> bool:
    """Whether Canvas can have made these names. People put two numbers into a name too."""
    if len(found) < sum(is_work(file) and (file,) not in found for file in files):
        return False
    people = {(owner.name, owner.platform_id) for owner in found.values()}
    ids = {platform_id for _, platform_id in people}
    works = [(o.platform_id, o.path) for o in found.values() if is_work(o.path[0])]
    # Canvas gives an id one name, and adds -1 to the second upload of a file.
    if len(ids) < len(people) or len(works) - len(set(works)) > len(ids) / 4:
        return False
    # In cs_2024_17_ann and cs_2024_18_bo, everybody has one name and the id is a year. A class
    # that really is so small has notebooks that are named for their lessons.
    names = {name for name, _ in people}
    if len(names) == 1 and names != {"anon"} and len(works) > len(ids):
        lesson = lesson_pattern()
        return all(re.match(lesson, path[0]) for _, path in works)
    return True
