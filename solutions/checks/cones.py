"""A check for directions that must fill the cone of a sphere evenly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rtedu.camera import Camera
from rtedu.checks import (
    NORMALS,
    Directions,
    Law,
    Mistake,
    Trial,
    Wrong,
    accepts,
    confirmed_model,
    describe,
    draw,
    figures,
    not_unit,
    spread,
    strict,
    table,
)
from rtedu.engine.language import later, tr
from rtedu.geometry import Ray, Sphere
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, length

POINT = Vec3(1, -2, 0.5)
# For each of NORMALS, a radius and a distance. No cone is so narrow that rejection is too slow.
LAMPS = [(2, 3), (0.5, 2), (3.8, 4), (0.25, 0.5), (3, 10), (4, 5), (1, 2.5), (45, 50)]
SCENES = [
    Scene([Sphere(POINT + far * axis, radius)], Camera(POINT, POINT + far * axis))
    for axis, (radius, far) in zip(NORMALS, LAMPS, strict=True)
]
RINGS, SECTORS = 10, 16


@dataclass(frozen=True)
class Aimed:
    """What an answer drew for one sphere. The `normal` of `drawn` leads to its centre."""

    sphere: Sphere
    drawn: Directions

    @property
    def given(self) -> dict[str, Any]:
        return {"point": POINT, "sphere": self.sphere}

    @property
    def sine(self) -> float:
        """Of the cone's half angle."""
        return self.sphere.radius / length(self.sphere.center - POINT)

    @property
    def rings(self) -> np.ndarray:
        """0 at the centre and 1 on the outline. Equal steps hold equal solid angles."""
        return (1 - self.drawn.cosines).clip(0) / (1 - rim(self.sine))

    @property
    def misses(self) -> float:
        return float(np.mean(self.rings > 1 + 1e-4))

    def density(self, cosine: np.ndarray) -> np.ndarray:
        return 1.0 * (cosine > rim(self.sine))

    def strict(self) -> "Aimed":
        return replace(self, drawn=strict(self.drawn))

    def counts(self) -> np.ndarray:
        bins, limits = (RINGS, SECTORS), ((0, 1), (0, 2 * math.pi))
        return np.histogram2d(self.rings.clip(0, 1), self.drawn.azimuths, bins, limits)[0]

    @property
    def even(self) -> bool:
        return accepts(
            self.counts(), np.full(RINGS * SECTORS, 1 / RINGS / SECTORS), self.drawn.alpha
        )

    def worst_patch(self) -> str:
        counts = self.counts()
        worst = counts.flat[np.abs(counts - counts.mean()).argmax()]
        return tr(
            "The directions do not fill the cone evenly. One patch got {worst:,.0f} of "
            "{sum:,.0f} where about {mean:,.0f} belong:",
            worst=worst,
            sum=counts.sum(),
            mean=counts.mean(),
        )

    def figure(self) -> Any:
        spots = np.sqrt(self.rings) * np.exp(1j * self.drawn.azimuths)
        return partial(figures.aims, spots)

    def round(self, axis: Vec3) -> bool:
        """Whether they fill a cone of the right size round another axis."""
        turned = replace(self, drawn=replace(self.drawn, normal=axis))
        return not turned.misses and turned.even


def rim(sine: float) -> float:
    return math.sqrt(1 - sine**2)


@dataclass(frozen=True)
class Cones:
    """A function of (point, sphere, rng), tried with cones of many widths round many axes.

    Each mistake's model takes an `Aimed`, and says whether it bears its mark.
    """

    mistakes: Sequence[Mistake]
    names = (later("unit length"), later("every ray meets the sphere"), later("an even spread"))

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        every = list(self._draw(trial))
        trial.figure = every[0].figure()
        yield next(filter(None, (not_unit(a.drawn, a.given) for a in every)), None)

        missing = next((aimed for aimed in every if aimed.misses), None)
        uneven = next((aimed for aimed in every if not aimed.even), None)
        known: Mistake | Law | None = None
        if (missing or uneven) and trial.explain:
            known = confirmed_model(self.mistakes, every, partial(self._draw, trial), Aimed.strict)
            known = known or spread.broken([a.drawn for a in every], [a.density for a in every])

        def wrong(evidence: str, aimed: Aimed) -> Wrong:
            evidence += table(aimed.given)
            return Wrong("mismatch", evidence, figure=aimed.figure()).because(known)

        share = 100 * missing.misses if missing else 0
        yield (
            wrong(tr("{share:.3g}% of the rays miss the sphere:", share=share), missing)
            if missing
            else None
        )
        yield wrong(uneven.worst_patch(), uneven) if uneven else None

    def screen(self, trial: Trial) -> bool:
        return all(a.even and not (a.misses or not_unit(a.drawn, {})) for a in self._draw(trial))

    def _draw(self, trial: Trial) -> Iterator[Aimed]:
        sampler = trial.answer

        def tracer(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
            return sampler(ray.origin, scene.spheres[0], rng)

        for place, scene in enumerate(SCENES):
            [sphere] = scene.spheres
            subject = tr("the point {point} and {sphere}", point=POINT, sphere=describe(sphere))
            yield Aimed(sphere, draw(trial, place, (POINT, sphere), scene, tracer, subject))
