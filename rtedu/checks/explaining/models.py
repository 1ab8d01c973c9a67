"""Find the known mistake whose model does just what an answer does."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from rtedu.checks.exercise import Mistake
from rtedu.checks.values import Args, attempt, is_broken, same
from rtedu.engine.language import later
from rtedu.vector import Vec3

AS_IF = later("One mistake or two may be at work. The results are those of both of these at once:")


class Known(Protocol):
    """An input, and what is right for it."""

    args: Args

    @property
    def expected(self) -> Any: ...

    @property
    def disputed(self) -> bool: ...


def best_fit(
    mistakes: Sequence[Mistake],
    seen: Sequence[tuple[Known, Any]],
    probed: Sequence[tuple[Args, Any]],
    tolerance: float,
    allowed: int,
    confirms: Callable[[Any], bool],
) -> Mistake | None:
    """The first of those that miss the fewest outcomes, and at most `allowed`.

    A model must also give every probe's outcome, and `confirms` must hold for it.
    """

    def misses(model: Callable[..., Any]) -> float:
        if not all(same(got, attempt(model, args), tolerance) for args, got in probed):
            return math.inf
        count = 0
        for case, got in seen:
            its = attempt(model, case.args)
            # Light that is merely dim has another cause than light that is lost.
            lost = type(its) is Vec3 and not any(its) and not same(got, case.expected, tolerance)
            if not same(got, its, 1e-9 if lost else tolerance):
                count += not case.disputed
                if count > allowed or is_broken(got, case.expected):
                    return math.inf
        return count

    best = None
    for mistake in mistakes:
        if allowed >= 0 and (count := misses(mistake.model)) <= allowed and confirms(mistake.model):
            best, allowed = mistake, int(count) - 1  # a later one must fit better
    return best and _as_seen(best, mistakes, seen, tolerance)


def _as_seen(
    fit: Mistake, mistakes: Sequence[Mistake], seen: Sequence[tuple[Known, Any]], tolerance: float
) -> Mistake:
    """Two slips that never show apart may be one of another kind, with the same effect."""
    names = fit.name.split("+")
    wrong = [(c, got) for c, got in seen if names[1:] and not same(got, c.expected, tolerance)]
    models = [mistake.model for mistake in mistakes if mistake.name in names]
    apart = (same(got, attempt(m, c.args), tolerance) for c, got in wrong[:50] for m in models)
    return fit if not wrong or any(apart) else fit._replace(hint=f"{AS_IF}\n{fit.hint}")
