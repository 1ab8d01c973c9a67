"""A course's notebooks in another language: the same code, with the text from catalogues."""

from pathlib import Path
from typing import Any

from rtedu.engine.language import read_catalogue
from rtedu.engine.pieces import translate_cell

FOLDER = "translations"  # in a course. It has a folder for each language, laid out as the course is
OF_CHECKS = "solutions/checks/*.po"  # within that


def catalogue_of(translations: Path, language: str, place: str) -> Path:
    """That of the file at `place` in the course, such as lessons/03_mirror.ipynb."""
    return translations / language / Path(place).with_suffix(".po")


def translate(notebook: dict[str, Any], catalogue: Path) -> dict[str, Any]:
    """A piece that has no translation stays as it is."""
    if not catalogue.is_file():
        return notebook
    find = read_catalogue(catalogue).gettext
    cells = [
        cell | {"source": translate_cell(cell, lambda piece: find(piece.text))}
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}


def needed_by_checks(translations: Path, language: str) -> dict[str, Path]:
    """The catalogues of hints, and of the lessons that verdicts link to, by their places."""
    patterns = f"{language}/{OF_CHECKS}", f"{language}/lessons/*.po"
    paths = sorted(path for pattern in patterns for path in translations.glob(pattern))
    return {f"{FOLDER}/{path.relative_to(translations).as_posix()}": path for path in paths}
