"""The class's pictures, at full size, under numbers that give no name away."""

import base64
import hashlib
import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from rtedu.classroom.grading.grades import Row
from rtedu.classroom.grading.job import Portrait
from rtedu.classroom.grading.submissions import Student
from rtedu.engine.writing import write_whole


class Exhibit(NamedTuple):
    number: int
    file: str  # in the gallery's folder
    exercise: str
    row: Row
    portrait: Portrait  # with only its thumbnail


class Gallery:
    """`earlier` has the numbers of the last run. They stay, since votes may have been cast."""

    def __init__(
        self, folder: Path, expected: Iterable[tuple[Student, str]], earlier: Mapping[str, int]
    ) -> None:
        self.folder, self.exhibits = folder, list[Exhibit]()
        new = list({_key(*entry) for entry in expected} - earlier.keys())
        random.SystemRandom().shuffle(new)
        first = max(earlier.values(), default=0) + 1
        self.numbers = dict(earlier) | {key: number for number, key in enumerate(new, first)}

    def add(self, row: Row, exercise: str, portrait: Portrait) -> None:
        number = self.numbers[_key(row.student, exercise)]
        file = f"{number}.jpg" if portrait.is_jpeg else f"{number}.png"
        self.folder.mkdir(exist_ok=True)
        write_whole(self.folder / file, base64.b64decode(portrait.full))
        small = portrait._replace(full="", preview="")
        self.exhibits.append(Exhibit(number, file, exercise, row, small))


def _key(student: Student, exercise: str) -> str:
    return hashlib.sha256(ascii((*student.key, exercise)).encode()).hexdigest()[:16]
