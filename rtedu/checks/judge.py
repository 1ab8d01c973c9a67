"""`evaluate` and `check`: the verdict on an answer, and then the lines to look at."""

import difflib
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial
from typing import Any

from rtedu.cells.guard import require_run
from rtedu.checks.exercise import Exercise
from rtedu.checks.explaining.blame import Blame
from rtedu.checks.explaining.wording import READ
from rtedu.checks.lint.findings import findings, linted
from rtedu.checks.marking import NO_CREDIT, verdict
from rtedu.checks.registry import EXERCISES, register
from rtedu.checks.result import CheckFailed, Result
from rtedu.checks.search.lines import Search
from rtedu.checks.search.source import Place, listing
from rtedu.checks.trial import sealed
from rtedu.courses.record import note_check
from rtedu.engine import validation
from rtedu.engine.console import say
from rtedu.engine.language import tr

__all__ = ["check", "evaluate", "find_lines", "register"]

PATIENCE = 10


def evaluate(
    exercise: str | Exercise,
    answer: Any,
    *,
    seed: int | None = None,
    patience: float = PATIENCE,
    search: bool = True,
    right_helpers: Collection[str] = (),
) -> Result:
    """Judge `answer`. A wrong one never raises: the result says what is wrong with it.

    Without a `seed` the draw is always the same. The answer is stopped if one step of the check
    takes longer than `patience` seconds. Without `search`, no line is looked for. If it calls
    a wrong answer to one of the exercises in `right_helpers`, a right one is put in its place.
    """
    exercise, seed = _find(exercise), _seed(seed)
    blame = Blame(EXERCISES, seed, validation.positive("patience", patience))
    result = blame.judge(exercise, answer, right_helpers)
    result = linted(result, answer, partial(blame.sound, exercise, answer))
    return find_lines(exercise, answer, result, seed=seed) if search else result


def find_lines(
    exercise: str | Exercise,
    answer: Any,
    result: Result,
    *,
    seed: int | None = None,
    early: Callable[[Result], Any] = bool,
) -> Result:
    """`result`, with the lines at which a small edit makes `answer` pass, if there are any.

    The search goes on after its first find. Meanwhile `early` is given the result so far.
    """
    exercise, seed = _find(exercise), _seed(seed)
    if result.passed or result.diagnosis in NO_CREDIT or exercise.is_prediction:
        return result
    blame, failed = Blame(EXERCISES, seed, PATIENCE), result
    if READ.intersection(result.diagnoses):  # these come with their lines, except in grading
        if result.lines:
            return result
        raises = "exception" in result.diagnoses
        error = verdict(exercise, answer, seed, PATIENCE).evidence if raises else ""
        read = findings(answer, error, partial(blame.sound, exercise, answer))
        return _marked(result, [place for *_, place in read])
    if result.diagnoses == ("wrong-helper",):
        if len(result.blamed) > 1:  # no one edit fixes two helpers
            return result
        # The helper's own check is the quicker and the stricter one.
        [name] = result.blamed
        exercise, answer = EXERCISES[name], blame.helpers(exercise, answer)[name]
        failed = verdict(exercise, answer, seed, PATIENCE)
    elif result.diagnosis == "wrong-helper":
        return result
    elif result.blamed:
        answer = blame.repaired(answer, result.blamed)
    if failed.diagnosis in NO_CREDIT:
        return result
    with sealed(seed):
        sound = partial(blame.sound, exercise, answer)
        search = Search(exercise, answer, failed, seed, sound, lambda p: early(_marked(result, p)))
        return _marked(result, *search.places())


def _marked(result: Result, places: list[Place], jointly: bool = False) -> Result:
    lines = tuple(place.line for place in places)
    return replace(result, lines=lines, listing=listing(places), jointly=jointly)


def check(exercise: str | Exercise, answer: Any) -> None:
    """Show the verdict on `answer`, and raise an AssertionError unless it passes."""
    __tracebackhide__ = True
    code = require_run(_find(exercise).id, EXERCISES)
    result = evaluate(exercise, answer, search=False)
    note_check(result.exercise, result.passed, result.attempted, code)
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        # The verdict does not wait for the search, which adds each line to it in place.
        result = replace(result, figure=result.figure and cache(result.figure))
        shown = display(_bundle(result), raw=True, display_id=not result.passed or None)

        def update(marked: Result) -> None:
            nonlocal result
            if marked.listing != result.listing and shown:
                shown.update(_bundle(marked), raw=True)
            result = marked

        update(find_lines(exercise, answer, result, early=update))
    else:
        say(result.message)
        if not result.lines and (result := find_lines(exercise, answer, result)).lines:
            say(result.marked_source)
    if not result.passed:
        raise CheckFailed(result.message)


def _bundle(result: Result) -> dict[str, str]:
    with sealed(0):
        return {"text/plain": result.message, "text/html": result._repr_html_()}


def _seed(seed: int | None) -> int:
    return validation.whole("seed", 0 if seed is None else seed, 0, 2**63 - 1)


def _find(exercise: str | Exercise) -> Exercise:
    if isinstance(exercise, Exercise):
        return exercise
    if not isinstance(exercise, str):
        raise TypeError(tr('give the exercise\'s name first, as in check("reflect", reflect)'))
    if exercise not in EXERCISES:
        close = difflib.get_close_matches(exercise, EXERCISES, 1)
        advice = tr(
            "If your lecturer set it, keep this notebook inside the folder that has "
            "course.toml. There are: {exercises}.",
            exercises=", ".join(EXERCISES),
        )
        advice = tr("Did you mean {close!r}?", close=close[0]) if close else advice
        raise ValueError(
            tr("There is no exercise {exercise!r}. {advice}", exercise=exercise, advice=advice)
        )
    return EXERCISES[exercise]
