"""A check for a function with nothing random in it, on chosen inputs and on drawn ones."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.trial import Trial
from rtedu.checks.values import malformed, same, table

Args = tuple[Any, ...]
Inputs = Sequence[Args] | Callable[[np.random.Generator], Sequence[Args]]

MISFITS = 0.03  # where rounding and offsets matter, the share of failures that a model may miss
MOST_OVERFLOWS = 5  # each overflow of the stack is slow, and a few tell as much as many


def fresh(args: Args) -> Args:
    """Copies of the arguments that a function could change."""
    return tuple(copy.copy(a) if isinstance(a, np.ndarray | list) else a for a in args)


def attempt(function: Callable[..., Any], args: Args) -> Any:
    """What a model returns, or the exception that it raises."""
    try:
        return function(*fresh(args))
    except Exception as error:
        return error


@dataclass(eq=False)
class Case:
    """One input, and what the right function makes of it."""

    test: "Cases"
    args: Args

    @cached_property
    def expected(self) -> Any:
        return self.test.reference(*fresh(self.args))

    @cached_property
    def disputed(self) -> bool:
        """Whether right answers differ here, as they may at the very edge of a shadow."""
        others = (attempt(other, self.args) for other in self.test.also_right)
        return not all(same(other, self.expected, self.test.tolerance / 2) for other in others)


Seen = list[tuple[Case, Any]]  # each case, with the answer's outcome


@dataclass(frozen=True, eq=False)
class Cases:
    """A function that must agree with `reference`. Each mistake's model is such a function too.

    A part is a list of argument tuples, or a function that draws one from a NumPy generator.
    """

    reference: Callable[..., Any]
    parts: Mapping[str, Any]
    mistakes: Sequence[Mistake] = ()
    tolerance: float = 1e-5
    also_right: Sequence[Callable[..., Any]] = ()  # inputs on which these differ do not count
    probes: Sequence[Args] = ()  # inputs that only serve to tell mistakes apart
    keeps_input: bool = False  # whether the answer must leave its arguments as they were
    strays = 0.0  # the share of cases that may be wrong

    @property
    def names(self) -> list[str]:
        return list(self.parts)

    def cases(self, name: str, rng: np.random.Generator) -> list[Case]:
        inputs = self.parts[name]
        return [Case(self, args) for args in (inputs(rng) if callable(inputs) else inputs)]

    def read(self, outcome: Any) -> Any:
        return outcome

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        parts, ended = [], None
        try:
            for name in self.parts:
                parts.append(self._observe(trial, self.cases(name, trial.rng)))
        except Wrong as wrong:
            ended = wrong
        failures = [self._failures(seen) for seen in parts]
        mistake = None
        if any(failures) and not ended:
            mistake = self.diagnose(trial, sum(failures, []), sum(parts, []))
        for seen, failed in zip(parts, failures, strict=True):
            yield self.report(trial, seen, failed).because(mistake) if failed else None
        if ended:
            raise ended

    def _observe(self, trial: Trial, cases: list[Case]) -> Seen:
        seen: Seen = []
        step, overflows = math.ceil(len(cases) / 2), 0
        for first in range(0, len(cases), step):
            with trial.timed():
                for case in cases[first : first + step]:
                    args = fresh(case.args)
                    seen.append((case, outcome := self.read(trial.call(*args))))
                    if self.keeps_input:
                        _refuse_changes(case.args, args)
                    overflows += isinstance(outcome, RecursionError)
                    if overflows == MOST_OVERFLOWS:
                        return seen
        return seen

    def _failures(self, seen: Seen) -> Seen:
        differing = [(c, got) for c, got in seen if not same(got, c.expected, self.tolerance)]
        broken = [(c, got) for c, got in differing if _broken(got, c.expected)]
        failed = [(c, got) for c, got in differing if not (_broken(got, c.expected) or c.disputed)]
        return broken + failed if broken or len(failed) > self.strays * len(seen) else []

    def diagnose(self, trial: Trial, failed: Seen, seen: Seen) -> Mistake | None:
        """The mistake whose model best does what the answer did, right and wrong alike."""
        probed = []
        for args in self.probes:
            with suppress(Wrong):  # a probe that the answer cannot take tells nothing
                probed.append((Case(self, args), self.read(trial.value(*fresh(args)))))
        # Failures first, and shuffled, so that a model that does not fit is soon dropped.
        ordered = [failed[i] for i in trial.rng.permutation(len(failed))]
        ordered = list((dict(ordered) | dict(seen)).items())
        allowed = int(MISFITS * len(failed)) if self.strays or self.also_right else 0

        def misses(model: Callable[..., Any]) -> float:
            if not all(same(got, attempt(model, c.args), self.tolerance) for c, got in probed):
                return math.inf
            count = 0
            for case, got in ordered:
                if not same(got, attempt(model, case.args), self.tolerance):
                    count += not case.disputed
                    if count > allowed or _broken(got, case.expected):
                        return math.inf
            return count

        best = None
        for mistake in self.mistakes:
            if allowed >= 0 and (count := misses(mistake.model)) <= allowed:
                best, allowed = mistake, int(count) - 1  # a later one must fit better
        return best

    def report(self, trial: Trial, seen: Seen, failed: Seen) -> Wrong:
        """What was seen, with no guess at the cause."""
        case, got = failed[0]
        optional = any(c.expected is None for c, _ in seen)
        wrong = Wrong("mismatch", _tally(seen, failed))
        if isinstance(got, BaseException):
            wrong = trial.blame(got)
        elif got is not None or not optional or all(outcome is None for _, outcome in seen):
            wrong = malformed(got, case.expected) or wrong
        if wrong.diagnosis != "mismatch":
            wrong.evidence += "\nThat is for this input:"
        wrong.evidence += table(named(trial, case.args) | {"expected": case.expected, "yours": got})
        return wrong


def _tally(seen: Seen, failed: Seen) -> str:
    count = f"{len(failed)} of the {len(seen)} inputs in one part, such as"
    return f"{scaling(failed)}It is wrong for {count if len(seen) > 1 else 'this input'}:"


def scaling(failed: Seen) -> str:
    """A sentence to say so, if every wrong result is the same multiple of the right one."""
    if any(case.expected is None or _broken(got, case.expected) for case, got in failed):
        return ""
    pairs = ((got, case.expected) for case, got in failed)
    yours, right = (
        np.concatenate([np.ravel(v) for v in side]) * 1.0 for side in zip(*pairs, strict=True)
    )
    factor = yours @ right / (right @ right)
    if len(failed) < 2 or not 0 < abs(factor) < math.inf or abs(factor - 1) < 0.01:
        return ""
    even = np.allclose(yours / factor, right, rtol=0, atol=0.005 * np.abs(right).max())
    return f"Each wrong result is {factor:.3g}× the right one. " if even else ""


def _broken(outcome: Any, expected: Any) -> bool:
    return isinstance(outcome, BaseException) or malformed(outcome, expected) is not None


def named(trial: Trial, args: Args) -> dict[str, Any]:
    """The arguments of a call, by the names that the exercise gives them."""
    names = [name.partition("=")[0].strip() for name in (trial.exercise.takes or "").split(",")]
    return {name: value for name, value in zip(names, args, strict=False) if name != "rng"}


def _refuse_changes(before: Args, after: Args) -> None:
    for old, new in zip(before, after, strict=True):
        if isinstance(old, np.ndarray) and not np.array_equal(old, new):
            raise Wrong(
                "input-changed",
                f"It changes the array that it is given:{table({'before': old, 'after': new})}",
                "The caller still needs its own values. Assigning into an array, `**=` and "
                "`out=` all write over them; make a new array instead.",
            )
