"""The files that are put beside a notebook: scenes, modules, meshes, pictures and other data."""

import re
from pathlib import PureWindowsPath

from rtedu.classroom.grading.cells import MAX_CODE
from rtedu.classroom.grading.job import FOLDERS_ABOVE
from rtedu.classroom.grading.layouts import NOTEBOOK
from rtedu.classroom.grading.listings import Parts
from rtedu.classroom.grading.submissions import Student
from rtedu.courses.course import ARCHIVE, DESCRIPTION

MAX_NAMED, MAX_OTHERS = 200 * 10**6, 50 * 10**6  # bytes in all
_NAMING = ".py", ".toml"  # these may name more files
# What a second download, or a second upload to Canvas, adds to a name.
REPEATED = r"( ?\(\d+\)|-\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)"


def attachments(student: Student, notebook: Parts, code: str) -> dict[Parts, bytes]:
    """By their paths from `notebook`. All are taken, since code may compute a file's name.

    If they are too many, those go first that `code` names.
    """
    home, files, size = notebook[:-1], dict[Parts, bytes](), 0
    usable = [parts for parts in student.files if _is_usable(parts)]
    usable.sort(key=lambda parts: (parts[:-1] != home, len(parts)))
    taken: dict[Parts, bytes] = {}
    text = code
    for stage in "naming", "named", "others":
        limit = size + MAX_OTHERS if stage == "others" else MAX_NAMED
        for parts in usable:
            named = parts[-1] in text or re.sub(REPEATED, "", parts[-1]) in text
            wanted = {"naming": parts[-1].lower().endswith(_NAMING), "named": named}
            if parts in taken or not wanted.get(stage, not re.search(NOTEBOOK, parts[-1])):
                continue
            try:
                contents = student.files[parts]()
            except Exception:  # the answer that needs it will say that it is missing
                continue
            if size + len(contents) <= limit:
                taken[parts], size = contents, size + len(contents)
                if stage == "naming" and len(text) < MAX_CODE:
                    text += contents[:MAX_CODE].decode(errors="replace")
    mentioned = _mentioned_paths(text)
    for parts in (parts for parts in usable if parts in taken):
        original = re.sub(REPEATED, "", parts[-1])
        names = [parts[-1]] + [original] * ((*parts[:-1], original) not in student.files)
        below = [parts[len(home) :]] if parts[: len(home)] == home else []
        files |= dict.fromkeys(below, taken[parts])
        # A platform takes files without their folders, so each also goes where it is looked for.
        for name in names:
            for path in (name,), *mentioned.get(name, ()):
                files.setdefault(path, taken[parts])
    return files


def _is_usable(parts: Parts) -> bool:
    """A handed-in course is never looked at, and no part may be a drive or a path on Windows."""
    plain = all(PureWindowsPath(part).name == part for part in parts)
    return plain and parts[-1] not in (DESCRIPTION, ARCHIVE)


def _mentioned_paths(text: str) -> dict[str, list[Parts]]:
    """The relative paths in quotes, and those of imported modules, by their last part."""
    found: dict[str, list[Parts]] = {}
    for path in re.findall(r"""["']([\w .()-]{1,99}(?:/[\w .()-]{1,99}){1,9})(?=["'])""", text):
        parts = tuple(part for part in path.split("/") if part != ".")
        down = parts[next((n for n, part in enumerate(parts) if part != ".."), len(parts)) :]
        # The course's checks are unpacked above the notebook, in solutions/.
        safe = all(part.strip(". ") for part in down) and "solutions" not in down
        if down and safe and len(parts) - len(down) <= FOLDERS_ABOVE:
            found.setdefault(parts[-1], []).append(parts)
    for module in re.findall(r"(?m)^[ \t]*(?:from|import) +(\w+(?:\.\w+)+)", text):
        *package, name = module.split(".")
        if "solutions" not in package:
            found.setdefault(f"{name}.py", []).append((*package, f"{name}.py"))
    return found
