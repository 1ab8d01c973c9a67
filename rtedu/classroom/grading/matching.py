"""Which of a student's notebooks answers which lesson. What it defines counts before its name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PureWindowsPath

from rtedu.classroom.grading.cells import MAX_CODE, code_cells
from rtedu.classroom.grading.listings import Parts
from rtedu.classroom.grading.submissions import NOTEBOOK, Student
from rtedu.classroom.workspace import notebooks

MAX_ATTACHED = 50 * 10**6  # bytes
_DEFINITION = r"""(?m)^[ \t]*def +(\w+)|^(\w+) *[:=]|check\(\s*["'](\w+)"""

Course = Mapping[str, Sequence[str]]  # each lesson's exercise ids


@dataclass
class Match:
    """One student's notebooks by lesson, and why others cannot be graded."""

    chosen: dict[str, Parts] = field(default_factory=dict)
    problems: dict[str, list[str]] = field(default_factory=dict)  # by lesson; "" if that is unknown
    strays: list[str] = field(default_factory=list)  # worth a word only if a notebook is missing

    @property
    def lessons(self) -> list[str]:
        """Those that the student meant to hand in."""
        return [lesson for lesson in self.chosen | self.problems if lesson]

    def causes(self, lessons: Sequence[str]) -> list[str]:
        """What a person should look at, if these lessons were set."""
        causes = [cause for lesson in [*lessons, ""] for cause in self.problems.get(lesson, [])]
        missing = [lesson for lesson in lessons if lesson not in self.lessons]
        if missing or not lessons:
            which = f"for lesson {', '.join(missing)}" if missing else "of exercises"
            causes += [f"no notebook {which}", *self.strays[:3]]
        return causes


def match(student: Student, course: Course) -> Match:
    """Look into each notebook that `student` handed in."""
    found, blank = Match(), {}
    # A notebook that is meant for a lesson goes before one that only happens to answer it.
    meant: dict[str, dict[Parts, int]] = {}
    also: dict[str, dict[Parts, int]] = {}
    for parts in _notebooks(student):
        name = "/".join(parts)
        numbers = re.findall(r"(?<!\d)\d+", parts[-1])
        named = next((lesson for lesson in course if lesson in numbers), "")
        try:
            code = "\n".join(code_cells(student.files[parts]))
        except ValueError as error:
            found.problems.setdefault(named, []).append(f"{name}: {error}")
            continue
        first, others = _lessons(code, named, course)
        for candidates, lessons in (meant, first), (also, others):
            for lesson in lessons:
                candidates.setdefault(lesson, {})[parts] = hash(code)
        if not first and not others:
            cause = "it defines none of the exercises" if code.strip() else "it is empty"
            if _is_lesson(code):
                cause, named = "it is a lesson, and not its exercises", ""
            found.strays.append(f"{name}: {cause}")
            blank[named] = found.strays[-1]
    for lesson, versions in (also | meant).items():
        alike = len(set(versions.values())) == 1
        if alike:
            found.chosen[lesson] = next(iter(versions))
        if len(versions) > 1:
            names = ", ".join(map("/".join, versions))
            fate = "they are alike, and one was graded" if alike else "none was graded"
            cause = f"{len(versions)} candidates for lesson {lesson}: {names} ({fate})"
            found.problems.setdefault(lesson, []).append(cause)
    found.problems |= {k: [cause] for k, cause in blank.items() if k and k not in found.lessons}
    if student.files and not _notebooks(student):
        found.strays = [f"{parts[-1]}: it is not a notebook" for parts in student.files]
    return found


def _notebooks(student: Student) -> list[Parts]:
    """In a whole workspace, only the exercises are the student's work."""
    found = [parts for parts in student.files if re.search(NOTEBOOK, parts[-1])]
    given = {"lessons", "solutions"} if any("exercises" in p for p in found) else {"lessons"}
    return [parts for parts in found if not given.intersection(parts)] or found


@cache
def _lesson_lines() -> list[set[str]]:
    texts = ("\n".join(code_cells(path.read_bytes)) for path in notebooks("lessons"))
    return [set(filter(None, text.splitlines())) for text in texts]


def _is_lesson(code: str) -> bool:
    """Whether this is one of the course's lessons, which a student may well have played with."""
    lines = set(code.splitlines())
    return any(len(lines & lesson) > len(lesson) / 2 for lesson in _lesson_lines())


def _lessons(code: str, named: str, course: Course) -> tuple[list[str], list[str]]:
    """The lesson that `code` is meant for, if any; and those that it would do for besides."""
    if is_lesson := _is_lesson(code):
        code = "\n".join(set(code.splitlines()).difference(*_lesson_lines()))
    defined = {"".join(groups) for groups in re.findall(_DEFINITION, code)}
    shares = {lesson: len(defined.intersection(ids)) / len(ids) for lesson, ids in course.items()}
    best = max(shares, key=lambda lesson: shares[lesson] * (1 + 1.01 * (lesson == named)))
    complete = [lesson for lesson, share in shares.items() if share == 1]
    if is_lesson:
        return [], [lesson for lesson, share in shares.items() if share >= 0.5]
    if shares[best]:
        return [best], complete
    # The answers may all be imported.
    return [], [named] if set(re.findall(r"\w+", code)) & set(course.get(named, ())) else []


def attachments(student: Student, notebook: Parts, code: str) -> dict[Parts, bytes]:
    """The files to put beside `notebook`: scenes, modules, and others that its `code` names."""
    home, files, size = notebook[:-1], dict[Parts, bytes](), 0
    nearest = sorted(student.files, key=lambda parts: (parts[:-1] != home, len(parts)))
    text = code.encode(errors="replace")
    # Modules go first, since they may name files too.
    for parts in sorted(nearest, key=lambda parts: not parts[-1].endswith(".py")):
        name = parts[-1]
        original = re.sub(r"( ?\(\d+\)|-\d+)(?=\.\w+$)", "", name)  # before a second download
        named = any(each.encode(errors="replace") in text for each in (name, original))
        wanted = named or name.lower().endswith((".toml", ".py"))
        if not wanted or any(PureWindowsPath(part).name != part for part in parts):
            continue
        try:
            contents = student.files[parts]()
        except Exception:  # the answer that needs it will say that it is missing
            continue
        if size + len(contents) <= MAX_ATTACHED:
            size += len(contents)
            text += contents if name.endswith(".py") and len(text) < MAX_CODE else b""
            below = [parts[len(home) :]] if parts[: len(home)] == home else []
            files |= {path: contents for path in (*below, (name,)) if path not in files}
            if (*parts[:-1], original) not in student.files:
                files.setdefault((original,), contents)
    return files
