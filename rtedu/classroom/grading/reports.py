"""What a lecturer gets: grades.csv, a feedback page for each student, and pages for the class."""

import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import jinja2

from rtedu.checks import EXERCISES
from rtedu.classroom.grading import grades
from rtedu.classroom.grading.gallery import Gallery
from rtedu.classroom.grading.grades import Row
from rtedu.classroom.grading.job import Settings
from rtedu.classroom.grading.marks import Marks
from rtedu.classroom.grading.submissions import Student, Submissions
from rtedu.classroom.grading.tallies import Tallies
from rtedu.classroom.grading.upload import Upload
from rtedu.engine.language import current_language, tr
from rtedu.engine.writing import write_whole

FILES = "class.html", "feedback", "feedback.zip", "gallery", "gallery.html", "run.json"
TABLES = "grades", "upload"

_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_PAGES.globals.update(tr=tr, current_language=current_language)


@dataclass
class Carried:
    """What a run takes over from earlier ones on the same exercises."""

    manual: grades.ManualMarks
    manual_possible: float | None  # None if the lecturer has never asked for the column
    numbers: dict[str, int]  # in the gallery

    @classmethod
    def read(cls, folder: Path, names: Sequence[str], manual_possible: float | None) -> "Carried":
        try:
            record = json.loads((folder / "run.json").read_bytes())
        except (OSError, ValueError):
            record = {}
        if not set(names) & set(record.get("exercises", ())):
            record = {}
        if manual_possible is None:
            manual_possible = record.get("manual_points")
        manual = grades.read_manual(folder, names, manual_possible or 0)
        return cls(manual, manual_possible, record.get("gallery", {}))


class Reports:
    """Each student's row and page are on disk as soon as they are added."""

    def __init__(
        self,
        folder: Path,
        handed_in: Submissions,
        names: Sequence[str],
        settings: Settings,
        carried: Carried,
        showpieces: Sequence[tuple[Student, str]],
    ) -> None:
        self.folder, self.handed_in, self.names, self.seed = folder, handed_in, names, settings.seed
        self.exercises = [EXERCISES[name] for name in names]
        self.manual, self.manual_possible = carried.manual, carried.manual_possible or 0
        self.possible = sum(exercise.points for exercise in self.exercises) + self.manual_possible
        self.pages = _page_names(handed_in.students)
        self.rows: list[Row] = []
        self.tallies, self.gallery = (
            Tallies(),
            Gallery(folder / "gallery", showpieces, carried.numbers),
        )
        manual = (
            bool(showpieces) or carried.manual.has_column or carried.manual_possible is not None
        )
        wanted = {
            "platform_id": any(student.platform_id for student in handed_in.students),
            "late": any(student.late for student in handed_in.students),
            grades.POINTS: manual,
            grades.COMMENT: manual,
        }
        self.columns = [column for column in wanted if wanted[column]]

        (folder / "feedback").mkdir(parents=True, exist_ok=True)
        self.grades_path = grades.write_grades(folder, names, [], self.columns)
        record = {
            "rtedu": version("rtedu"),
            "exercises": list(names),
            **{key: getattr(settings, key) for key in ("seed", "timeout", "memory")},
            "manual_points": carried.manual_possible,
            "gallery": self.gallery.numbers,
        }
        write_whole(folder / "run.json", json.dumps(record, indent=2) + "\n")

    def add(self, marks: Marks) -> None:
        student, points = marks.student, [marks.points(name) for name in self.names]
        attention, graded = (
            marks.attention + marks.confidential,
            marks.whole and bool(marks.results),
        )
        row = Row(
            student, self.pages[student.key], points, self.manual.of(student), attention, graded
        )
        self._write_page("feedback.html", f"feedback/{row.page}", marks=marks, row=row)
        for name, portrait in marks.portraits.items():
            self.gallery.add(row, name, portrait)
        for result in marks.results.values():
            self.tallies.add(row, result)
        self.rows.append(row)
        self.write_grades()

    def write_grades(self) -> None:
        self.rows.sort(key=lambda row: (row.student.name.casefold(), row.student.platform_id))
        before = self.grades_path
        self.grades_path = grades.write_grades(self.folder, self.names, self.rows, self.columns)
        if before != self.grades_path and before.stem != "grades":  # grades.csv is free again
            with suppress(OSError):
                before.unlink()

    def finish(self, absent: Sequence[str], upload: Upload | None) -> None:
        """Write the pages for the class. `absent` has those who handed in nothing."""
        exhibits = sorted(self.gallery.exhibits, key=lambda exhibit: exhibit.number)
        self._write_page(
            "class.html", "class.html", exhibits=exhibits, absent=absent, upload=upload
        )
        if exhibits:
            self._write_page("gallery.html", "gallery.html", exhibits=exhibits)
            self._write_page("vote.html", "gallery/index.html", exhibits=exhibits)

    def _write_page(self, template: str, path: str, **values: Any) -> None:
        page = _PAGES.get_template(template).render(reports=self, **values)
        write_whole(self.folder / path, page)


def set_aside(folder: Path) -> Path | None:
    """Move an earlier run's reports, which may have been edited, into a new subfolder."""
    present = [path for stem in TABLES for path in grades.table_files(folder, stem)]
    present += [folder / name for name in FILES if (folder / name).exists()]
    if not present:
        return None
    earlier = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
    earlier.mkdir()
    for path in present:
        try:
            path.rename(earlier / path.name)
        except PermissionError:  # Windows will not move what a program has open
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, earlier / path.name)
    return earlier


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
