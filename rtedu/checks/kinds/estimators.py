"""A check for Monte Carlo estimators: run many times, at two sizes, against quadrature."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rtedu.checks.exercise import Law, Mistake, Wrong
from rtedu.checks.explaining import figures
from rtedu.checks.explaining.evidence import named
from rtedu.checks.laws import points
from rtedu.checks.laws.points import Count
from rtedu.checks.sampling import UNSEEDED
from rtedu.checks.trial import Trial
from rtedu.checks.values import Args, Text, describe, fresh, malformed, multiple, table
from rtedu.engine.language import later, tr, translated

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
    For a volume found by counting points, `box(*args)` is that of the usual box round it. A model
    may then give a `Count`, and is not named if the answer's points count for something else.
    """

    integral: Callable[..., float]
    mistakes: Sequence[Mistake] = ()
    problems: Sequence[Args] = ((),)
    sizes: tuple[int, int] = (64, 4096)
    runs: int = 64
    source: str = later("the integral")  # what a verdict calls the true value
    box: Callable[..., float] | None = None
    reference_fields = ("integral",)
    input_fields = ("problems",)
    names = (
        later("a random estimate"),
        later("centred on the integral"),
        later("error shrinks as 1/√n"),
    )

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        measured = self._measure(trial)
        first = measured[0]
        trial.figure = first.wrong(trial, "", "").figure
        trial.evidence = self._agreement(trial, first)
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
                hint = tr(
                    "The error must fall as n grows. Does `n` decide how many points there are?"
                )
                slow = stuck.wrong(trial, "n-ignored", slow.evidence, hint)
        if off:
            yield self._biased(trial, measured, off)
        elif vague:
            evidence = tr(
                "The estimates are too scattered to confirm. {vague}", vague=_spreads(vague)
            )
            yield slow or vague.wrong(trial, "too-noisy", evidence)
        else:
            yield None
        yield slow

    def screen(self, trial: Trial) -> bool:
        few, many = self.sizes
        n, runs = trial.effort(many + 1, (few, 4 * few, many // 2)), trial.effort(64, (10, 12, 12))
        varies = False
        for args in self.problems:
            truth, values = self._truth(trial, args), list[float]()
            for _ in range(runs):
                values.append(_estimate(trial, args, n))
                if len(values) == 3 and not 0.2 < sum(values) / 3 / (truth or math.inf) < 5:
                    if max(values) - min(values) < abs(sum(values) / 3 - truth):
                        return False
            spread = np.std(values, ddof=1)
            if abs(np.mean(values) - truth) > 4.2 * spread / math.sqrt(runs) + FLOOR * abs(truth):
                return False
            if spread > VAGUEST * abs(truth) * math.sqrt(many / n):
                return False
            varies |= bool(spread > 1e-12 * abs(truth))
        return varies

    def _truth(self, trial: Trial, args: Args) -> float:
        if (key := (id(self), id(args))) not in trial.memory:
            trial.memory[key] = self.integral(*args)
        return float(trial.memory[key])

    def _agreement(self, trial: Trial, runs: Runs) -> str:
        error = runs.many.std(ddof=1)
        digits = max(0, 1 - math.floor(math.log10(error))) if 0 < error < math.inf else 6
        rows = {
            tr("your estimate"): Text(f"{runs.many[0]:.{digits}f} ± {error:.{digits}f}"),
            translated(self.source): Text(f"{runs.truth:.{digits + 1}f}"),
        }
        return tr("With n = {sizes:,}, and one standard error:", sizes=self.sizes[1]) + table(
            named(trial, runs.args) | rows
        )

    def _measure(self, trial: Trial) -> list[Runs]:
        estimate = partial(_estimate, trial)
        rounds: list[list[list[float]]] = []
        while len(rounds) < self.runs and (len(rounds) < FEWEST_RUNS or trial.sampling_time() > 0):
            with trial.timed():
                rounds.append([[estimate(args, n) for n in self.sizes] for args in self.problems])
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
        evidence = tr("Every run gives {many}, whatever `rng` draws.", many=describe(runs.many[0]))
        if all(math.isclose(r.few[0], r.many[0]) for r in measured):
            if off:
                return self._biased(trial, measured, off)
            hint = tr(
                "That is the integral itself. The exercise is to estimate it from random points."
            )
            return runs.wrong(trial, "exact-value", evidence, hint)
        if off and not math.isclose(off.many[0], off.truth, rel_tol=VAGUEST):
            return self._biased(trial, measured, off)
        hint = tr(
            "Take the points from the `rng` that is given, not from a grid or a seed of your own."
        )
        return runs.wrong(trial, "rng-ignored", evidence, hint)

    def _biased(self, trial: Trial, measured: list[Runs], off: Runs) -> Wrong:
        mean, n = off.many.mean(), self.sizes[1]
        evidence = tr(
            "With n = {n:,} the estimates average {mean:.5g}, but the integral is "
            "{truth:.5g}. That is too far off to be chance.",
            n=n,
            mean=mean,
            truth=off.truth,
        )
        if off.truth:
            evidence += " " + tr(
                "Yours is {ratio}× the integral.", ratio=multiple(mean / off.truth)
            )
        wrong = off.wrong(trial, "mismatch", evidence)
        with suppress(Wrong):  # it cannot take some other n or integrand, which tells nothing
            return wrong.because(self._cause(trial, measured, off)) if trial.explain else wrong
        return wrong

    def _cause(self, trial: Trial, measured: list[Runs], off: Runs) -> Mistake | Law | None:
        def estimate(args: Args, n: int) -> float:
            with trial.timed():
                return _estimate(trial, args, n)

        if law := points.of_size(self.sizes, off.few, off.many):
            return law
        count = None
        with suppress(Wrong):
            count = (
                points.counted(estimate, off.args, self.sizes[1], off.many) if self.box else None
            )

        def fits(mistake: Mistake, every: list[Runs]) -> bool:
            predicted = mistake.model(*off.args)
            if count and isinstance(predicted, Count):
                if not math.isclose(predicted.worth, count.worth, rel_tol=1e-6):
                    return False
            return all(runs.centred_on(float(mistake.model(*runs.args))) for runs in every)

        fitting = [mistake for mistake in self.mistakes if fits(mistake, measured)]
        # Noisy estimates fit many a value by chance.
        if len({m.name for m in fitting}) == 1 and off.margin <= VAGUEST * abs(off.many.mean()):
            more = np.array([estimate(off.args, 2 * self.sizes[1] + 1) for _ in range(FEWEST_RUNS)])
            if fits(fitting[0], [replace(off, many=more, alpha=0.002)]):
                return fitting[0]
        if count and self.box:
            box = self.box(*off.args)
            return points.of_count(count, Count(box, off.truth / box), off.margin)
        return points.of_points(estimate, off.args, self.sizes[1])


def _estimate(trial: Trial, args: Args, n: int, seed: int | None = None) -> float:
    if trial.screening:  # making a generator takes longer than most estimates do
        rng = trial.rng
    else:
        rng = np.random.default_rng(trial.new_seed() if seed is None else seed)
    value = trial.call(*fresh(args), n, rng)
    if isinstance(value, BaseException):
        raise trial.blame(value)
    if wrong := malformed(value, 0.0):
        raise wrong
    if math.isinf(value):
        raise Wrong(
            "nan", tr("One estimate is {value}.", value=value), tr("Does it divide by zero?")
        )
    return float(value)


def _spreads(runs: Runs) -> str:
    (few, many), spread = runs.sizes, runs.few.std(ddof=1)
    return tr(
        "The standard deviation is {few_spread:.3g} with n = {few:,} and {many_spread:.3g} with "
        "n = {many:,}, where 1/√n would give {ideal:.3g}.",
        few_spread=spread,
        few=few,
        many_spread=runs.many.std(ddof=1),
        many=many,
        ideal=spread * math.sqrt(few / many),
    )
