"""CSV files that pass through a lecturer's spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rtedu.classroom.grading.listings import read_file
from rtedu.engine.language import tr
from rtedu.engine.writing import write_whole

MAX_CELL = 10**7  # characters: Moodle puts a student's online text into one


class Table(NamedTuple):
    rows: list[list[str]]  # the header first, and none that is empty
    delimiter: str
    has_bom: bool


def read_table(path: Path) -> Table:
    """The header is the first row with several cells. A spreadsheet may use ; or tabs."""
    if not path.exists():
        raise FileNotFoundError(tr("{path}: no such file", path=path))
    try:
        contents = read_file(path)
        text = contents.decode("utf-8-sig")
        csv.field_size_limit(MAX_CELL)
        readings = {delimiter: _rows(text, delimiter) for delimiter in ",;\t"}
    except UnicodeError:
        raise ValueError(
            tr('{path}: this is not a CSV file in UTF-8. Save it as "CSV UTF-8"', path=path)
        ) from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
    delimiter = max(readings, key=lambda each: len(readings[each][0]) if readings[each] else 0)
    if not readings[delimiter]:
        raise ValueError(tr("{path}: there is no table in it", path=path))
    return Table(readings[delimiter], delimiter, contents.startswith(codecs.BOM_UTF8))


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
        if sum(bool(cell.strip()) for cell in row) > (0 if rows else 2):
            rows.append(row + [""] * (len(rows[0]) - len(row)) if rows else row)
    return rows


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma. None for anything else, and for 1,000."""
    if re.fullmatch(r"[-+]?(\d+|\d*\.\d+|\d*,(?!\d{3}$)\d+)", cell := cell.strip()):
        return float(cell.replace(",", "."))
    return None


def as_text(cell: str) -> str:
    """A spreadsheet would run these as formulas, and Japanese Excel their wide forms too."""
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def write_table(
    path: Path, rows: Iterable[Sequence[str]], delimiter: str = ",", bom: bool = True
) -> Path:
    """Returns `path`, or the name-2.csv that was written since Excel holds `path` open.

    The byte-order mark is how Excel knows UTF-8.
    """
    csv.writer(text := io.StringIO(newline=""), delimiter=delimiter).writerows(rows)
    target, copies = path, count(2)
    while True:
        try:
            write_whole(target, codecs.BOM_UTF8 if bom else b"", text.getvalue())
        except PermissionError:
            if not target.exists():
                raise
            target = path.with_stem(f"{path.stem}-{next(copies)}")
        else:
            return target
