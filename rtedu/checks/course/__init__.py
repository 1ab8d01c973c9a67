"""The course's exercises: a file for each lesson, and the inputs and models that they share."""

from rtedu.checks.course import (
    lesson00,
    lesson01,
    lesson02,
    lesson03,
    lesson04,
    lesson05,
    lesson06,
    lesson07,
    lesson08,
    lesson09,
    lesson10,
    lesson11,
    lesson12,
    lesson13,
)  # fmt: skip
from rtedu.checks.exercise import Exercise

_LESSONS = (
    lesson00, lesson01, lesson02, lesson03, lesson04, lesson05, lesson06,
    lesson07, lesson08, lesson09, lesson10, lesson11, lesson12, lesson13,
)  # fmt: skip

# By id, in the order in which a learner meets them.
EXERCISES: dict[str, Exercise] = {
    exercise.id: exercise for lesson in _LESSONS for exercise in lesson.EXERCISES
}
