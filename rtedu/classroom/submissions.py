"""Whose files are whose, in a folder or in a zip from Moodle or Canvas. Nothing is unpacked."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from rtedu.classroom.workspace import notebooks

MAX_ENTRIES, MAX_FILE_MB, MAX_ZIP_MB = 20_000, 200, 2_000
WORKSPACE = {"lessons", "exercises", "solutions"}

_PLATFORMS = (
    # Moodle, with a folder for each student or flat; then Canvas, anonymous or not.
    r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_|$)(?P<file>.*)",
    r"(?P<name>(?:LATE_)?anon)_(?:LATE_)?(?P<id>[^\W_]+)_(?:\d+_)?(?P<file>[^/]+)",
    r"(?P<name>[^/]+?)(?:_LATE|_late)?_(?P<id>\d+)_\d+_(?P<file>[^/]+)",
)

# Each path's parts, and a function that reads it, so that a class is never in memory at once.
# A folder has None.
Files = dict[tuple[str, ...], Callable[[], bytes]]
Listing = dict[tuple[str, ...], Callable[[], bytes] | None]


@dataclass
class Student:
    name: str
    platform_id: str = ""
    files: Files = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def find_students(source: Path) -> list[Student]:
    """Everyone who has a folder or a notebook in `source`, by name."""
    listing = list_folder(source) if source.is_dir() else _unwrap(_list_zip(source), source.stem)
    students: dict[tuple[str, str], Student] = {}
    for parts, read in listing.items():
        name, platform_id, inner = _owner(parts, read is None)
        if name:
            student = students.setdefault((name, platform_id), Student(name, platform_id))
            if read:
                _add(student, inner, read)
    if not students:
        raise ValueError(f"{source}: there are no notebooks and no students' folders in it")
    # In a flat folder, alice_my_scene.toml is Alice's. The longest name that fits wins.
    for (file, *deeper), read in listing.items():
        if read and not deeper and not _owner((file,), False)[0]:
            owners = [s for s in students.values() if re.match(re.escape(s.name) + "[-_ ]", file)]
            if owner := max(owners, key=lambda s: len(s.name), default=None):
                owner.files[(file[len(owner.name) + 1 :],)] = read
    return [students[key] for key in sorted(students)]


def own_work(path: Path) -> Student:
    """One learner's folder, or one notebook with the files beside it."""
    if path.is_dir():
        return Student(str(path), "", {k: read for k, read in list_folder(path).items() if read})
    if not path.is_file():
        raise FileNotFoundError(f"{path}: no such file or folder")
    beside = [p for p in path.parent.iterdir() if p.is_file() and p.suffix.lower() != ".ipynb"]
    return Student(str(path), "", {(p.name,): partial(_read, p) for p in [path, *beside]})


def list_folder(root: Path) -> Listing:
    listing: Listing = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not _is_litter(name)]
        for path in sorted(Path(folder, name) for name in folders + files if not _is_litter(name)):
            parts = _parts(path.relative_to(root).as_posix())
            listing[parts] = None if path.is_dir() else partial(_read, path)
    return listing


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_MB * 10**6:
        raise ValueError(f"it is not an ordinary file of at most {MAX_FILE_MB} MB")
    return path.read_bytes()


def _list_zip(source: Path | io.BytesIO) -> Listing:
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise ValueError("this is neither a folder nor a whole zip file") from None
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise ValueError(f"the zip has more entries than the limit, {MAX_ENTRIES:,}")
    if sum(entry.file_size for entry in entries) > MAX_ZIP_MB * 10**6:
        raise ValueError(f"the zip unpacks to a size over the limit, {MAX_ZIP_MB:,} MB")
    listing: Listing = {}
    for entry in entries:
        name = entry.filename
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = _parts(name.replace("\\", "/"))
        if PureWindowsPath(name).anchor or ".." in parts:
            raise ValueError(f"the zip has a path that escapes it: {name!r}")
        if entry.file_size > MAX_FILE_MB * 10**6:
            raise ValueError(f"the zip has a file over the size limit, {MAX_FILE_MB} MB: {name!r}")
        if parts and not any(map(_is_litter, parts)):
            listing[parts] = None if entry.is_dir() else partial(archive.read, entry)
    return listing


def _unwrap(listing: Listing, stem: str) -> Listing:
    """Zipping a class's folder puts that folder round everything."""
    tops = {parts[0] for parts in listing}
    inner = {parts[1] for parts in listing if len(parts) > 2} - WORKSPACE
    if len(tops) > 1 or not (tops == {stem} or len(inner) > 1):
        return listing
    return {parts[1:]: read for parts, read in listing.items() if len(parts) > 1}


def _owner(parts: tuple[str, ...], is_folder: bool) -> tuple[str, str, tuple[str, ...]]:
    """The student's name ("" for nobody), their platform's id, and the path within their work."""
    for pattern in _PLATFORMS[: 1 if is_folder else None]:
        if match := re.fullmatch(pattern, "/".join(parts)):
            return match["name"].removeprefix("LATE_"), match["id"], _parts(match["file"])
    if is_folder or len(parts) > 1:
        return parts[0], "", parts[1:]
    file = PurePosixPath(parts[0])
    if file.suffix.lower() not in (".ipynb", ".zip"):
        return "", "", parts
    lessons = "|".join(re.escape(path.stem) for path in notebooks("exercises"))
    return re.sub(rf"[-_ ]*({lessons})( \(\d+\))?[-_ ]*", "", file.stem) or file.stem, "", parts


def _add(student: Student, parts: tuple[str, ...], read: Callable[[], bytes]) -> None:
    if not parts or not parts[-1].lower().endswith(".zip"):
        # Canvas may hold two uploads of one name, and neither must hide the other.
        taken = parts in student.files or not parts
        student.files[(f"upload {len(student.files) + 1}", *parts) if taken else parts] = read
        return
    try:
        inside = [inner for inner, file in _list_zip(io.BytesIO(read())).items() if file]
    except Exception as error:  # zipfile has a different one for each way of being damaged
        student.problems.append(f"{parts[-1]}: {error}")
        return
    student.files |= {parts + inner: partial(_read_inside, read, inner) for inner in inside}


def _read_inside(read_zip: Callable[[], bytes], parts: tuple[str, ...]) -> bytes:
    read = _list_zip(io.BytesIO(read_zip()))[parts]
    return read() if read else b""


def _parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFC", path)).parts


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")
