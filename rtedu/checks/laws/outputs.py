"""How a function's wrong results stand to the right ones."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from rtedu.checks.exercise import Law
from rtedu.checks.values import Args, attempt, describe, malformed, multiple, numbers, same
from rtedu.engine.language import tr
from rtedu.vector import Vec3

FEWEST = 3  # different wrong results, or anything would fit
FEWEST_CHANGES = 8  # of the right result, before an argument is said to be ignored
MOST_TRIES = 60


class Call(NamedTuple):
    args: Args
    expected: Any
    got: Any
    failed: bool


def of_results(calls: Sequence[Call], tolerance: float) -> Law | None:
    """The first law that all of the wrong results break in the same way."""
    failed = [call for call in calls if call.failed]
    if len(calls) >= FEWEST and all(same(call.got, calls[0].got, 1e-12) for call in calls):
        if not all(same(call.expected, calls[0].expected, tolerance) for call in calls):
            hint = tr(
                "It gives {got} for all of the {calls} inputs.",
                got=describe(calls[0].got),
                calls=len(calls),
            )
            return None if isinstance(calls[0].got, BaseException) else Law("constant", hint)
    if len(failed) < FEWEST or any(isinstance(call.got, BaseException) for call in failed):
        return None
    if all(call.got is None for call in failed):
        hint = tr(
            "Every wrong result is a None, where there should be a value. When is None right?"
        )
        return Law("none-too-often", hint)
    if all(call.expected is None for call in failed):
        hint = tr("It is wrong only where the result should be None, and gives a value there.")
        if all(same(call.got, failed[0].got, 0) for call in failed):
            hint = tr("Where the result should be None, it is {got}.", got=describe(failed[0].got))
        return Law("none-too-seldom", hint)
    if any(numbers(c.expected) is None or malformed(c.got, c.expected) for c in failed):
        return None
    if all(isinstance(call.expected, bool | np.bool_) for call in failed):
        return _of_truths(calls, failed)
    return next(_of_numbers(failed, max(tolerance, 1e-4)), None)


def _of_truths(calls: Sequence[Call], failed: list[Call]) -> Law | None:
    if len(failed) == len(calls):
        return Law("answer-inverted", tr("True and False have changed places, for every input."))
    if len(failed) < FEWEST_CHANGES:
        return None
    if not any(call.expected for call in failed):
        hint = tr("It says True too often, and is never wrong when it says False.")
        return Law("too-often-true", hint)
    if all(call.expected for call in failed):
        hint = tr("It says False too often, and is never wrong when it says True.")
        return Law("too-often-false", hint)
    return None


def _of_numbers(failed: list[Call], tolerance: float) -> Iterator[Law]:
    yours = np.concatenate([np.ravel(numbers(call.got)) for call in failed])  # type: ignore[arg-type]
    right = np.concatenate([np.ravel(numbers(call.expected)) for call in failed])  # type: ignore[arg-type]
    if np.isinf(right).all():
        hint = tr("It is wrong only where the result should be infinite, and gives a number there.")
        yield Law("infinite-too-seldom", hint)
    if np.isinf(yours).all():
        hint = tr("Every wrong result is infinite, where there should be a number.")
        yield Law("infinite-too-often", hint)
    if not np.isfinite([yours, right]).all() or len(np.unique(right.round(6))) < FEWEST:
        return
    off = ~np.isclose(yours, right, tolerance, tolerance)
    if off.sum() >= FEWEST and np.ptp(yours[off]) == 0 and len(np.unique(right[off])) >= FEWEST:
        limit = yours[off][0]
        if limit in (0, 1) and ((right[off] > limit).all() if limit else (right[off] < 0).all()):
            hint = tr(
                "It stops at {limit:g}, where the right result goes beyond that. Is it clamped?",
                limit=limit + 0,
            )
            yield Law("clamped", hint)

    def fits(values: Any, target: Any = yours) -> bool:
        return bool(np.allclose(values, target, tolerance, tolerance * np.median(np.abs(target))))

    factor = yours @ right / (right @ right)
    if fits(-right):
        yield Law("opposite", tr("Each wrong result is the exact opposite of the right one."))
    if factor and fits(factor * right):
        yield Law(
            "wrong-factor",
            tr("Each wrong result is {factor}× the right one.", factor=multiple(factor)),
        )
    if fits(right + (shift := np.mean(yours - right))):
        yield Law(
            "wrong-term",
            tr("Each wrong result is off by the same amount, {shift:+.4g}.", shift=shift),
        )
    if fits(1 - right):
        yield Law("complement", tr("Each wrong result is 1 minus the right one."))
    if (inner := (right > 0) & (yours > 0) & (right != 1)).sum() >= FEWEST:
        power = np.median(np.log(yours[inner]) / np.log(right[inner]))
        if abs(power) > 0.01 and fits(right**power):
            hint = tr(
                "Each wrong result is the right one to the power {power}.", power=multiple(power)
            )
            yield Law("wrong-power", hint)

    if all(isinstance(call.expected, Vec3) for call in failed):
        yours, right = yours.reshape(-1, 3), right.reshape(-1, 3)
        lengths = np.linalg.norm(yours, axis=1, keepdims=True)
        if np.allclose(np.linalg.norm(right, axis=1), 1) and fits(yours / lengths, right):
            yield Law("not-unit", tr("Each points the right way, but its length is not 1."))
        wrong = [axis for axis in range(3) if not fits(yours[:, axis], right[:, axis])]
        if len(wrong) == 1:
            name = "xyz"[wrong[0]]
            if fits(-yours[:, wrong], right[:, wrong]):
                yield Law(
                    "wrong-component",
                    tr("All is right but the sign of the {name} component.", name=name),
                )
            yield Law("wrong-component", tr("Only the {name} component is ever wrong.", name=name))
        if len(wrong) == 2 and fits(yours[:, wrong[::-1]], right[:, wrong]):
            one, other = ("xyz"[axis] for axis in wrong)
            hint = tr("The {one} and {other} components have changed places.", one=one, other=other)
            yield Law("components-swapped", hint)


def of_arguments(
    calls: Sequence[Call],
    answer: Callable[..., Any],
    reference: Callable[..., Any],
    names: dict[int, str],
    tolerance: float,
) -> Law | None:
    """An argument that plays no part, or two that have changed places. `names` are by position."""
    calls = calls[:: len(calls) // MOST_TRIES + 1]
    if len(calls) < FEWEST_CHANGES or any(isinstance(call.got, BaseException) for call in calls):
        return None
    for place, name in names.items():
        changes = 0
        for call, other in zip(calls, [*calls[3:], *calls[:3]], strict=True):
            args = (*call.args[:place], other.args[place], *call.args[place + 1 :])
            if not same(attempt(answer, args), call.got, 1e-12):
                break
            right = attempt(reference, args)
            changes += not (isinstance(right, Exception) or same(right, call.expected, tolerance))
        else:
            if changes >= FEWEST_CHANGES:
                return Law(
                    "argument-ignored",
                    tr("Your result is the same whatever `{name}` is.", name=name),
                )
    for first, second in combinations(names, 2):

        def exchanged(args: Args, a: int = first, b: int = second) -> Args:
            return tuple(args[{a: b, b: a}.get(place, place)] for place in range(len(args)))

        if sum(call.failed for call in calls) >= FEWEST_CHANGES and all(
            same(call.got, attempt(reference, exchanged(call.args)), tolerance) for call in calls
        ):
            hint = tr(
                "It is right for `{first}` and `{second}` in each other's place.",
                first=names[first],
                second=names[second],
            )
            return Law("arguments-swapped", hint)
    return None


def of_rows(
    calls: Sequence[Call],
    answer: Callable[..., Any],
    reference: Callable[..., Any],
    tolerance: float,
) -> Law | None:
    """In a function of arrays, a row of the result that depends on other rows of the input."""
    mixed = False
    for call in calls[:MOST_TRIES]:
        expected = numbers(call.expected) if call.failed else None
        if expected is None or expected.ndim < 2 or malformed(call.got, call.expected):
            continue
        rows = len(expected)
        args = tuple(
            arg[[0] * rows] if isinstance(arg, np.ndarray) and arg.shape[:1] == (rows,) else arg
            for arg in call.args
        )
        yours, right = (attempt(function, args) for function in (answer, reference))
        if malformed(right, call.expected) or not same(right[0], call.expected[0], tolerance):
            return None
        mixed |= not (malformed(yours, right) or same(yours[0], call.got[0], tolerance))
    hint = tr(
        "The first row of your result changes when only other rows of the input change. Which "
        "step takes in the whole array, where it should take each row by itself?"
    )
    return Law("rows-mixed", hint) if mixed else None
