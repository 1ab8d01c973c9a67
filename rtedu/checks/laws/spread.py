"""Which law a set of random directions breaks: turning, side, azimuth, height, independence."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from rtedu.checks.exercise import Law, together
from rtedu.checks.statistics.directions import Directions, accepts
from rtedu.engine.language import tr

SURE = 1e-6  # the chance that noise alone seems to break one of these laws
FITS = 0.002  # a formula is quoted only if the directions pass a test of it at this level
Density = Callable[[np.ndarray], np.ndarray]

_COSINES = np.linspace(-1, 1, 20_001)
_MIDDLES = (_COSINES[1:] + _COSINES[:-1]) / 2


def broken(drawn: Sequence[Directions], densities: Sequence[Density]) -> Law | None:
    """`drawn` are round several normals, and each should have its density, a function of cos θ."""
    if all(np.ptp(each.vectors, axis=0).max() < 1e-9 for each in drawn):
        return Law("rng-ignored", tr("Every call gives the same direction, whatever `rng` draws."))
    if _alike(drawn):
        return Law("fixed-axis", tr("Your directions are the same whatever the normal is."))
    for each, density in zip(drawn, densities, strict=True):
        if law := together([_height(each, density), _azimuth(each)]) or _tied(each):
            return law
    return None


def _alike(drawn: Sequence[Directions]) -> bool:
    """Whether all the sets have the same first and second moments, as far as noise can tell."""
    from scipy import stats

    def moments(v: np.ndarray) -> np.ndarray:
        return np.hstack([v, v * v, v * np.roll(v, 1, axis=1)])

    tests = stats.f_oneway(*(moments(each.vectors) for each in drawn))
    return bool(np.nan_to_num(tests.pvalue, nan=1).min() > SURE)


def is_even(values: np.ndarray, alpha: float) -> bool:
    """Whether χ² accepts that they are uniform from 0 to 1."""
    return accepts(np.histogram(values.clip(0, 1), 20, (0, 1))[0], np.full(20, 1 / 20), alpha)


def power_of(cosines: np.ndarray) -> float | None:
    """The power of cos θ that their density follows, if it does follow one."""
    if len(cosines) < 100 or cosines.min() <= 0 or np.ptp(cosines) < 1e-6:
        return None
    power = -1 / np.log(cosines).mean() - 1  # by maximum likelihood
    error = (power + 1) / math.sqrt(len(cosines))
    if abs(power - round(power)) < 3.5 * error:
        power = round(power)
    return float(power) if is_even(cosines ** (power + 1), FITS) else None


def _height(drawn: Directions, density: Density) -> Law | None:
    cosines, weights = np.nan_to_num(drawn.cosines), density(_MIDDLES) * np.ones_like(_MIDDLES)
    widest = _degrees(_COSINES[np.flatnonzero(weights)[0]])
    reached, nearest = _degrees(cosines.min()), _degrees(cosines.max())
    if reached > widest + 0.2:
        if abs(widest - 90) < 0.1:
            hint = tr(
                "{value} of the directions point into the surface.",
                value=_percent(np.mean(cosines < 0)),
            )
            return Law("into-surface", hint)
        hint = tr(
            "They reach {reached:.0f}° from the axis, where the widest should be {widest:.0f}°.",
            reached=reached,
            widest=widest,
        )
        return Law("too-wide", hint)

    below = np.concatenate([[0], np.cumsum(weights)]) / weights.sum()
    ranks = np.interp(cosines, _COSINES, below)
    if is_even(ranks, SURE):
        return None
    if (power := power_of(cosines)) is not None and power:
        hint = tr("Their density follows cos θ to the power {power:.2g}.", power=power)
        return Law(
            "wrong-power",
            tr("{hint} How is the height drawn, and does the sideways part suit it?", hint=hint),
        )
    if ranks.min() > 0.03:
        hint = tr(
            "They reach only {reached:.0f}° from the axis, and should reach {widest:.0f}°.",
            reached=reached,
            widest=widest,
        )
        return Law("too-narrow", hint)
    if ranks.max() < 0.97:
        return Law(
            "pole-empty", tr("None comes within {nearest:.0f}° of the axis.", nearest=nearest)
        )
    half, inside = _degrees(np.interp(0.5, below, _COSINES)), np.mean(ranks > 0.5)
    if abs(inside - 0.5) > 2.5 / math.sqrt(len(ranks)):
        hint = tr(
            "{inside} of them lie within {half:.0f}° of the axis, where half should.",
            inside=_percent(inside),
            half=half,
        )
        return Law(
            "wrong-heights",
            tr("{hint} How is the height drawn, and does the sideways part suit it?", hint=hint),
        )
    return Law("wrong-heights", tr("Their angles from the axis are not spread as they should be."))


def _azimuth(drawn: Directions) -> Law | None:
    turns = np.sort(drawn.azimuths[np.abs(drawn.cosines) < 1 - 1e-9])
    if len(turns) < 200 or is_even(turns / math.tau, SURE):
        return None
    covered = math.degrees(math.tau - np.diff(turns, append=turns[0] + math.tau).max())
    if covered < 330:
        hint = tr("They all lie within {covered:.0f}° of the 360° round the axis.", covered=covered)
        return Law("half-the-azimuths" if abs(covered - 180) < 3 else "part-of-the-turn", hint)
    counts = np.histogram(turns, 16, (0, math.tau))[0]
    hint = tr(
        "They are not even round the axis. Of 16 equal sectors, one gets {max:,} and "
        "another {min:,}.",
        max=counts.max(),
        min=counts.min(),
    )
    return Law("azimuth-uneven", hint)


def _tied(drawn: Directions) -> Law | None:
    rank = np.argsort(np.argsort(drawn.cosines)) / len(drawn.vectors)
    counts = np.histogram2d(rank, drawn.azimuths / math.tau, 6, [(0, 1), (0, 1)])[0]
    if accepts(counts, np.outer(counts.sum(1), counts.sum(0)) / counts.sum() ** 2, SURE):
        return None
    hint = tr(
        "The height is right, and so is the angle round the axis, but one depends on the other."
    )
    return Law("height-tied-to-angle", hint)


def _degrees(cosine: float) -> float:
    return math.degrees(math.acos(min(max(cosine, -1), 1)))


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
