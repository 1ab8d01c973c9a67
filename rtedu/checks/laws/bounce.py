"""The laws of one diffuse bounce: where the new ray starts, which way it goes, what it weighs."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rtedu.checks.exercise import Law, Mistake
from rtedu.checks.explaining import figures
from rtedu.checks.laws import roulette, spread
from rtedu.checks.laws.new_rays import wrong_start
from rtedu.checks.laws.paths import ALBEDO, Path, colors, constant, differs
from rtedu.checks.laws.rays import NEAR, NO_OFFSET, OFFSET_INWARDS, Departure
from rtedu.checks.values import multiple
from rtedu.engine.language import tr
from rtedu.sampling import orthonormal_basis
from rtedu.vector import Vec3, dot, length, normalize

THETA_UNIFORM = -1.0  # as a `lobe`


class Weighting(NamedTuple):
    """Directions with a density like cos^lobe, each weighted by factor × cos^power × colour."""

    lobe: float
    factor: float
    power: float


def of_start(leaving: Sequence[Departure]) -> Law | None:
    outwards = [each for each in leaving if each.cosine > 0.05]
    gaps = [each.gap for each in leaving]
    if leaving and min(gaps) > NEAR:
        return wrong_start(min(gaps))
    if leaving and max(gaps) == 0:
        return Law("no-offset", NO_OFFSET)
    if sum(each.height < 0 for each in outwards) > 0.1 * len(outwards):
        if all(each.height < 0 for each in outwards):
            return Law("offset-inwards", OFFSET_INWARDS)
        return Law(
            "offset-not-normal", tr("Some new rays start under the surface. Which way is out?")
        )
    return None


def of_color(ratios: np.ndarray) -> Law | None:
    """`ratios` are the weights over the surface's colour, which must be alike in each channel."""
    mean = np.abs(ratios).mean(axis=0)
    if np.ptp(mean) <= 0.02 * mean.max():
        return None
    if constant(mean * np.asarray(ALBEDO)):
        return Law("color-lost", tr("The surface's colour plays no part in the bounce."))
    if constant(mean / np.asarray(ALBEDO)):
        return Law("color-twice", tr("The surface's colour is applied twice in one bounce."))
    shares = Vec3(*(ratios.mean(axis=0) * np.asarray(ALBEDO)).round(3))
    hint = tr(
        "A surface of colour {albedo} sends on {shares} of the light, which is another hue.",
        albedo=ALBEDO,
        shares=shares,
    )
    return Law("wrong-color", hint)


