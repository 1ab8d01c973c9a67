"""The search: try edits, likeliest first, and keep the lines of those that pass the whole check."""

import gc
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import numpy as np

from rtedu.checks import quasi
from rtedu.checks import trial as trials
from rtedu.checks.exercise import Exercise, Test
from rtedu.checks.result import Result
from rtedu.checks.search.edits import Edit
from rtedu.checks.search.guards import OutOfSteps, Steps
from rtedu.checks.search.program import Piece, Program
from rtedu.checks.search.screening import LEVELS, Screening, could_pass
from rtedu.checks.search.shelter import MemoryLimit, sheltered
from rtedu.checks.search.source import Place
from rtedu.checks.trial import Trial

MOST_LINES = 3
SECONDS, RANDOM_SECONDS = 2.8, 9.5  # of processor time
STARVED = 4  # the search ends anyway when the clock shows this many times as much
FEWEST_STEPS, MOST_STEPS = 500, 500_000  # in one call of an edited answer
MARGIN = 1.3  # once an edit has passed, others may cost this much more
PUT_OFF = 1.5  # the added cost of an edit that needs many steps, or that seems to change nothing
UNRUN = 2.0  # of one in code that was not seen to run
HELPER = 1.0  # and of one in a helper that is not blamed, though it has a check of its own


class Outcome(Enum):
    FAILS = auto()
    UNSURE = auto()
    PASSES = auto()


