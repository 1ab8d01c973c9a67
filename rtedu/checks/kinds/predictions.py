"""A check for a value that the learner works out by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.trial import Trial
from rtedu.checks.values import describe, malformed
from rtedu.engine.language import later, tr
from rtedu.vector import Vec3


@dataclass(frozen=True)
class Prediction:
    """A value to work out by hand. Each mistake's model is the value that it leads to."""

    value: Any
    nudge: str  # said when no mistake fits, since to show the value would end the exercise
    mistakes: Sequence[Mistake] = ()
    tolerance: float = 0.01  # a share of the value
    names = (later("the prediction"),)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        answer = trial.answer
        if isinstance(answer, Vec3) and np.ndim(self.value) == 0 and len(set(answer)) == 1:
            answer = answer.x  # a grey says the same as one number
        if wrong := malformed(answer, self.value):
            raise wrong

        def near(value: Any) -> bool:
            error = np.abs(np.asarray(answer, dtype=float) - np.asarray(value)).max()
            return bool(error <= self.tolerance * np.abs(value).max())

        wrong = Wrong(
            "mismatch", tr("It is not {answer}.", answer=describe(trial.answer)), self.nudge
        )
        known = next((mistake for mistake in self.mistakes if near(mistake.model)), None)
        yield None if near(self.value) else wrong.because(known)
