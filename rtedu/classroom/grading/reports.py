"""What a lecturer gets: grades.csv, a feedback page for each student, and a page for the class."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from rtedu.checks import EXERCISES
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.marks import Marks
from rtedu.classroom.grading.submissions import Student

FILES = "grades.csv", "class.html", "feedback", "run.json"
# These say that an answer is missing or wrong, but not what was misunderstood.
NOT_MISTAKES = {"not-attempted", "not-defined", "mismatch", "stopped", "crash"}

_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_PAGES.filters["g"] = "{:g}".format


class Row(NamedTuple):
    """The little that is remembered of a student once their feedback is written."""

    name: str
    platform_id: str
    page: str
    points: list[float]
    total: float
    attention: str
    scenes: list[str]


class Reports:
    """Each student's row and page are on disk as soon as they are added."""

    def __init__(
        self, folder: Path, students: Sequence[Student], names: Sequence[str], settings: Settings
    ) -> None:
        self.folder, self.settings, self.expected = folder, settings, len(students)
        self.exercises = [EXERCISES[name] for name in names]
        self.pages = _page_names(students)
        self.has_ids = any(student.platform_id for student in students)
        self.rows: list[Row] = []
        self.tally: Counter[tuple[str, str]] = Counter()  # by exercise and how it went
        self.mistakes: Counter[tuple[str, str]] = Counter()  # by exercise and diagnosis
        self.hints: dict[tuple[str, str], str] = {}

        (folder / "feedback").mkdir(parents=True, exist_ok=True)
        self._write_grades([], "w")
        record = {"rtedu": version("rtedu"), "exercises": list(names)} | {
            key: getattr(settings, key) for key in ("seed", "timeout", "memory")
        }
        (folder / "run.json").write_text(json.dumps(record, indent=2) + "\n")

    def add(self, marks: Marks) -> None:
        student, attention = marks.student, "; ".join(marks.attention)
        page = self.pages[student.name, student.platform_id]
        self._write_page("feedback.html", f"feedback/{page}", marks=marks)
        points, scenes = [marks.points(e.id) for e in self.exercises], list(marks.scenes.values())
        row = Row(student.name, student.platform_id, page, points, marks.total, attention, scenes)
        self.rows.append(row)
        self._write_grades([row], "a")
        for name, result in marks.results.items():
            state = "passed" if result.passed else "wrong" if result.attempted else "not attempted"
            self.tally[name, state] += 1
            # Hints come in the order of their diagnoses, but a diagnosis may have none.
            paired = len(result.hints) == len(result.diagnoses)
            for place, diagnosis in enumerate(result.diagnoses):
                if diagnosis not in NOT_MISTAKES:
                    self.mistakes[name, diagnosis] += 1
                    if paired:
                        hint = re.sub(r" See lesson \S+$", "", result.hints[place])
                        self.hints.setdefault((name, diagnosis), hint)

    def finish(self) -> None:
        """Put the rows in order, and write the class's page."""
        self.rows.sort(key=lambda row: (row.name.casefold(), row.platform_id))
        self._write_grades(self.rows, "w")
        commonest = sorted(self.mistakes.items(), key=lambda item: (-item[1], item[0]))[:15]
        self._write_page("class.html", "class.html", reports=self, commonest=commonest)

    def _write_grades(self, rows: Sequence[Row], mode: str) -> None:
        header = ["student", *(e.id for e in self.exercises), "total", "attention", "platform_id"]
        lines = [header] * (mode == "w")
        for row in rows:
            numbers = [f"{number:g}" for number in (*row.points, row.total)]
            lines.append([_text(row.name), *numbers, _text(row.attention), row.platform_id])
        # The byte-order mark is how Excel knows UTF-8.
        path = self.folder / "grades.csv"
        with path.open(mode, encoding="utf-8-sig", errors="replace", newline="") as file:
            csv.writer(file).writerows(line if self.has_ids else line[:-1] for line in lines)

    def _write_page(self, template: str, path: str, **values: Any) -> None:
        possible = sum(exercise.points for exercise in self.exercises)
        page = _PAGES.get_template(template).render(
            exercises=self.exercises, possible=possible, seed=self.settings.seed, **values
        )
        (self.folder / path).write_text(page, encoding="utf-8", errors="replace")


def set_aside(folder: Path) -> Path | None:
    """Move an earlier run's reports, which may have been edited, into a new subfolder."""
    if not (present := [folder / name for name in FILES if (folder / name).exists()]):
        return None
    earlier = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
    earlier.mkdir()
    for path in present:
        path.rename(earlier / path.name)
    return earlier


def _text(cell: str) -> str:
    """A spreadsheet would run these as formulas, and Japanese Excel their wide forms too."""
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _page_names(students: Sequence[Student]) -> dict[tuple[str, str], str]:
    """A file name for each student that is legal and distinct on any system."""
    names, taken = {}, {"con", "prn", "aux", "nul"}
    taken |= {f"{device}{n}" for device in ("com", "lpt") for n in range(10)}
    for student in students:
        plain = re.sub(r"[^\w-]+", "_", f"{student.name[:50]} {student.platform_id}").strip("_")
        stem, copy = plain or "student", 1
        while stem.casefold() in taken:
            stem = f"{plain}-{(copy := copy + 1)}"
        taken.add(stem.casefold())
        names[student.name, student.platform_id] = f"{stem}.html"
    return names
