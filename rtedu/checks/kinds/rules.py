"""A check for a function that has many right results."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from rtedu.checks.exercise import Wrong
from rtedu.checks.explaining.evidence import named, readable
from rtedu.checks.kinds.cases import Inputs
from rtedu.checks.trial import Trial
from rtedu.checks.values import fresh, table
from rtedu.engine.language import tr


@dataclass(frozen=True)
class Rules:
    """A rule takes the result, then the arguments, and returns what is wrong, or None."""

    inputs: Inputs
    rules: Mapping[str, Callable[..., Wrong | None]]
    reference_fields = ()
    input_fields = ("inputs",)

    @property
    def names(self) -> list[str]:
        return list(self.rules)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        inputs = self.inputs(trial.rng) if callable(self.inputs) else self.inputs
        with trial.timed():
            seen = [(args, trial.call(*fresh(args))) for args in inputs]

        def first_breach(rule: Callable[..., Wrong | None]) -> Wrong | None:
            for args, got in seen:
                wrong = trial.blame(got) if isinstance(got, BaseException) else rule(got, *args)
                if wrong:
                    rows = named(trial, args) | {tr("yours"): got}
                    wrong.evidence += table(readable(rows)) if args else ""
                    wrong.repeat = partial(trial.answer, *fresh(args))
                    return wrong
            return None

        yield from map(first_breach, self.rules.values())

    def screen(self, trial: Trial) -> bool:
        """One input at a time, starting with the one that failed the last edit."""
        if id(self) not in trial.memory:
            inputs = self.inputs(trial.rng) if callable(self.inputs) else self.inputs
            trial.memory[id(self)] = list(inputs)
        queue = trial.memory[id(self)]
        for place, args in enumerate(queue):
            got = trial.call(*fresh(args))
            if isinstance(got, BaseException) or any(r(got, *args) for r in self.rules.values()):
                queue.insert(0, queue.pop(place))
                return False
        return True
