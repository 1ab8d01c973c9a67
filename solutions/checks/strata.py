"""A check for stratified points: one to a cell, uniform within it, and blind to the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rtedu.checks import UNSEEDED, Trial, Wrong, accepts, figures, malformed, table
from rtedu.engine.language import later, tr

SIDES = 4, 1, 2, 3, 8, 13  # each is tried once
SIDE, CALLS, BATCH = 5, 2000, 100  # and this one many times
FEWEST_CALLS = 500
BINS = 4  # along each coordinate, which leaves over 30 calls to each bin of a pair
ROUNDING = 1e-6  # of a cell's width
OWN_NUMBERS = later("Where one point lies tells something of another. Has each its own numbers?")


class Strata:
    """A function of (k, rng) that returns a point in each cell of a k by k grid, in any order."""

    names = (
        later("one point in each cell"),
        later("uniform in its cell"),
        later("independent of the others"),
    )

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        rng, calls = np.random.default_rng(trial.new_seed()), list[np.ndarray]()
        with trial.timed():
            for k in SIDES:
                _places(trial, k, rng)
            again = [_places(trial, SIDE, np.random.default_rng(0)) for _ in range(2)]
        if not np.array_equal(again[0], again[1]):
            trial.notes.add(UNSEEDED)
        while len(calls) < CALLS and (len(calls) < FEWEST_CALLS or trial.sampling_time() > 0):
            with trial.timed():
                calls += [_places(trial, SIDE, rng) for _ in range(BATCH)]
        yield None

        places = np.array(calls)  # [call, cell, axis]
        corners = np.array(list(np.ndindex(SIDE, SIDE)))
        trial.figure = partial(figures.strata, (corners + places[0]) / SIDE, SIDE, places[:, 0])
        if not np.ptp(places, axis=0).any():
            same = np.ptp(places, axis=1).max() < ROUNDING
            raise Wrong(
                "no-jitter" if same else "rng-ignored",
                tr("Every call gives the same points, whatever `rng` draws."),
                tr(
                    "Each point must be placed by the `rng` that is given, not by a fixed "
                    "rule or a seed of your own."
                ),
                trial.figure,
            )
        for wrong in uneven(places, trial.alpha / 2), dependent(places, trial.alpha / 2):
            if wrong:
                wrong.figure = trial.figure
            yield wrong


def _places(trial: Trial, k: int, rng: np.random.Generator) -> np.ndarray:
    """Where one call puts each point within its cell, from 0 to 1, in the order of the cells."""
    outcome = trial.call(k, rng)
    if isinstance(outcome, BaseException):
        raise trial.blame(outcome)
    if wrong := malformed(outcome, np.zeros((k * k, 2))):
        wrong.evidence += "\n" + tr("That is for k = {k}.", k=k)
        raise wrong
    points = np.asarray(outcome, dtype=float)
    for nudge in 0, ROUNDING, -ROUNDING:  # a point on a line may belong to either side
        cells = np.floor(k * points + nudge)
        numbers = cells @ (k, 1)
        if 0 <= cells.min() and cells.max() < k and len(set(numbers.tolist())) == k * k:
            return (k * points - cells)[np.argsort(numbers)].clip(0, 1 - ROUNDING)

    figure = partial(figures.strata, points, k)
    if points.min() < 0 or points.max() > 1:
        evidence = tr("With k = {k}, points fall outside the unit square:", k=k)
        evidence += table({tr("lowest"): points.min(), tr("highest"): points.max()})
        hint = tr(
            "A cell is 1/k wide. Do both a cell's corner and the step from it allow for that?"
        )
        raise Wrong("outside-square", evidence, hint, figure)
    empty = k * k - len(set(numbers.tolist()))
    evidence = tr(
        "With k = {k}, {empty} of the {cells} cells are empty.", k=k, empty=empty, cells=k * k
    )
    raise Wrong("cells-uneven", evidence, tr("Each cell must get exactly one point."), figure)


def uneven(places: np.ndarray, alpha: float) -> Wrong | None:
    """χ² for each cell, then on finer bins. No test has two points of a call, which may be tied."""
    calls, cells, _ = places.shape
    in_turn = places[np.arange(calls), np.arange(calls) % cells]
    tests = [(places[:, cell], (BINS, BINS)) for cell in range(cells)]
    tests += [(in_turn, bins) for bins in ((8, 8), (25, 1), (1, 25))]
    counts = (np.histogram2d(xy[:, 0], xy[:, 1], bins, [(0, 1)] * 2)[0] for xy, bins in tests)
    if all(accepts(c, np.full(c.shape, 1 / c.size), alpha / len(tests)) for c in counts):
        return None

    evidence = tr("Over {calls:,} calls, the points do not fill their cells evenly.", calls=calls)
    reach = np.ptp(places, axis=0)
    if np.ptp(places, axis=2).max() < ROUNDING:
        hint = tr("Each lies on its cell's diagonal, as when one random number serves for x and y.")
        return Wrong("one-random-number", evidence, hint)
    if reach.max(axis=0).min() < ROUNDING:
        return Wrong(
            "one-axis", evidence, tr("They move along one axis, and never along the other.")
        )
    if reach.max() < 0.95:
        hint = tr(
            "They reach only {reach:.0%} of the way across. How wide is a cell?", reach=reach.max()
        )
        return Wrong("part-of-cell", evidence, hint)
    middle = np.mean(np.abs(in_turn - 0.5) < 0.25)
    hint = tr("{share:.0%} of their coordinates lie in a cell's middle half.", share=middle)
    return Wrong("uneven-in-cell", evidence, hint if abs(middle - 0.5) > 0.05 else "")


def dependent(places: np.ndarray, alpha: float) -> Wrong | None:
    """A χ² test of independence for each pair of coordinates from two different cells."""
    from scipy import stats

    calls, cells, _ = places.shape
    columns = places.reshape(calls, -1)
    # Bins of equal counts, so that points that are merely uneven do not fail here too.
    edges = np.quantile(columns, np.arange(1, BINS) / BINS, axis=0)
    member = np.eye(BINS)[(columns[:, None] > edges + ROUNDING).sum(axis=1)].reshape(calls, -1)
    expected = np.outer(*[member.sum(axis=0)] * 2) / calls
    terms = (member.T @ member - expected) ** 2 / np.where(expected > 0, expected, 1)
    statistic = terms.reshape(2 * cells, BINS, 2 * cells, BINS).sum(axis=(1, 3))
    cell = np.arange(2 * cells) // 2
    first, second = np.nonzero(cell[:, None] < cell)
    worst = statistic[first, second].argmax()
    a, b = int(first[worst]), int(second[worst])
    if stats.chi2.sf(statistic[a, b], (BINS - 1) ** 2) >= 0.9 * alpha / len(first):
        return _in_concert(places, 0.1 * alpha)

    one, other = (
        tr("{axis} in cell {cell}", axis="xy"[i % 2], cell=divmod(i // 2, SIDE)) for i in (a, b)
    )
    evidence = tr(
        "Over {calls:,} calls with k = {k}, {one} is tied to {other}.",
        calls=calls,
        k=SIDE,
        one=one,
        other=other,
    )
    if np.ptp(places, axis=1).max() < ROUNDING:
        hint = tr("All the points have the same place in their cells, so they form a lattice.")
        return Wrong("shared-offset", evidence, hint)
    if np.abs(columns[:, a] - columns[:, b]).max() < ROUNDING:
        hint = tr("Some cells share a random number. How many does the whole grid need?")
        return Wrong("numbers-reused", evidence, hint)
    return Wrong("points-tied", evidence, OWN_NUMBERS)


def _in_concert(places: np.ndarray, alpha: float) -> Wrong | None:
    """Ties too slight to show in any pair still show in a sum, whose variances must add up."""
    from scipy import stats

    freedom = len(places) - 1
    low, high = stats.chi2.ppf([alpha / 6, 1 - alpha / 6], freedom) / freedom
    for name, weights in {"x": (1, 0), "y": (0, 1), "x + y": (1, 1)}.items():
        values = places @ weights
        together, apart = values.sum(axis=1).var(), values.var(axis=0).sum()
        if apart > ROUNDING and not low <= together / apart <= high:
            evidence = tr(
                "From call to call, the points' mean {name} has {ratio:.2g}× the "
                "variance that independent points would give.",
                name=name,
                ratio=together / apart,
            )
            return Wrong("points-tied", evidence, OWN_NUMBERS)
    return None
