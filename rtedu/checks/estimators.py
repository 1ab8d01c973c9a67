"""A check for Monte Carlo estimators: run many times, at two sizes, against quadrature."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rtedu.checks import figures
from rtedu.checks.cases import Args, named
from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.sampling import UNSEEDED
from rtedu.checks.trial import Trial
from rtedu.checks.values import describe, malformed, table

FLOOR = 0.001  # a bias below this share of the integral is forgiven
VAGUEST = 0.25  # a mean that is less sure than this share of the integral confirms nothing
FEWEST_RUNS = 12
SLACK = 2  # on the ratio of variances, since estimates from few samples are not quite Gaussian


@dataclass(frozen=True)
class Runs:
    """Repeated estimates of one integral, from few samples and from many."""

    args: Args
    truth: float
    sizes: tuple[int, int]
    few: np.ndarray
    many: np.ndarray
    alpha: float  # the false-alarm rate of one test on them

    @property
    def margin(self) -> float:
        """How far noise may take the mean of the larger estimates, by Student's t."""
        from scipy import stats

        return stats.t.isf(self.alpha / 2, len(self.many) - 1) * stats.sem(self.many)

    def centred_on(self, value: float) -> bool:
        return abs(self.many.mean() - value) <= self.margin + FLOOR * abs(value)

    @property
    def varies(self) -> bool:
        return np.ptp(self.many) > 1e-12 * abs(self.truth)

    @property
    def converges(self) -> bool:
        """Whether an F test accepts that the variance falls at least as fast as 1 / n."""
        from scipy import stats

        most = SLACK * stats.f.isf(self.alpha, len(self.many) - 1, len(self.few) - 1)
        return self.many.var() * self.sizes[1] <= most * self.few.var() * self.sizes[0]

    def wrong(self, trial: Trial, diagnosis: str, evidence: str, hint: str = "") -> Wrong:
        figure = partial(figures.estimates, self.sizes, (self.few, self.many), self.truth)
        return Wrong(diagnosis, evidence + table(named(trial, self.args)), hint, figure)


@dataclass(frozen=True)
class Estimator:
    """A function of (*args, n, rng) that must estimate `integral(*args)` for each of `problems`.

    Each mistake's model takes the same args, and gives the value that such estimates centre on.
    """

    integral: Callable[..., float]
    mistakes: Sequence[Mistake] = ()
    problems: Sequence[Args] = ((),)
    sizes: tuple[int, int] = (64, 4096)
    runs: int = 64
    names = ("a random estimate", "centred on the integral", "error shrinks as 1/√n")

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        measured = self._measure(trial)
        first = measured[0]
        trial.figure = first.wrong(trial, "", "").figure
        # Some integrands are constant, so one problem whose estimates vary is enough.
        varying = [runs for runs in measured if runs.varies]
        off = next((runs for runs in measured if not runs.centred_on(runs.truth)), None)
        if not varying:
            raise self._unvarying(trial, measured, off)
        yield None

        vague = next((runs for runs in measured if runs.margin > VAGUEST * abs(runs.truth)), None)
        stuck = next((runs for runs in varying if not runs.converges), None)
        slow = None
        if stuck:
            slow = stuck.wrong(trial, "mismatch", _spreads(stuck))
            # A wrong mean may change with n, and drag the spread along.
            if not off and 0.4 * stuck.few.std() < stuck.many.std() < 2.5 * stuck.few.std():
                hint = "The error must fall as n grows. Does `n` decide how many points there are?"
                slow = stuck.wrong(trial, "n-ignored", slow.evidence, hint)
        if off:
            yield self._biased(trial, measured, off)
        elif vague:
            evidence = f"The estimates are too scattered to confirm. {_spreads(vague)}"
            yield slow or vague.wrong(trial, "too-noisy", evidence)
        else:
            yield None
        yield slow

    def _measure(self, trial: Trial) -> list[Runs]:
        def estimate(args: Args, n: int, seed: int) -> float:
            value = trial.call(*args, n, np.random.default_rng(seed))
            if isinstance(value, BaseException):
                raise trial.blame(value)
            if wrong := malformed(value, 0.0):
                raise wrong
            if math.isinf(value):
                raise Wrong("nan", f"One estimate is {value}.", "Does it divide by zero?")
            return float(value)

        rounds: list[list[list[float]]] = []
        while len(rounds) < self.runs and (len(rounds) < FEWEST_RUNS or trial.sampling_time() > 0):
            with trial.timed():
                rounds.append(
                    [
                        [estimate(args, n, trial.new_seed()) for n in self.sizes]
                        for args in self.problems
                    ]
                )
        with trial.timed():
            again = [estimate(self.problems[0], self.sizes[1], 0) for _ in range(2)]
        if again[0] != again[1]:
            trial.notes.add(UNSEEDED)
        alpha = trial.alpha / (2 * len(self.problems))
        return [
            Runs(args, self.integral(*args), self.sizes, few, many, alpha)
            for args, (few, many) in zip(
                self.problems, np.transpose(rounds, (1, 2, 0)), strict=True
            )
        ]

    def _unvarying(self, trial: Trial, measured: list[Runs], off: Runs | None) -> Wrong:
        runs = off or measured[0]
        evidence = f"Every run gives {describe(runs.many[0])}, whatever `rng` draws."
        if all(math.isclose(r.few[0], r.many[0]) for r in measured):
            if off:
                return self._biased(trial, measured, off)
            hint = "That is the integral itself. The exercise is to estimate it from random points."
            return runs.wrong(trial, "exact-value", evidence, hint)
        if off and not math.isclose(off.many[0], off.truth, rel_tol=VAGUEST):
            return self._biased(trial, measured, off)
        hint = (
            "Take the points from the `rng` that is given, not from a grid or a seed of your own."
        )
        return runs.wrong(trial, "rng-ignored", evidence, hint)

    def _biased(self, trial: Trial, measured: list[Runs], off: Runs) -> Wrong:
        mean, n = off.many.mean(), self.sizes[1]
        evidence = (
            f"With n = {n:,} the estimates average {mean:.5g}, but the integral is "
            f"{off.truth:.5g}. Yours is {mean / off.truth:.3f}× that, too far off to be chance."
        )
        summed = Mistake(
            "sum-not-mean",
            "The estimate grows in step with n, as a sum does. It should be an average.",
            lambda *args: n * self.integral(*args),
        )
        fitting = [
            mistake
            for mistake in (*self.mistakes, summed)
            if all(runs.centred_on(mistake.model(*runs.args)) for runs in measured)
        ]
        # Noisy estimates fit many a value by chance.
        sure = len({mistake.name for mistake in fitting}) == 1 and off.margin <= VAGUEST * abs(mean)
        return off.wrong(trial, "mismatch", evidence).because(fitting[0] if sure else None)


def _spreads(runs: Runs) -> str:
    (few, many), spread = runs.sizes, runs.few.std(ddof=1)
    return (
        f"The standard deviation is {spread:.3g} with n = {few:,} and {runs.many.std(ddof=1):.3g} "
        f"with n = {many:,}, where 1/√n would give {spread * math.sqrt(few / many):.3g}."
    )
