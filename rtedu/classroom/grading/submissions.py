"""Whose files are whose, in a folder or in a zip from Moodle or Canvas."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rtedu.classroom.grading import listings
from rtedu.classroom.grading.listings import Files, Listing, Parts, Read, parts_of
from rtedu.classroom.workspace import notebooks

WORKSPACE = {"lessons", "exercises", "solutions"}
NOTEBOOK = r"(?i)\.ipynb(\.json|\.txt)?$"  # some browsers add the second suffix
# In a flat folder, such a file is somebody's attempt to hand in, and must not go unseen.
_INSTEAD = r"(?i)\.(py|pdf|html?|docx?|rar|7z|json)$"

_LESSON = "|".join(re.escape(path.stem) for path in notebooks("exercises"))
_MOODLE = r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_|$)(?P<file>.*)"
_NUMBER = rf"(?!{_LESSON})\d+"  # the 03 of 03_mirror is nobody's id
_CANVAS = (
    rf"(?:LATE_)?(?P<name>anon)_(?:LATE_)?(?P<id>[^\W_]+)_(?:{_NUMBER}_)?(?P<file>[^/]+)",
    rf"(?P<name>[^/]*?)(?:_LATE|_late)?_(?P<id>{_NUMBER})_{_NUMBER}_(?P<file>[^/]+)",
)


@dataclass
class Student:
    name: str
    platform_id: str = ""
    files: Files = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add(self, parts: Parts, read: Read) -> None:
        if parts and parts[-1].lower().endswith(".zip"):
            try:
                inside = listings.list_inner_zip(read)
            except Exception as error:  # zipfile has a different one for each way of being damaged
                self.problems.append(f"{parts[-1]}: {error}")
            else:
                for inner, read_inner in inside.items():
                    self._keep(parts + inner, read_inner)
        else:
            self._keep(parts, read)

    def _keep(self, parts: Parts, read: Read) -> None:
        # Canvas may hold two uploads of one name, and neither must hide the other.
        taken = parts in self.files or not parts
        self.files[(f"upload {len(self.files) + 1}", *parts) if taken else parts] = read


def find_students(source: Path, zip_encoding: str = "utf-8") -> list[Student]:
    """Everyone who has a folder or a file in `source`, by name."""
    if not source.exists():
        raise FileNotFoundError(f"{source}: no such file or folder")
    zipped = not source.is_dir()
    listing = listings.list_zip(source, zip_encoding) if zipped else listings.list_folder(source)
    while inside := _unwrapped(listing, source.stem, zipped):
        listing = inside
    students: dict[tuple[str, str], Student] = {}
    loose: dict[str, Read] = {}
    for parts, read in listing.items():
        if owner := _owner(parts, read is None):
            student = students.setdefault(owner[:2], Student(*owner[:2]))
            if read:
                student.add(owner[2], read)
        elif read:
            loose[parts[0]] = read
    # In a flat folder, alice_my_scene.toml is Alice's. The longest name that fits wins.
    handed_in = list(students.values())
    for file, read in loose.items():
        owners = [s for s in handed_in if re.match(re.escape(s.name) + "[-_ .]", file)]
        if student_of_file := max(owners, key=lambda s: len(s.name), default=None):
            unprefixed = re.sub(f"^{re.escape(student_of_file.name)}[-_ ]+", "", file)
            student_of_file.files |= {(file,): read, (unprefixed,): read}
        elif re.search(_INSTEAD, file) and not any(s.platform_id for s in handed_in):
            name = _flat_name(file)
            students.setdefault((name, ""), Student(name)).add((file,), read)
        elif len(handed_in) == 1:
            handed_in[0].add((file,), read)
    if not students:
        raise ValueError(f"{source}: there are no notebooks and no students' folders in it")
    return [students[key] for key in sorted(students)]


def own_work(path: Path) -> Student:
    """One learner's folder or zip, or one notebook with the files beside it."""
    work = Student(str(path))
    if path.is_dir():
        work.files = {parts: read for parts, read in listings.list_folder(path).items() if read}
    elif path.is_file():
        work.add((path.name,), partial(listings.read_file, path))
        for parts, read in listings.list_folder(path.parent, depth=1).items():
            if read and not re.search(NOTEBOOK, parts[-1]):
                work.files.setdefault(parts, read)
    else:
        raise FileNotFoundError(f"{path}: no such file or folder")
    return work


def _unwrapped(listing: Listing, stem: str, zipped: bool) -> Listing:
    """What is inside, if zipping or unzipping has put one folder round a whole class."""
    tops = {parts[0] for parts in listing}
    if len(tops) != 1 or re.fullmatch(_MOODLE, min(tops)):
        return {}
    inside = {parts[1:]: read for parts, read in listing.items() if len(parts) > 1}
    owners = {o[:2] for parts, read in inside.items() if (o := _owner(parts, read is None))}
    # One student's folder holds a workspace, or notebooks that are named for their lessons.
    people = {o for o in owners if o[0] not in WORKSPACE and not re.match(_LESSON, o[0])}
    from_platform = any(platform_id for _, platform_id in people)
    a_class = from_platform or (people and tops == {stem}) or (zipped and len(people) > 1)
    return inside if a_class else {}


def _owner(parts: Parts, is_folder: bool) -> tuple[str, str, Parts] | None:
    """The student's name, their platform's id, and the path within their work."""
    for pattern in (_MOODLE, *(() if is_folder else _CANVAS)):
        if match := re.fullmatch(pattern, "/".join(parts)):
            return match["name"] or match["id"], match["id"], parts_of(match["file"])
    if is_folder or len(parts) > 1:
        return parts[0], "", parts[1:]
    if re.search(NOTEBOOK, parts[0]) or parts[0].lower().endswith(".zip"):
        return _flat_name(parts[0]), "", parts
    return None


def _flat_name(file: str) -> str:
    """The file's name without its suffix and its lesson, unless that leaves nothing."""
    stem = re.sub(r"(?i)(\.ipynb)?\.\w+$", "", file)
    return re.sub(rf"[-_ ]*({_LESSON})( ?\(\d+\)|-Copy\d+)?[-_ ]*", " ", stem).strip() or stem
