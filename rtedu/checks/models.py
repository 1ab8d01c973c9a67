"""Find the known mistake whose model does just what an answer does."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from rtedu.checks.exercise import Mistake
from rtedu.checks.values import Args, attempt, is_broken, same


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
            if not same(got, attempt(model, case.args), tolerance):
                count += not case.disputed
                if count > allowed or is_broken(got, case.expected):
                    return math.inf
        return count

    best = None
    for mistake in mistakes:
        if allowed >= 0 and (count := misses(mistake.model)) <= allowed and confirms(mistake.model):
            best, allowed = mistake, int(count) - 1  # a later one must fit better
    return best
