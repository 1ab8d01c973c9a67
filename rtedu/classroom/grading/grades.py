"""grades.csv, and the marks that a lecturer types into it, which outlast grading again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rtedu.classroom.grading.submissions import Student
from rtedu.classroom.grading.tables import as_text, number, read_table, write_table
from rtedu.engine.language import tr

POINTS, COMMENT = "manual_points", "manual_comment"


class Manual(NamedTuple):
    points: float | None = None
    comment: str = ""


class Row(NamedTuple):
    """The little that is remembered of a student once their feedback is written."""

    student: Student
    page: str
    points: list[float]
    manual: Manual
    attention: list[str]
    graded: bool  # False if work was handed in that got no verdict, or none was

    @property
    def total(self) -> float:
        return round(sum(self.points) + (self.manual.points or 0), 2)


def write_grades(
    folder: Path, names: Sequence[str], rows: Sequence[Row], optional: Sequence[str]
) -> Path:
    """`optional` has those of platform_id, late and the manual columns that are wanted."""
    lines = [["student", *names, "total", "attention", *optional]]
    for row in rows:
        cells = {
            "platform_id": row.student.platform_id,
            "late": as_text(row.student.late),
            POINTS: "" if row.manual.points is None else f"{row.manual.points:g}",
            COMMENT: as_text(row.manual.comment),
        }
        numbers = [f"{points:g}" for points in (*row.points, row.total)]
        name, attention = as_text(row.student.name), as_text("; ".join(row.attention))
        lines.append([name, *numbers, attention, *(cells[column] for column in optional)])
    return write_table(folder / "grades.csv", lines)


@dataclass
class ManualMarks:
    """What the lecturer has typed into the earlier grades of the same exercises."""

    has_column: bool = False
    _marks: dict[tuple[str, str], Manual] = field(default_factory=dict)

    def of(self, student: Student) -> Manual:
        return self._marks.get(_key(*student.key), Manual())

    def without_owner(self, students: Sequence[Student]) -> list[str]:
        keys = {_key(*student.key) for student in students}
        marked = (key for key, manual in self._marks.items() if manual != Manual())
        return [" ".join(key).strip() for key in marked if key not in keys]


def read_manual(folder: Path, names: Sequence[str], most: float) -> ManualMarks:
    """The latest run that has a row for a student counts, so an interrupted one loses nothing."""
    found = ManualMarks()
    earlier = [path for path in folder.glob("earlier-*") if re.fullmatch(r"earlier-\d+", path.name)]
    for run in [folder, *sorted(earlier, key=lambda path: (len(path.name), path.name))[::-1]]:
        marks: dict[tuple[str, str], Manual] = {}
        # A run has a grades-2.csv too if grades.csv was open, and either may have been typed in.
        for path in sorted(table_files(run, "grades"), key=lambda path: path.stat().st_mtime):
            if (typed := _typed(path, names, most if run == folder else 0)) is not None:
                found.has_column = True
                marks |= {k: m for k, m in typed.items() if m != Manual() or k not in marks}
        found._marks = marks | found._marks
    return found


def table_files(folder: Path, stem: str) -> list[Path]:
    """stem.csv, and those that were written while it was open."""
    return [p for p in folder.glob(f"{stem}*.csv") if re.fullmatch(rf"{stem}(-\d+)?", p.stem)]


def _typed(path: Path, names: Sequence[str], most: float) -> dict[tuple[str, str], Manual] | None:
    # One without these columns need not be readable at all.
    if not re.search(rb"(?i)manual.(points|comment)", path.read_bytes().replace(b"\0", b"")):
        return None
    header, *lines = read_table(path).rows
    header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in header]
    if not {POINTS, COMMENT} & set(header) or not {name.lower() for name in names} & set(header):
        return None
    if "student" not in header:
        raise ValueError(tr("{path}: your marks need the column student beside them", path=path))
    marks = {}
    for line in lines:
        row = dict(zip(header, line, strict=False))
        typed, name = row.get(POINTS, "").strip(), row["student"]
        points = number(typed)
        if typed and points is None:
            raise ValueError(
                tr(
                    "{path}: {points} of {name} must be a number, not {typed!r:.60}",
                    path=path,
                    points=POINTS,
                    name=name,
                    typed=typed,
                )
            )
        if most and (points or 0) > most:
            raise ValueError(
                tr(
                    "{path}: {points} of {name} is {typed}, and the most is {most:g}",
                    path=path,
                    points=POINTS,
                    name=name,
                    typed=typed,
                    most=most,
                )
            )
        comment = row.get(COMMENT, "").strip()
        comment = comment[1:] if as_text(comment[1:]) == comment else comment
        marks[_key(name, row.get("platform_id", ""))] = Manual(points, comment)
    return marks


def _key(name: str, platform_id: str) -> tuple[str, str]:
    """The same after a spreadsheet has taken the name 007 for a number, or 17 for 17.0."""
    name = name.strip().lstrip("'")
    return name.lstrip("0") if name.isdecimal() else name, platform_id.strip().removesuffix(".0")
