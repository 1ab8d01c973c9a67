"""A check of one use of an answer that is a class, or that needs setting up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rtedu.checks.exercise import Test, Wrong
from rtedu.checks.search.screening import could_pass
from rtedu.checks.trial import Trial


@dataclass(frozen=True, eq=False)
class Through:
    """Runs `test` on the function that `adapt` makes of the answer, such as one of its methods.

    Through(lambda Ball: lambda ray, center, radius: Ball(center, radius).hit(ray), Cases(...))
    """

    adapt: Callable[[Any], Callable[..., Any]]
    test: Test

    @property
    def names(self) -> Sequence[str]:
        return self.test.names

    @property
    def exact(self) -> bool:
        return bool(getattr(self.test, "exact", False))

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        function, verdicts = self._function(trial), self.test.run(trial)
        for _ in self.names:
            with trial.through(function):
                wrong = next(verdicts)
            yield wrong

    def screen(self, trial: Trial) -> bool:
        with trial.through(self._function(trial)):
            return could_pass(self.test, trial)

    def _function(self, trial: Trial) -> Callable[..., Any]:
        answer = trial.answer
        with trial.through(self.adapt):
            return trial.value(answer)
