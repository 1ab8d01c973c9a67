"""CSV files that pass through a lecturer's spreadsheet."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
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
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    least = 3 if max(filled, default=0) > 2 else 2
    first = next((place for place, count in enumerate(filled) if count >= least), len(rows))
    rows = [row for row, count in zip(rows[first:], filled[first:], strict=True) if count]
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma. None for anything else, and for 1,000."""
    cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip()
    if re.fullmatch(r"[-+]?(\d+|\d*\.\d+|\d*,(?!\d{3}$)\d+)", cell):
        return float(cell.replace(",", "."))
    return None


def as_text(cell: str) -> str:
    """With an apostrophe, if a spreadsheet would run it or would turn it into something else.

    It rounds long ids, and takes 3-4 for a date. Japanese Excel runs the wide signs too.
    """
    is_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) and number(cell) is None
    is_fragile = re.fullmatch(r"\d{12,}|\d+[eE][-+]?\d+|\d+([-/:]\d+)+", cell)
    return "'" + cell if is_formula or is_fragile else cell


class TableFile:
    """A table that is written as it grows: to `path`, or to name-2.csv if somebody has that.

    It never replaces what it did not write, such as marks that were typed in meanwhile.
    """

    def __init__(self, path: Path, delimiter: str = ",", bom: bool = True) -> None:
        self.path, self._stem, self._copies, self._written = path, path.stem, 1, b""
        self._delimiter = delimiter
        self._start = codecs.BOM_UTF8 if bom else b""  # which is how Excel knows UTF-8

    def write(self, rows: Iterable[Sequence[str]]) -> Path:
        csv.writer(text := io.StringIO(newline=""), delimiter=self._delimiter).writerows(rows)
        contents = self._start + text.getvalue().encode(errors="replace")
        while True:
            try:
                if not self.path.exists() or self.path.read_bytes() == self._written:
                    write_whole(self.path, contents)
                    self._written = contents
                    return self.path
            except PermissionError:  # Excel holds it open
                if not self.path.exists():
                    raise
            self._copies += 1
            self.path = self.path.with_stem(f"{self._stem}-{self._copies}")
