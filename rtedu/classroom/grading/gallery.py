"""The class's pictures, at full size, under numbers that give no name away."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rtedu.classroom.grading.grades import Row
from rtedu.classroom.grading.job import Portrait
from rtedu.engine.writing import write_whole


class Exhibit(NamedTuple):
    number: int
    file: str  # in the gallery's folder
    exercise: str
    row: Row
    portrait: Portrait  # with only its thumbnail


class Gallery:
    """`numbers` is by a student's key and an exercise."""

    def __init__(self, folder: Path, numbers: Mapping[tuple[tuple[str, str], str], int]) -> None:
        self.folder, self.numbers, self.exhibits = folder, numbers, list[Exhibit]()

    def add(self, row: Row, exercise: str, portrait: Portrait) -> None:
        number = self.numbers[row.student.key, exercise]
        file = f"{number}.jpg" if portrait.is_jpeg else f"{number}.png"
        self.folder.mkdir(exist_ok=True)
        write_whole(self.folder / file, base64.b64decode(portrait.full))
        small = portrait._replace(full="", preview="")
        self.exhibits.append(Exhibit(number, file, exercise, row, small))