class Bounces:
    """Paths that meet a diffuse ball and then the sky, in a series for each of a few normals."""

    def __init__(self, series: Sequence[Sequence[Path]], sky: Vec3, gain: float) -> None:
        self.series, self.gain = series, gain
        self.paths = [path for paths in series for path in paths]
        self.ratios = colors(self.paths) / np.asarray(ALBEDO * sky)
        self.weights = self.ratios[:, 0]
        departures = [path.departure for path in self.paths]
        self.went = np.array([each is not None for each in departures])
        self.leaving = [each for each in departures if each]
        self.cosines = np.array([each.cosine for each in self.leaving])

    def broken(self, mistakes: Sequence[Mistake]) -> Law | None:
        """Each mistake's model is a `Weighting`."""
        if not any(path.trail for path in self.paths):  # it finds its hits in a way of its own
            return None
        if all(len(path.trail) <= 1 for path in self.paths):
            return Law("no-bounce", tr("No new ray leaves a diffuse surface."))
        if self.leaving and not self.weights.any():
            return Law(
                "all-black", tr("A new ray finds the sky, but none of that light comes back.")
            )
        if law := of_color(self.ratios):
            return law
        if any(len(path.trail) > 2 for path in self.paths):
            return self._too_bright_or_dark()
        if not self._is_wrong():
            return None
        return self._of_directions() or self._of_weights(mistakes)

    def _is_wrong(self) -> bool:
        """Whether weight × density differs from BRDF × cosine, in its low moments or exactly."""
        if (exact := self._weighting()) and self.went.all() and exact.lobe != THETA_UNIFORM:
            mean = exact.factor * (exact.lobe + 1) / 2
            return abs(exact.lobe + exact.power - 1) > 0.01 or abs(mean / self.gain - 1) > 0.003
        cosines = np.zeros_like(self.weights)
        cosines[self.went] = self.cosines
        moments = ((self.weights * cosines**k, 2 * self.gain / (k + 2)) for k in range(3))
        return any(differs(*pair) for pair in moments) or self._lopsided()

    def _lopsided(self) -> bool:
        done = 0
        for paths in self.series:
            weights, done = self.weights[done : done + len(paths)], done + len(paths)
            pairs = [(w, p.departure) for w, p in zip(weights, paths, strict=True) if p.departure]
            for axis in orthonormal_basis(pairs[0][1].hit.normal) if len(pairs) > 30 else ():
                sideways = [w * dot(normalize(each.ray.direction), axis) for w, each in pairs]
                if differs(np.array(sideways) + self.gain, self.gain, 0.02):
                    return True
        return False

    def _of_directions(self) -> Law | None:
        sent = [[p.departure.ray.direction for p in paths if p.departure] for paths in self.series]
        if min(map(len, sent)) < 30:
            return None
        if all(length(d - each[0]) < 1e-9 for each in sent for d in each):
            return Law("no-scatter", tr("A diffuse surface always sends the new ray the same way."))
        if all(length(a - b) < 1e-9 for a, b in zip(sent[0], sent[1], strict=False)):
            return Law("fixed-axis", tr("Your directions are the same whatever the normal is."))
        lengths = [length(direction) for each in sent for direction in each]
        if max(lengths) > 1.001 or min(lengths) < 0.999:
            hint = tr(
                "The new rays' directions have lengths from {shortest:.2g} to "
                "{longest:.2g}. A dot product is a cosine only if both have length 1.",
                shortest=min(lengths),
                longest=max(lengths),
            )
            return Law("not-unit", hint)
        if (under := np.mean(self.cosines < -1e-6)) > 0.01:
            return Law(
                "into-surface",
                tr("{under:.0%} of the new rays point into the surface.", under=under),
            )
        if self._lopsided():
            return Law("azimuth-uneven", tr("The new rays favour one side of the normal."))
        return None

    def _fit(self) -> np.ndarray | None:
        """The factor, and the powers of the new and the old ray's cosines, if they are exact."""
        weights = self.weights[self.went]
        arriving = [
            -dot(p.trail[0][0].direction, p.departure.hit.normal) for p in self.paths if p.departure
        ]
        usable = (self.cosines > 1e-4) & (weights != 0)
        if usable.sum() < max(30, 0.97 * len(weights)):
            return None
        terms = np.log(np.c_[np.full(len(weights), math.e), np.abs(self.cosines), arriving][usable])
        logs = np.log(np.abs(weights[usable]))
        fit = np.linalg.lstsq(terms, logs)[0]
        exact = np.abs(terms @ fit - logs).max() < 1e-5
        return np.array([math.exp(fit[0]), *fit[1:].round(4) + 0]) if exact else None

    def _weighting(self) -> Weighting | None:
        fit, lobe = self._fit(), spread.power_of(self.cosines)
        if lobe is None and len(self.cosines) > 100:
            angles = np.arccos(self.cosines.clip(-1, 1)) / (math.pi / 2)
            lobe = THETA_UNIFORM if spread.is_even(angles, spread.FITS) else None
        if fit is None or lobe is None or fit[2] or self.weights.min() < 0:
            return None
        return Weighting(lobe, float(fit[0]), float(fit[1]))

    def _of_weights(self, mistakes: Sequence[Mistake]) -> Law | None:
        if self.weights[~self.went].any():
            hint = tr(
                "A path that ends at a surface still brings back light, though nothing glows."
            )
            return Law("ended-paths-lit", hint)
        if self.weights.max() <= 0:
            return Law(
                "negative-weight", tr("A bounce's weight is negative. Which cosine is that?")
            )
        if (fit := self._fit()) is not None and fit[2] and not fit[1]:
            hint = tr("The cosine is that of the ray from the eye. Which ray brings the light?")
            return Law("arriving-cosine", hint)
        figure = partial(
            figures.weighting, self.cosines, self.weights[self.went], len(self.paths), self.gain
        )
        exact = self._weighting()
        if exact is None:
            hint = tr("Weight × density does not follow the cosine, as the picture shows.")
            law = self._too_bright_or_dark() or Law("wrong-cosine", hint)
            return law._replace(figure=figure)
        if exact.lobe == THETA_UNIFORM:
            hint = tr("The directions crowd round the normal, because θ itself is drawn uniformly.")
            return Law("theta-uniform", hint, figure)
        return self._of_weighting(exact, mistakes)._replace(figure=figure)

    def _of_weighting(self, exact: Weighting, mistakes: Sequence[Mistake]) -> Law:
        survival = float(self.went.mean())
        boost = exact.factor * (exact.lobe + 1) / 2 / self.gain
        follows_cosine = abs(exact.lobe + exact.power - 1) < 0.01
        if follows_cosine and survival < 0.99:
            return roulette.unfair(survival, boost, len(self.paths), 0)
        seen = tr(
            "Your directions have a density like cos θ to the power {lobe:.2g}, and each "
            "is weighted by {factor:.4g} × colour × cos θ to the power {power:.2g}.",
            lobe=exact.lobe,
            factor=exact.factor,
            power=exact.power,
        )
        for mistake in mistakes:  # roulette that is fair only scales the weight
            factor, model = exact.factor * survival, mistake.model
            close = math.isclose(factor, model.factor, rel_tol=1e-4 if survival == 1 else 0.02)
            if close and (exact.lobe, exact.power) == (model.lobe, model.power):
                return Law(mistake.name, f"{seen}\n{mistake.hint}")
        if follows_cosine:
            hint = tr(
                "No path ends there, and the weight is {boost}× what it should be.",
                boost=multiple(boost),
            )
            return Law("wrong-weight", f"{seen}\n{hint}")
        hint = tr("Weight × density must follow the cosine, so the two powers must add up to 1.")
        return Law("sampler-and-pdf-disagree", f"{seen}\n{hint}")

    def _too_bright_or_dark(self) -> Law | None:
        if not differs(self.weights, self.gain):
            return None
        times = multiple(self.weights.mean() / self.gain)
        return Law(
            "wrong-weight",
            tr("One diffuse bounce sends on {times}× the light that it should.", times=times),
        )
