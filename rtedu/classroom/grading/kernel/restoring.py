"""Undo what a notebook does to its kernel's tools, and to the pictures that came with it.

This keeps an accident from costing marks. It is no guard, since the marks are decided elsewhere.
"""

import base64
import json
import math
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from rtedu.checks import EXERCISES
from rtedu.classroom.grading.job import PICTURE_SUFFIXES

TOOLS = base64, json, json.JSONEncoder, math, np, pickle


@contextmanager
def checks_restored() -> Iterator[None]:
    """Undo what this block does to the checker, its tools, the folder and the recursion limit."""
    exercises = dict(EXERCISES)
    modules = [
        m for name, m in sys.modules.items() if name.startswith(("rtedu.checks", "rtedu_course_"))
    ]
    classes = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
    ]
    saved = [(owner, dict(vars(owner))) for owner in [*modules, *classes, *TOOLS]]
    folder, depth = os.getcwd(), sys.getrecursionlimit()
    yield
    sys.setrecursionlimit(depth)
    with suppress(OSError):
        os.chdir(folder)
    for owner, attributes in saved:
        for name, value in attributes.items():
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
    EXERCISES.update(exercises)


def restore_pictures(files: Mapping[tuple[str, ...], bytes]) -> None:
    """A cell may have deleted the finished picture, or saved a draft over it."""
    for parts, contents in files.items():
        if parts[-1].lower().endswith(PICTURE_SUFFIXES):
            with suppress(OSError):
                Path(*parts).write_bytes(contents)
