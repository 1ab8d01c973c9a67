"""Lesson 14's classes are judged with the learner's own vectors, and one fault counts once."""

import nbformat
import pytest

from checks.corpus import define
from rtedu import evaluate
from rtedu.courses.built_in import COURSE

CELLS = nbformat.read(COURSE / "solutions" / "14_your_own_renderer.ipynb", 4).cells
CLASSES = "\n".join(
    cell.source for cell in CELLS if cell.source.startswith(("import math", "class", "@dataclass"))
)


def judged(name, old, new):
    assert old in CLASSES
    return evaluate(name, define(name, CLASSES.replace(old, new)), search=False)


def test_a_ball_is_not_failed_for_a_wrong_vector():
    result = judged("Ball", "return self + -other", "return other + -self")
    assert result.passed and "Vec3" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "helper", "old", "new"),
    [
        ("Pinhole", "Vector", "a, b = self, other", "b, a = self, other"),
        ("PathTracer", "World", "nearest, closest = hit, hit.t", "nearest = hit"),
    ],
)
def test_a_wrong_class_from_an_earlier_exercise_is_named(name, helper, old, new):
    result = judged(name, old, new)
    assert helper in result.blamed or (result.passed and helper in result.notes[0])
