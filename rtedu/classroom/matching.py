"""Which of a student's notebooks answers which lesson. What it defines counts before its name."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from rtedu.classroom.submissions import Student

MAX_CODE, MAX_ATTACHED = 10**6, 50 * 10**6  # in characters, and in bytes

Course = Mapping[str, Sequence[str]]  # each lesson's exercise ids
Parts = tuple[str, ...]


@dataclass
class Match:
    """One student's notebooks by lesson, and why others cannot be graded."""

    chosen: dict[str, Parts] = field(default_factory=dict)
    problems: dict[str, list[str]] = field(default_factory=dict)  # by lesson; "" if that is unknown

    def causes(self, lesson: str) -> list[str]:
        """What a person should look at, if this lesson was set."""
        if lesson in self.chosen or lesson in self.problems:
            return self.problems.get(lesson, [])
        return [f"no notebook for lesson {lesson}", *self.problems.get("", [])]


def code_cells(read: Callable[[], bytes]) -> list[str]:
    """A notebook's code. Its metadata, outputs and format version play no part."""
    try:
        contents = read()
    except Exception as error:  # zipfile has a different one for each way of being damaged
        raise ValueError(f"it cannot be read: {error}") from None
    if not contents.strip():
        raise ValueError("the file is empty")
    try:
        cells = json.loads(contents)["cells"]
        code = ["".join(cell.get("source") or "") for cell in cells if cell["cell_type"] == "code"]
    except ValueError:
        began = contents.lstrip().startswith(b"{")
        raise ValueError("it is cut off or damaged" if began else "it is not a notebook") from None
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a notebook") from None
    if sum(map(len, code)) > MAX_CODE:
        raise ValueError(f"it has over {MAX_CODE:,} characters of code")
    return code


def match(student: Student, course: Course) -> Match:
    """Look into each notebook that `student` handed in."""
    found = Match()
    candidates: dict[str, dict[int, Parts]] = {}
    for parts in _notebooks(student):
        name = "/".join(parts)
        numbers = re.findall(r"(?<!\d)\d+", parts[-1])
        named = next((lesson for lesson in course if lesson in numbers), "")
        try:
            code = "\n".join(code_cells(student.files[parts]))
            for lesson in _lessons(code, named, course):
                candidates.setdefault(lesson, {}).setdefault(hash(code), parts)  # copies are one
        except ValueError as error:
            found.problems.setdefault(named, []).append(f"{name}: {error}")
    for lesson, versions in candidates.items():
        first, *others = versions.values()
        if others:
            names = ", ".join("/".join(parts) for parts in versions.values())
            cause = f"{len(versions)} candidates for lesson {lesson}: {names}"
            found.problems.setdefault(lesson, []).append(cause)
        else:
            found.chosen[lesson] = first
    if student.files and not (candidates or found.problems):
        names = ", ".join(parts[-1] for parts in list(student.files)[:3])
        found.problems[""] = [f"handed in instead: {names}"]
    return found


def _notebooks(student: Student) -> list[Parts]:
    """In a whole workspace, only the exercises are the student's work."""
    found = [p for p in student.files if re.search(r"(?i)\.ipynb(\.json|\.txt)?$", p[-1])]
    given = {"lessons", "solutions"} if any("exercises" in p for p in found) else {"lessons"}
    return [parts for parts in found if not given.intersection(parts)] or found


def _lessons(code: str, named: str, course: Course) -> list[str]:
    """The lesson that `code` is meant for, and any other that it answers in full."""
    pattern = r"""(?m)^[ \t]*def +(\w+)|^(\w+) *[:=]|check\(["'](\w+)"""
    defined = {"".join(groups) for groups in re.findall(pattern, code)}
    counts = {lesson: len(defined.intersection(ids)) for lesson, ids in course.items()}
    best = named if counts.get(named) else max(counts, key=counts.__getitem__)
    if not counts[best]:
        raise ValueError("it defines none of the exercises" if code.strip() else "it is empty")
    return [lesson for lesson in course if lesson == best or counts[lesson] == len(course[lesson])]


def attachments(student: Student, notebook: Parts) -> dict[str, bytes]:
    """The scenes and modules to put beside `notebook`. Those that were beside it come first."""
    files: dict[str, bytes] = {}
    for parts in sorted(student.files, key=lambda parts: parts[:-1] != notebook[:-1]):
        name = PureWindowsPath(parts[-1]).name
        if name.endswith((".toml", ".py")) and sum(map(len, files.values())) < MAX_ATTACHED:
            try:
                files.setdefault(name, student.files[parts]())
            except Exception:  # the answer that needs it will say that it is missing
                continue
    for name in list(files):  # a second upload or download is renamed, but the code is not
        files.setdefault(re.sub(r"( \(\d+\)|-\d+)(?=\.\w+$)", "", name), files[name])
    return files
