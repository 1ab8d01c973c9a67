"""`evaluate` and `check`: run an exercise's tests on an answer, and add up the marks."""

import difflib
import sys
from collections.abc import Iterator
from typing import Any

from rtedu.checks.exercise import Exercise, Wrong
from rtedu.checks.registry import EXERCISES
from rtedu.checks.result import CheckFailed, Part, Result
from rtedu.checks.trial import Trial, sealed
from rtedu.checks.values import describe
from rtedu.engine import validation
from rtedu.engine.console import say

NO_CREDIT = {"not-attempted", "library-function"}


def register(exercise: Exercise) -> Exercise:
    """Make an exercise of your own known by its id. A later one with that id replaces it."""
    if not isinstance(exercise, Exercise):
        raise TypeError(f"expected an Exercise, not {describe(exercise)}")
    EXERCISES[exercise.id] = exercise
    return exercise


def evaluate(
    exercise: str | Exercise, answer: Any, *, seed: int | None = None, patience: float = 10
) -> Result:
    """Judge `answer`. A wrong one never raises: the result says what is wrong with it.

    Without a `seed` the draw is always the same. The answer is stopped if one step of the check
    takes longer than `patience` seconds.
    """
    exercise = _find(exercise)
    seed = validation.whole("seed", 0 if seed is None else seed, 0, 2**63 - 1)
    trial = Trial(exercise, answer, seed, validation.positive("patience", patience))
    with sealed(seed):
        verdicts = list(_verdicts(trial))
    if verdicts[-1] and verdicts[-1].diagnosis in NO_CREDIT:
        verdicts = verdicts[-1:]
    return _result(trial, verdicts)


def check(exercise: str | Exercise, answer: Any) -> None:
    """Show the verdict on `answer`, and raise an AssertionError unless it passes."""
    __tracebackhide__ = True
    result = evaluate(exercise, answer)
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        with sealed(0):
            page = result._repr_html_()
        display({"text/plain": result.message, "text/html": page}, raw=True)
    else:
        say(result.message)
    if not result.passed:
        raise CheckFailed(result.message)


def _find(exercise: str | Exercise) -> Exercise:
    if isinstance(exercise, Exercise):
        return exercise
    if not isinstance(exercise, str):
        raise TypeError('give the exercise\'s name first, as in check("reflect", reflect)')
    if exercise not in EXERCISES:
        close = difflib.get_close_matches(exercise, EXERCISES, 1)
        advice = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(EXERCISES)}."
        raise ValueError(f"There is no exercise {exercise!r}. {advice}")
    return EXERCISES[exercise]


def _verdicts(trial: Trial) -> Iterator[Wrong | None]:
    """A verdict for each part, up to the first that ends the check."""
    exercise, answer = trial.exercise, trial.answer
    try:
        if answer is ... or answer is None:
            raise Wrong("not-attempted", f"Give `{exercise.id}` your answer, and run this again.")
        if not exercise.is_prediction and not callable(answer):
            raise Wrong(
                "wrong-type",
                f"The answer must be a function, but it is {describe(answer)}.",
                f'Give the function, with no brackets: check("{exercise.id}", {exercise.id})',
            )
        trial.refuse_library()
        verdicts = (wrong for test in exercise.tests for wrong in test.run(trial))
        for name, wrong in zip(exercise.part_names, verdicts, strict=True):
            yield wrong
            if wrong and name in exercise.required:
                return
    except Wrong as wrong:
        yield wrong


def _result(trial: Trial, verdicts: list[Wrong | None]) -> Result:
    exercise = trial.exercise
    names = exercise.part_names
    earning = len(names) - len(exercise.required)
    outcomes = [(wrong is None, wrong.diagnosis if wrong else None) for wrong in verdicts]
    outcomes += [(None, None)] * (len(names) - len(verdicts))  # type: ignore[list-item]
    parts = tuple(
        Part(name, passed, 0 if name in exercise.required else 1 / earning, diagnosis)
        for name, (passed, diagnosis) in zip(names, outcomes, strict=True)
    )
    entitled = all(part.passed for part in parts if not part.share)
    score = entitled * sum(bool(part.passed and part.share) for part in parts) / earning

    notes = tuple(sorted(trial.notes))
    wrongs = [wrong for wrong in verdicts if wrong]
    if not wrongs:
        return Result(exercise.id, parts, score, notes=notes, figure=trial.figure)
    # One failure is shown in full, and a known cause is worth more than a bare mismatch.
    wrongs.sort(key=lambda wrong: wrong.diagnosis == "mismatch")
    first = wrongs[0]
    explained = [first, *(wrong for wrong in wrongs if wrong.hint)]
    diagnoses = dict.fromkeys(name for wrong in explained for name in wrong.diagnosis.split("+"))
    hints = list(dict.fromkeys(line for wrong in explained for line in wrong.hint.splitlines()))
    if hints and first.diagnosis not in NO_CREDIT:
        hints[-1] += f" See lesson {exercise.lesson}."
    return Result(
        exercise.id,
        parts,
        score,
        tuple(diagnoses),
        tuple(hints),
        first.evidence,
        notes,
        first.figure,
    )
