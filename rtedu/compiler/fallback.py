"""Deoptimisation: why compiled code hands a sample, or a whole picture, to the interpreter."""

from collections.abc import Sequence
from enum import Enum
from types import CodeType
from typing import Any, NamedTuple


class Cause(Enum):
    """Why compiled code deoptimises. It raises nothing itself: the interpreter takes over."""

    RAISES = "Python would raise here, or take a rare path that is not compiled"
    NAN = "the sample counts as NaN, unless something catches the exception"
    MEMORY = "the sample made more objects than there is room for"
    # With the rest, Python may go on to change what other samples read.
    CALL = "a function that has no compiled form"
    OBJECT = "an object or an operation that has none"
    STATEMENT = "a statement that has none"
    CHANGE = "a change to something that outlives the sample"
    TOO_VARIED = "type inference reaches no fixed point"
    # These two are faults of the compiler, and not of the learner's code.
    DISAGREES = "a sample came out otherwise in the interpreter"
    FAULT = "the compiler is missing or broken"

    @property
    def is_local(self) -> bool:
        """Whether only this sample needs the interpreter, and not the whole picture."""
        return self in (Cause.RAISES, Cause.NAN, Cause.MEMORY)


class Failure(NamedTuple):
    cause: Cause
    subject: str = ""  # the name of what is to blame, as it is written in code
    code: CodeType | None = None  # the learner's function
    line: int = 0


class Outcome(NamedTuple):
    """How a batch of samples went. A place is (pixel, sample), counting pixels row by row."""

    bad_samples: int = 0  # how many were NaN or infinite
    first_bad: tuple[int, int] | None = None
    left: Sequence[tuple[int, int, Failure]] = ()  # the places where compiled code gave up, and why
    finished: bool = True  # false if it then gave up on the rest too


class Uncompilable(Exception):
    """The whole picture needs the interpreter."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


class Dead(Exception):
    """The path that is being compiled has ended."""


class NeedsIdentity(Exception):
    """Objects that were compiled as plain values need an address, so compiling starts again."""

    def __init__(self, mark: Any) -> None:
        self.mark = mark


class Misfit(Exception):
    """Today's objects are not of the types that a program was compiled for."""