class Search:
    """`failed` is the verdict on `answer`, and `trusted` names its helpers that are not blamed."""

    def __init__(
        self, exercise: Exercise, answer: Any, failed: Result, seed: int, trusted: Collection[str]
    ) -> None:
        self.exercise, self.answer, self.seed, self.trusted = exercise, answer, seed, trusted
        wrong = {part.name for part in failed.parts if part.passed is False}
        self.failing = [test for test in exercise.tests if wrong & set(test.names)]
        self.tests = self.failing + [t for t in exercise.tests if not wrong & set(t.names)]
        self.steps = Steps(MOST_STEPS)
        self.memory: dict[Any, Any] = {"failed parts": wrong}
        self.usual_steps = FEWEST_STEPS
        self.unchanged = ""  # how the answer behaves on the first screens, if it gets through them
        exact = all(getattr(test, "exact", False) for test in self.failing)
        self.seconds = SECONDS if exact or "rng" not in (exercise.takes or "") else RANDOM_SECONDS
        self.began = time.process_time(), time.monotonic()
        self.memory_limit = MemoryLimit()
        self.found: list[Place] = []

    def places(self) -> list[Place]:
        """Up to three lines, the likeliest first."""
        gc.freeze()  # or the many small trees set off collections of all that a kernel holds
        try:
            # A hint is never worth an exception, and the learner's objects may do anything.
            with suppress(Exception), sheltered(), trials.time_limit(self.seconds, self._used):
                program = Program(self.answer, self.steps)
                if program.functions:
                    self._search(program, self._ranked(program))
        finally:
            self.memory_limit.lift()  # in case time ran out just as it was to be lifted
            gc.unfreeze()
        return self.found

    def _used(self) -> float:
        used = time.process_time() - self.began[0], time.monotonic() - self.began[1]
        return max(min(used), used[1] / STARVED)

    def _left(self) -> float:
        return self.seconds - self._used()

    def _ranked(self, program: Program) -> list[tuple[Piece, Edit]]:
        """Watch the answer fail, and list the edits that could change that."""
        shows = self._watch(program)
        ranked = []
        for piece, edit in program.edits(self.exercise.right_answer):
            if edit.ran or not shows:
                extra = HELPER * (piece.function.__name__ in self.trusted) + UNRUN * (not edit.ran)
                ranked.append((piece, edit._replace(cost=edit.cost + extra) if extra else edit))
        return sorted(ranked, key=lambda pair: pair[1].cost)

    def _watch(self, program: Program, limit: int = MOST_STEPS // 25) -> bool:
        """Whether the screens show the failure. They remember the inputs that do."""
        self.steps.limit = limit
        trial, level = self._trial(program.guarded()), 0
        with suppress(Exception, OutOfSteps):
            for level in LEVELS:
                if not self._screened(trial, level, self.failing):
                    break
                self.unchanged = _behaviour(trial) if level == 1 else self.unchanged
            else:
                level = len(LEVELS)
        if self.steps.taken <= limit:
            self.steps.restart()
        elif limit < MOST_STEPS and self._used() < self.seconds / 25:  # many quick steps, perhaps
            return self._watch(program, MOST_STEPS)
        self.usual_steps = FEWEST_STEPS + min(3 * self.steps.most, MOST_STEPS)
        self.steps.limit = self.usual_steps
        with suppress(Exception, OutOfSteps):
            trial = self._trial(program.watched())
            all(self._screened(trial, each, self.failing) for each in LEVELS[: max(level, 1) + 1])
        return level < len(LEVELS)

    def _search(self, program: Program, ranked: list[tuple[Piece, Edit]]) -> None:
        self.memory_limit.measure()
        highest, put_off = np.inf, list[tuple[Piece, Edit]]()

        def in_turn() -> Iterator[tuple[Piece, Edit, bool]]:
            for piece, edit in ranked:
                while put_off and put_off[0][1].cost + PUT_OFF < edit.cost:
                    yield *put_off.pop(0), True
                if edit.cost > highest:
                    break
                yield piece, edit, False
            yield from ((piece, edit, True) for piece, edit in put_off)

        for piece, edit, again in in_turn():
            if self._left() <= 0 or len(self.found) == MOST_LINES:
                return
            place = piece.place(edit.line)
            if place in self.found or edit.cost + PUT_OFF * again > highest:
                continue
            outcome = self._try(program, piece, edit, again)
            if outcome is Outcome.PASSES:
                self.found.append(place)
                highest = min(highest, edit.cost + PUT_OFF * again + MARGIN)
            elif outcome is Outcome.UNSURE and not again:
                put_off.append((piece, edit))

    def _try(self, program: Program, piece: Piece, edit: Edit, again: bool) -> Outcome:
        try:
            with edit.applied():
                trial, unsettled = self._trial(program.guarded(piece)), self.tests
                for level in LEVELS:
                    generous = max(min(20 * self.usual_steps, MOST_STEPS), self.usual_steps)
                    self.steps.limit = generous if again or level else self.usual_steps
                    with self.memory_limit.applied():
                        if not self._screened(trial, level, unsettled if level else self.failing):
                            return Outcome.FAILS
                    if level == 1 and not again and self.unchanged:
                        if _behaviour(trial) == self.unchanged:
                            return Outcome.UNSURE
                    unsettled = [test for test in unsettled if id(test) not in trial.settled]
                return self._whole_check(program.plain(piece), unsettled)
        except OutOfSteps:
            return Outcome.UNSURE
        except (Exception, SystemExit):
            return Outcome.FAILS

    def _trial(self, answer: Any) -> Screening:
        if self.seconds == RANDOM_SECONDS:
            quasi.seed_globals(0)
        self.steps.taken = 0
        return Screening(self.exercise, answer, self.seed, self.steps, self.memory)

    def _screened(self, trial: Screening, level: int, tests: list[Test]) -> bool:
        for test in tests:
            if id(test) not in trial.settled:
                trial.level, trial.economised = level, False
                try:
                    if not could_pass(test, trial):
                        return False
                finally:
                    trial.restore()
                if not trial.economised:
                    trial.settled.add(id(test))
        return True

    def _whole_check(self, answer: Any, tests: list[Test]) -> Outcome:
        trial = Trial(self.exercise, answer, self.seed, max(self._left(), 0.5), explain=False)
        trial.refuse_library()
        trial.sample_for(self._left() / 2)  # an interpreted edit makes do with fewer samples
        passes = not any(wrong for test in tests for wrong in test.run(trial))
        self.memory_limit.measure()  # the compiler may have taken some
        return Outcome.PASSES if passes else Outcome.FAILS


def _behaviour(trial: Screening) -> str:
    return repr(trial.outcomes)
