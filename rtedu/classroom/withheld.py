"""Exercises of a students' copy whose marks only the lecturer's grading can give."""

from rtedu.checks.handout.private import AllArePrivate, SomeArePrivate
from rtedu.checks.registry import EXERCISES


def has_private_parts(name: str) -> bool:
    tests = EXERCISES[name].tests if name in EXERCISES else ()
    return any(isinstance(test, AllArePrivate | SomeArePrivate) for test in tests)


def is_private(name: str) -> bool:
    """Whether all that its check can say is that there is an answer."""
    return any(isinstance(test, AllArePrivate) for test in EXERCISES[name].tests)
