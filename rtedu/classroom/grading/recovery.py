"""Make a ledger from a folder's reports alone: it is from before 0.2, or its ledger was deleted.

The pages of feedback say what the checks gave, so a table's other cells were typed.
"""

import hashlib
import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rtedu.classroom.grading import grades
from rtedu.classroom.grading.edits import Edits
from rtedu.classroom.grading.ledger import Assignment, Ledger, Line, Number, by_mark
from rtedu.classroom.grading.submissions import Student

_HEAD = r"(?s)<h1>(.*?)</h1>\s*<p>(?:[^<]*?(\w+) · )?<b>(.*?)</b>"
_EXERCISE = r'<code>(\w+)</code>(?:</td>)?\s*<\w+ class="number"(?: data-checked="(.*?)")?>(.*?)<'


def earlier_runs(folder: Path) -> list[Path]:
    """The subfolders that reports were moved to, the oldest first."""
    paths = (path for path in folder.glob("earlier-*") if re.fullmatch(r"earlier-\d+", path.name))
    return sorted(paths, key=lambda path: (len(path.name), path.name))


def recover(folder: Path, names: Sequence[str], students: Sequence[Student]) -> Ledger:
    """The latest run that has a row for a student counts, so an interrupted one loses nothing."""
    ledger = Ledger(students=students)
    for run in earlier_runs(folder):
        with suppress(ValueError):  # it is too late to ask for such a table to be mended
            _take_run(ledger, run, names)
    ledger.seen = _take_run(ledger, folder, names)
    record = _record(folder)
    if "exercises" in record:
        ledger.assignments = [Assignment(record["exercises"], "", record.get("manual_points"))]
    people = {line[:2] for line in ledger.lines} | {student.key for student in students}
    for key in ((*person, name) for person in people for name in record.get("exercises", ())):
        hashed = hashlib.sha256(ascii(key).encode()).hexdigest()[:16]
        if number := record.get("gallery", {}).get(hashed):
            ledger.numbers.append(Number(*key, number))
    return ledger


def earlier_seed(folder: Path, names: Sequence[str]) -> int | None:
    """That of the folder's latest run on any of these exercises."""
    for record in map(_record, [folder, *earlier_runs(folder)[::-1]]):
        if set(record.get("exercises", ())) & set(names) and type(record.get("seed")) is int:
            return record["seed"]
    return None


def _record(run: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((run / "run.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _take_run(ledger: Ledger, run: Path, names: Sequence[str]) -> dict[str, list[Line]]:
    lines, seen = [], {}
    for line in _pages(run):
        # Each run wrote out again what had been typed until then.
        typed = ledger.typed(Student(*line[:2]), line.work)
        ledger.entries += [typed.pop(name)._replace(text="") for name in line.work if name in typed]
        lines.append(line._replace(cells=line.cells | {k: each.text for k, each in typed.items()}))
    ledger.lines += lines
    for path in (paths := grades.table_files(run, "grades")):
        is_own = path == paths[-1]  # any other was in use, and has the marks of an earlier run
        table = Edits(path, lines if is_own else [], [], names)
        ledger.entries += [e for e in table.entries if is_own or e.column not in e.exercises]
        seen[path.name] = table.rows
    return seen


def _pages(run: Path) -> Iterator[Line]:
    for path in sorted(run.glob("feedback/*.html")):
        page = path.read_text("utf-8", "replace")
        place = -1 if '<html lang="ja">' in page else 0  # Japanese has the total after the most
        if head := re.search(_HEAD, page):
            name, platform_id = html.unescape(head[1]), head[2] or ""
            found = re.findall(_EXERCISE, page)
            points = {each: float(_numbers(checked or text)[0]) for each, checked, text in found}
            cells = {"student": name, "platform_id": platform_id, "total": _numbers(head[3])[place]}
            cells |= {exercise: f"{each:g}" for exercise, each in points.items()}
            cells |= {exercise: "" for exercise, checked, _ in found if checked == "none"}
            yield Line(name, platform_id, cells, {e: by_mark(each) for e, each in points.items()})


def _numbers(text: str) -> list[str]:
    return re.findall(r"-?\d+(?:\.\d+)?", text) or ["0"]
