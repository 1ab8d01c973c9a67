"""A check for rays through a thin lens, which faces along -z from the origin."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rtedu.checks import NAN_HINT, Trial, Wrong, accepts, describe, table
from rtedu.engine.language import later, tr
from rtedu.geometry import Ray
from rtedu.rng import Rng
from rtedu.vector import Vec3, normalize

RINGS, SECTORS = 8, 8
# The pinhole's direction, the aperture and the distance of focus.
CAMERAS = [
    (normalize(Vec3(0.5, -0.3, -1)), 0.25, 4.0),
    (Vec3(0, 0, -1), 1.5, 7.0),
    (normalize(Vec3(-0.2, 0.6, -1)), 0.05, 0.5),
]


@dataclass(frozen=True)
class Bundle:
    """Many rays for one pixel."""

    direction: Vec3
    aperture: float
    focus: float
    starts: np.ndarray
    headings: np.ndarray

    def wrong(self, diagnosis: str, evidence: str, hint: str = "") -> Wrong:
        given = {"direction": self.direction, "aperture": self.aperture, "focus": self.focus}
        return Wrong(diagnosis, evidence + table(given), hint)

    def misses(self, point: np.ndarray) -> float:
        """How far the worst ray passes from `point`."""
        units = self.headings / np.linalg.norm(self.headings, axis=1, keepdims=True)
        ahead = np.sum((point - self.starts) * units, axis=1, keepdims=True).clip(0)
        return float(np.linalg.norm(self.starts + ahead * units - point, axis=1).max())


def _draw(trial: Trial, direction: Vec3, aperture: float, focus: float) -> Bundle:
    rng, rays = Rng(trial.new_seed()), []
    with trial.timed():
        for _ in range(trial.effort(2000, (20, 300, 1000))):
            ray = trial.call(direction, aperture, focus, rng)
            if isinstance(ray, BaseException):
                raise trial.blame(ray)
            if not isinstance(ray, Ray):
                diagnosis = "no-return" if ray is None else "wrong-type"
                raise Wrong(
                    diagnosis, tr("It returns {ray}, where a Ray is needed.", ray=describe(ray))
                )
            rays.append((*ray.origin, *ray.direction))
    numbers = np.array(rays, dtype=float)
    if not np.isfinite(numbers).all():
        raise Wrong("nan", tr("A ray holds NaN or infinity."), NAN_HINT)
    return Bundle(direction, aperture, focus, numbers[:, :3], numbers[:, 3:])


def _unit(bundle: Bundle) -> Wrong | None:
    lengths = np.linalg.norm(bundle.headings, axis=1)
    worst = lengths[np.abs(lengths - 1).argmax()]
    if abs(worst - 1) < 1e-5:
        return None
    hint = tr("A ray's direction must have length 1.")
    return bundle.wrong("not-unit", tr("One direction has length {worst:.5g}:", worst=worst), hint)


def _focused(bundle: Bundle) -> Wrong | None:
    direction, close = np.array(bundle.direction), 1e-5 * bundle.focus
    sharp = direction * bundle.focus / -direction[2]
    if (miss := bundle.misses(sharp)) < close:
        return None
    evidence = tr(
        "A ray passes {miss:.3g} from the pixel's point on the plane of focus:", miss=miss
    )
    if bundle.misses(direction * bundle.focus) < close:
        hint = tr("The rays meet at the distance `focus` along the ray. The plane is farther off.")
        return bundle.wrong("focus-on-a-sphere", evidence, hint)
    if bundle.misses(-sharp) < close:
        return bundle.wrong("looks-backwards", evidence, tr("The rays meet behind the camera."))
    if np.ptp(bundle.headings, axis=0).max() < 1e-9:
        hint = tr("The rays are parallel, so they never meet. Aim each one from its own start.")
        return bundle.wrong("parallel-rays", evidence, hint)
    return bundle.wrong("mismatch", evidence)


def _even(bundle: Bundle, alpha: float) -> Wrong | None:
    x, y, z = bundle.starts.T / bundle.aperture
    radii, turns = np.hypot(x, y), np.arctan2(y, x) / math.tau % 1
    reach = radii.max()

    def even(first: np.ndarray, second: np.ndarray = turns) -> bool:
        counts = np.histogram2d(first.clip(0, 1), second, (RINGS, SECTORS), ((0, 1), (0, 1)))[0]
        return accepts(counts, np.full(counts.shape, 1 / counts.size), alpha)

    if np.abs(z).max() > 1e-6:
        return bundle.wrong("off-the-lens", tr("A ray starts off the plane z = 0:"))
    if reach <= 1 + 1e-6 and even(radii**2):
        return None
    evidence = tr(
        "The rays start up to {reach:.3g} from the middle, and {value:.0%} of them "
        "within half of the aperture, where 25% belong:",
        reach=reach * bundle.aperture,
        value=np.mean(radii < 0.5),
    )
    if reach == 0:
        return bundle.wrong("pinhole", evidence, tr("Every ray starts in the middle of the lens."))
    if even((radii / reach) ** 2):
        hint = tr("The disc is even, but of the wrong size. `aperture` is its radius.")
        return bundle.wrong("wrong-radius", evidence, hint)
    if even(radii / reach):
        hint = tr("The radius is drawn evenly, but outer rings have more area than inner ones.")
        return bundle.wrong("radius-uniform", evidence, hint)
    if even((x - x.min()) / (np.ptp(x) or 1), (y - y.min()) / (np.ptp(y) or 1)):
        return bundle.wrong(
            "square-lens", evidence, tr("The points fill a square, and not a disc.")
        )
    if np.histogram(turns, SECTORS, (0, 1))[0].min() == 0:
        hint = tr("Some sectors of the lens get no rays. Does the angle go all the way round?")
        return bundle.wrong("part-of-the-lens", evidence, hint)
    return bundle.wrong("uneven-lens", evidence, tr("They are not spread evenly over the lens."))


class LensRays:
    names = (
        later("unit directions"),
        later("sharp on the plane of focus"),
        later("even over the lens"),
    )

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        bundles = [_draw(trial, *camera) for camera in CAMERAS]
        yield next(filter(None, map(_unit, bundles)), None)
        yield next(filter(None, map(_focused, bundles)), None)
        yield next(filter(None, (_even(b, trial.alpha / len(bundles)) for b in bundles)), None)
