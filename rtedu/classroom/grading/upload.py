"""The way back into Moodle or Canvas: upload.csv with the marks, and feedback.zip."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rtedu.classroom.grading.grades import Row
from rtedu.classroom.grading.layouts import Layout
from rtedu.classroom.grading.roster import Roster
from rtedu.classroom.grading.submissions import Student
from rtedu.classroom.grading.tables import write_table
from rtedu.classroom.grading.worksheets import Participant, Worksheet
from rtedu.engine.language import later, translated
from rtedu.engine.writing import replacing

# Why a row of the worksheet got no mark, or a submission did not get through.
REASONS = {
    "absent": later("Left blank, because nothing was handed in"),
    "ungraded": later("Left blank, because the work could not be graded"),
    "manual": later("Left blank until you fill in manual_points in grades.csv and grade again"),
    "twice": later("Left blank, because there are several submissions for this person"),
    "unlisted": later("Graded, but not in the worksheet"),
    "no-attachment": later("No feedback, because Canvas takes it only in answer to a file"),
}


@dataclass
class Upload:
    """What was written, and who was left out."""

    path: Path
    marked: int = 0
    left_out: dict[str, list[str]] = field(default_factory=dict)  # names, by a key of REASONS

    def leave_out(self, reason: str, name: str, platform_id: str) -> None:
        self.left_out.setdefault(reason, []).append(
            f"{name} ({platform_id})" if platform_id else name
        )

    @property
    def omissions(self) -> dict[str, list[str]]:
        """The same, by the reason in words."""
        return {
            translated(REASONS[key]): self.left_out[key] for key in REASONS if key in self.left_out
        }


def write_upload(
    folder: Path,
    sheet: Worksheet,
    roster: Roster,
    rows: Sequence[Row],
    possible: float,
    manual_possible: float,
) -> Upload:
    """A row that gets no mark stays as it was downloaded, so that no earlier mark is wiped."""
    upload, graded = Upload(folder / "upload.csv"), {row.student.key: row for row in rows}
    pages: dict[str, Path] = {}
    for participant, students in roster.items():
        row = graded.get(students[0].key) if students else None
        if reason := _obstacle(students, row, manual_possible):
            upload.leave_out(reason, participant.name, participant.platform_id)
        elif row:
            participant.cells[sheet.column] = _scaled(row.total, possible, participant, sheet)
            upload.marked += 1
        if row and reason not in ("absent", "twice"):
            if name := _feedback_name(sheet.system, participant, row.student):
                pages[name] = folder / "feedback" / row.page
            else:
                upload.leave_out("no-attachment", participant.name, participant.platform_id)
    listed = {student.key for students in roster.values() for student in students}
    for key in sorted(graded.keys() - listed):
        upload.leave_out("unlisted", *key)
    # Canvas takes semicolons too. Moodle expects commas, whatever a spreadsheet has made of them.
    table = sheet.table
    delimiter = ";" if sheet.system is Layout.CANVAS and table.delimiter == ";" else ","
    upload.path = write_table(upload.path, table.rows, delimiter, table.has_bom)
    _write_zip(folder / "feedback.zip", pages)
    return upload


def _obstacle(students: Sequence[Student], row: Row | None, manual_possible: float) -> str:
    if len(students) > 1:
        return "twice"
    if row and row.manual.points is not None:  # the lecturer has seen to it
        return ""
    if not students or students[0].handed_in_nothing:
        return "absent"
    if not row or not row.graded:
        return "ungraded"
    return "manual" if manual_possible else ""


def _scaled(total: float, possible: float, participant: Participant, sheet: Worksheet) -> str:
    """Moodle skips a mark that is negative or above the maximum."""
    mark = round(total / possible * participant.maximum, 2) if possible else 0
    text = f"{min(max(0, mark), participant.maximum):.5f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if sheet.decimal_comma else text


def _feedback_name(system: Layout, participant: Participant, student: Student) -> str | None:
    """Both systems find the ids by splitting at underscores, so the name must have none."""
    if system is Layout.MOODLE:
        name = re.sub(r"[\W_]+", " ", participant.name)[:60].strip() or "Participant"
        return f"{name}_{participant.platform_id}_assignsubmission_file/feedback.html"
    name = re.sub(r"[\W_]+", "", student.name)[:60]
    name = f"student{name}" if not name or name.isdigit() else name
    if student.attachment:
        return f"{name}_{participant.platform_id}_{student.attachment}_feedback.html"
    return None


def _write_zip(path: Path, pages: Mapping[str, Path]) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.write(page, name)
