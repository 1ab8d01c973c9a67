"""Answers as learners write them, right and wrong, in a TOML file for each lesson.

    [exercise]
    answer = '''a right answer'''
    right."its method" = an answer
    wrong.its-diagnosis = an answer

An answer is source code, or a list of (old, new) strings that edit the exercise's first answer.
A diagnosis may be followed by a space and a remark, to tell two spellings apart. The remark
"starter" marks a bug hunt as it is handed out.
"""

import linecache
import tomllib
from pathlib import Path
from typing import NamedTuple

PRELUDE = """
import math, random, warnings
import numpy as np
from scipy import integrate, stats
from rtedu import (
    LIGHT, Camera, Material, Ray, Scene, Sphere, Vec3, cosine_hemisphere, cross, dot, gamma_correct,
    hit_sphere, length, load_scene, normalize, orthonormal_basis, random_hemisphere, reflect,
    refract, tracers,
)
"""


def define(name, source):
    """Run `source` as a notebook cell, and return what it calls `name`."""
    file = f"<cell {abs(hash(source))}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    names = {"__name__": "__main__"}
    exec(PRELUDE, names)
    exec(compile(source, file, "exec"), names)
    return names[name]


class Entry(NamedTuple):
    exercise: str
    label: str
    source: str
    right: bool

    @property
    def diagnoses(self):
        return set() if self.right else set(self.label.split()[0].split("+"))

    def answer(self):
        return define(self.exercise, self.source)

    def __str__(self):
        return f"{self.exercise}: {self.label}"


def edited(source, edits):
    if isinstance(edits, str):
        return edits
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if old not in source:
            raise ValueError(f"{old!r} is not in\n{source}")
        source = source.replace(old, new)
    return source


def _entries():
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        for exercise, table in tomllib.loads(file.read_text(encoding="utf-8")).items():
            yield Entry(exercise, "plain", table["answer"], True)
            for kind in ("right", "wrong"):
                for label, edits in table[kind].items():
                    yield Entry(exercise, label, edited(table["answer"], edits), kind == "right")


CORPUS = list(_entries())


def find(exercise, label="plain"):
    return next(entry for entry in CORPUS if entry[:2] == (exercise, label))


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1
