"""A quick look at an edit of the answer: in the interpreter, with a budget of steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rtedu.checks.exercise import Exercise, Test
from rtedu.checks.search.guards import OutOfSteps, Steps
from rtedu.checks.trial import Trial

LEVELS = range(3)


class Screening(Trial):
    """A trial at one of three levels of effort. `memory` is shared by all of a search's."""

    screening = True

    def __init__(
        self, exercise: Exercise, answer: Any, seed: int, steps: Steps, memory: dict[Any, Any]
    ) -> None:
        super().__init__(exercise, answer, seed, patience=1, explain=False)
        self.steps, self.memory = steps, memory
        self.alpha = 0.005  # to drop a right edit now and then costs only a hint
        self.level = 0
        self.economised = False  # whether a test took less than its whole effort
        self.settled: set[int] = set()  # the ids of the tests that it has passed in full
        self._lent: dict[int, tuple[Any, Any]] = {}
        self.outcomes: list[Any] = []

    def effort(self, whole: int, screens: tuple[int, int, int]) -> int:
        self.economised |= screens[self.level] < whole
        return min(whole, screens[self.level])

    def call(self, *args: Any) -> Any:
        self.steps.restart()
        for arg in args:
            if type(arg) in (list, dict, np.ndarray) and id(arg) not in self._lent:
                self._lent[id(arg)] = arg, arg.copy()
        outcome = super().call(*args)
        if self.steps.taken > self.steps.limit:  # a bare `except:` has swallowed it
            raise OutOfSteps
        self.outcomes.append(outcome)
        return outcome

    def restore(self) -> None:
        """Undo what the edit did to the inputs, which may be the check's own for good."""
        for arg, before in self._lent.values():
            if type(arg) is dict:
                arg.clear()
                arg.update(before)
            elif type(arg) is list:
                arg[:] = before
            elif arg.flags.writeable and arg.shape == before.shape:
                arg[...] = before
        self._lent.clear()

    @contextmanager
    def timed(self) -> Iterator[None]:
        self.steps.restart()
        yield


def could_pass(test: Test, trial: Trial) -> bool:
    """What the test's own screen says, or else the test itself, up to its first failure."""
    screen = getattr(test, "screen", None)
    return bool(screen(trial)) if screen else not any(test.run(trial))
