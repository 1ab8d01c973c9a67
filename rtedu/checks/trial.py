"""One run of a learner's answer: kept quiet, seeded, timed, and watched for borrowed work."""

import inspect
import math
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from functools import cached_property, partial
from types import FrameType, FunctionType
from typing import Any
from unittest import mock

import numpy as np

import rtedu
from rtedu.checks.exercise import Drawing, Exercise, Wrong
from rtedu.checks.explaining.frames import about_none, running_loop
from rtedu.engine.console import Discard
from rtedu.engine.errors import learners_line, summary
from rtedu.engine.language import tr
from rtedu.usercode.deadline import stopwatch, time_limit
from rtedu.usercode.reach import reached

FALSE_ALARMS = 1e-6  # the chance that noise fails a right answer, shared by an exercise's tests
SAMPLING_SECONDS = 20  # after this long, a statistical test makes do with the samples that it has
WATCHED_EVENTS = 5000  # watching calls slows an answer down, so only its first ones are watched


class Trial:
    """What a test needs: the answer, random numbers, and its share of the false-alarm budget.

    Without `explain`, only passing matters, and a test may skip the search for a cause.
    """

    screening = False  # whether this is a quick look at an edit of the answer

    def __init__(
        self, exercise: Exercise, answer: Any, seed: int, patience: float, explain: bool = True
    ) -> None:
        self.exercise, self.answer, self.patience = exercise, answer, patience
        self._given = answer
        self.seed, self.explain = seed, explain
        self.alpha = FALSE_ALARMS / len(exercise.tests)
        self.notes: set[str] = set()
        self.figure: Drawing | None = None  # shown if the answer passes
        self.evidence = ""  # and so is this
        self.interpret = False  # whether samples must be taken without the compiler
        self.confirmations: list[Callable[[], bool]] = []  # each asks the interpreter if it agrees
        self.gave_none: Callable[[], Any] | None = None  # repeats the last call that did
        self.memory: dict[Any, Any] = {}  # what a test keeps from one edit to the next
        self._age = self._step = stopwatch()
        self._deadline, self._sampling_seconds = math.inf, float(SAMPLING_SECONDS)
        self._library = {
            id(function.__code__): function
            for function in exercise.library
            if hasattr(function, "__code__")
        }
        self._whole = answer
        self._borrowed: Any = None
        self._events = WATCHED_EVENTS if self._library and explain else 0

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def parameters(self) -> list[str]:
        """The names of the arguments that `call` takes."""
        if self.answer is not self._whole:
            with suppress(TypeError, ValueError):
                return list(inspect.signature(self.answer).parameters)
        return [name.partition("=")[0].strip() for name in (self.exercise.takes or "").split(",")]

    def new_seed(self) -> int:
        return int(self.rng.integers(2**62))

    def sampling_time(self) -> float:
        """The seconds that are left for taking samples."""
        return self._sampling_seconds - self._age()

    def sample_for(self, seconds: float) -> None:
        """Allow this long for taking samples, from now."""
        self._sampling_seconds, self._age = seconds, stopwatch()

    def distrust_compiler(self) -> None:
        """Take all further samples in the interpreter, with the time for them starting afresh."""
        self.interpret = True
        self.sample_for(SAMPLING_SECONDS)

    def effort(self, whole: int, screens: tuple[int, int, int]) -> int:
        """How many samples to take: `whole`, or fewer in each of three ever closer screens."""
        return whole

    @contextmanager
    def through(self, function: Any) -> Iterator[None]:
        """Let `function` stand for the answer in this block."""
        answer, self.answer = self.answer, function
        try:
            yield
        finally:
            self.answer = answer

    def _takes(self, args: Sequence[Any]) -> bool:
        """Whether the answer can be called as stated, also where a function stands for it."""
        if self.answer is self._given:
            return _accepts(self.answer, args)
        stated = [name for name in (self.exercise.takes or "").split(",") if name.strip()]
        return _accepts(self.answer, args) and _accepts(self._given, stated)

    def call(self, *args: Any) -> Any:
        """What the answer returns, or the exception that it raises. Use it within `timed`."""
        watching = self._events > 0 and sys.getprofile() is None
        try:
            if watching:
                sys.setprofile(self._watch)
            outcome = self.answer(*args)
        except (Exception, SystemExit) as error:
            outcome = error
        finally:
            if watching:
                sys.setprofile(None)
        # A bare `except:` may have swallowed the alarm.
        if time.monotonic() > self._deadline and self._step() > self.patience:
            raise self.blame(TimeoutError())
        if self._borrowed:
            raise _borrowing(self._borrowed)
        if outcome is None:
            self.gave_none = partial(self.answer, *args)
        if isinstance(outcome, NotImplementedError):
            raise self.blame(outcome)
        if isinstance(outcome, TypeError) and not self._takes(args):
            wanted = f"{self.exercise.id}({self.exercise.takes})"
            raise Wrong(
                "wrong-arguments",
                tr(
                    "It is called as {wanted}, which fails:\n  {outcome}",
                    wanted=wanted,
                    outcome=outcome,
                ),
            )
        return outcome

    def value(self, *args: Any) -> Any:
        """What the answer returns, in good time and with no exception, or the check ends."""
        with self.timed():
            outcome = self.call(*args)
        if isinstance(outcome, BaseException):
            raise self.blame(outcome)
        return outcome

    def timed(self) -> AbstractContextManager[None]:
        """End the check if this block outlasts our patience."""
        self._step, self._deadline = stopwatch(), time.monotonic() + self.patience
        return time_limit(self.patience, self._step, self.blame)

    def blame(self, error: BaseException) -> Wrong:
        """The verdict on an answer that raised `error`, with the learner's own line."""
        if not self.explain:
            return Wrong("exception", "")
        line = learners_line(error)
        if isinstance(error, NotImplementedError):
            evidence = (
                tr("There is still a NotImplementedError at {line}", line=line)
                if line
                else tr("There is still a NotImplementedError.")
            )
            return Wrong("not-attempted", evidence)
        if isinstance(error, TimeoutError):
            line = running_loop(error, self.answer) or line
            hint = tr("Can every loop end? If so, it has too much work to do.")
            evidence = (
                tr("It was stopped after {seconds:g} s at {line}", seconds=self.patience, line=line)
                if line
                else tr("It was stopped after {seconds:g} s.", seconds=self.patience)
            )
            return Wrong("timeout", evidence, hint)
        if isinstance(error, RecursionError):
            evidence = (
                tr("It calls itself until Python gives up at {line}", line=line)
                if line
                else tr("It calls itself until Python gives up.")
            )
            return Wrong("endless-recursion", evidence)
        evidence = (
            tr("It raises an exception at {line}", line=line)
            if line
            else tr("It raises an exception.")
        )
        evidence += f"\n    {summary(error, 300)}"
        unbound = type(error) is NameError and error.name
        if unbound in rtedu.__all__ and unbound not in {f.__name__ for f in self.exercise.library}:
            evidence += "\n" + tr("For the library's, add: from rtedu import {name}", name=unbound)
        wrong = Wrong("exception", evidence, about_none(error))
        wrong.exception = type(error).__name__
        return wrong

    def refuse_library(self) -> None:
        """End the check if the answer names the library's own function, however indirectly."""
        function = getattr(self.answer, "func", self.answer)
        if isinstance(function, FunctionType):
            named = reached(function)
            for borrowed in self.exercise.library:
                if borrowed in named:
                    raise _borrowing(borrowed)

    def _watch(self, frame: FrameType, event: str, argument: Any) -> None:
        """See calls that no name gives away: through a local import, a method or a dict."""
        self._borrowed = self._borrowed or self._library.get(id(frame.f_code))
        self._events -= 1
        if self._events <= 0:
            sys.setprofile(None)


def _borrowing(function: Any) -> Wrong:
    return Wrong(
        "library-function",
        tr(
            "This answer is, or calls, the library's own `{qualname}`.",
            qualname=function.__qualname__,
        ),
        tr(
            "That is the function that you are asked to write, so it earns nothing. If you "
            "have written your own, run its cell again: a later import may have taken over "
            "its name."
        ),
    )


def _accepts(function: Any, args: Sequence[Any]) -> bool:
    try:
        inspect.signature(function).bind(*args)
    except TypeError:
        return False
    except ValueError:  # it has no signature to go by
        pass
    return True


def _no_input(prompt: str = "") -> str:
    raise EOFError(tr("nobody can type an input() during a check"))


@contextmanager
def sealed(seed: int) -> Iterator[None]:
    """Silence prints and warnings, and seed the global generators, for this block alone."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    discard: Any = Discard()
    try:
        with (
            redirect_stdout(discard),
            redirect_stderr(discard),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            mock.patch("builtins.input", _no_input),
        ):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
