"""A lecturer at work in the folder `out`, with no kernels: grading, and typing into grades.csv."""

from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from grading.handins import RIGHT, invoke, notebook, with_bytes, write, zipped
from grading.platforms import as_csv, from_csv
from rtedu.classroom.grading import reports

SEVEN, FIVE = notebook(*RIGHT), with_bytes("to_bytes = 'wrong'")  # of 7 points
GRADES = Path("out/grades.csv")


def grade(work, *options, lessons=("04",)):
    """`work` is by the name of a student's folder."""
    files = {f"{folder}/04.ipynb": each for folder, each in work.items()}
    write(Path(), {"in.zip": zipped(files)})
    return invoke(
        "grade", "in.zip", "-o", "out", *(f"--lesson={each}" for each in lessons), *options
    )


def rows(path=GRADES):
    header, *lines = from_csv(path)
    return [dict(zip(header, line, strict=True)) for line in lines]


def row(student):
    [found] = [each for each in rows() if each["student"] == student]
    return found


def save(table, delimiter=",", path=GRADES):
    """As a spreadsheet does, which takes 007 for a number."""
    header = list(dict.fromkeys(column for each in table for column in each))
    lines = [[each.get(column, "") for column in header] for each in table]
    lines = [[str(int(cell)) if cell.isdecimal() else cell for cell in line] for line in lines]
    path.write_bytes(as_csv([header, *lines], delimiter))


def type_in(student, /, **cells):
    save([each | cells if each["student"] == student else each for each in rows()])


@contextmanager
def meanwhile(count, action):
    """Do `action` once so many students have their rows."""
    add = reports.Reports.add

    def adding(self, marks):
        if len(self.rows) == count:
            action()
        add(self, marks)

    with mock.patch.object(reports.Reports, "add", adding):
        yield


def interrupt():
    raise KeyboardInterrupt
