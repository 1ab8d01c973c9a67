"""A check for functions that draw a direction round a normal."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rtedu.camera import Camera
from rtedu.checks import figures, sampling
from rtedu.checks.cases import Args
from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.trial import Trial
from rtedu.checks.values import breakdown, describe, malformed, table
from rtedu.geometry import Ray
from rtedu.rng import Rng
from rtedu.sampling import orthonormal_basis
from rtedu.scene import Scene
from rtedu.vector import Vec3, normalize

ROWS, COLUMNS = 20, 16  # bins of equal solid angle over the whole sphere
FEWEST = 20  # bins that expect fewer samples are pooled, or χ² would not hold in its far tail
AXIS_HINT = (
    "It works, except at or very near an axis. What happens to the vector that the basis starts "
    "from when the normal lies along it, in either sense?"
)
_AXES = [(0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)]
NORMALS = [normalize(Vec3(*normal)) for normal in [(2, 3, 6), *_AXES, (-9, -2, 1)]]


@dataclass(frozen=True)
class Directions:
    """What a sampler drew for one normal."""

    normal: Vec3
    vectors: np.ndarray  # of shape (count, 3)
    alpha: float  # the false-alarm rate of one test on them

    @property
    def cosines(self) -> np.ndarray:
        return self.vectors @ np.asarray(self.normal) / np.linalg.norm(self.vectors, axis=1)

    @property
    def azimuths(self) -> np.ndarray:
        tangent, bitangent = map(np.asarray, orthonormal_basis(self.normal))
        return np.arctan2(self.vectors @ bitangent, self.vectors @ tangent) % (2 * math.pi)

    def counts(self) -> np.ndarray:
        limits = (-1, 1), (0, 2 * math.pi)
        return np.histogram2d(self.cosines.clip(-1, 1), self.azimuths, (ROWS, COLUMNS), limits)[0]

    def follow(self, density: Callable[[np.ndarray], Any]) -> bool:
        """Whether χ² accepts that they come from `density`, a function of cos θ."""
        return accepts(self.counts(), bin_shares(density), self.alpha)


def bin_shares(density: Callable[[np.ndarray], Any]) -> np.ndarray:
    """The share of samples that belongs in each bin."""
    # Steps in θ, since some densities are infinite at the pole, though not once times sin θ.
    edges = np.arccos(np.linspace(-1, 1, ROWS + 1))
    steps = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(200) + 0.5) / 200
    rows = np.mean(density(np.cos(steps)) * np.sin(steps), axis=1) * -np.diff(edges)
    return np.tile(rows[:, None] / rows.sum() / COLUMNS, COLUMNS)


def accepts(counts: np.ndarray, shares: np.ndarray, alpha: float) -> bool:
    """Pearson's χ² test, with sparse bins pooled."""
    from scipy import stats

    order = np.argsort(shares, axis=None, kind="stable")
    observed, expected = counts.ravel()[order], shares.ravel()[order] * counts.sum()
    starts, pool = [0], 0.0
    for place, count in enumerate(expected):
        pool += count
        if pool >= FEWEST:
            starts, pool = [*starts, place + 1], 0.0
    starts.pop()  # what is left over joins the last pool
    observed, expected = np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)
    return bool(stats.chisquare(observed, expected).pvalue >= alpha)


@dataclass(frozen=True)
class Sampler:
    """A function of (normal, rng) that must draw unit vectors with the given density.

    `density` takes an array of cos θ, and need not be normalised. Each mistake's model takes the
    `Directions` at one normal, and says whether they bear its mark. It must say so at them all.
    """

    density: Callable[[np.ndarray], Any]
    mistakes: Sequence[Mistake] = ()
    names = ("unit length", "the right side", "the right density")

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        drawn = list(self._draw(trial))
        shares = bin_shares(self.density)

        def figure(directions: Directions) -> Any:
            per_steradian = ROWS * COLUMNS / (4 * math.pi)
            observed = directions.counts() / len(directions.vectors)
            return partial(figures.densities, observed * per_steradian, shares * per_steradian)

        def diagnosed(evidence: str, directions: Directions) -> Wrong:
            known = next((m for m in self.mistakes if all(map(m.model, drawn))), None)
            evidence = f"For the normal {directions.normal}, {evidence}"
            return Wrong("mismatch", evidence, figure=figure(directions)).because(known)

        trial.figure = figure(drawn[0])
        yield next(filter(None, (not_unit(d, {"normal": d.normal}) for d in drawn)), None)

        outside = [np.mean((d.cosines < -1e-6) & (self.density(d.cosines) <= 0)) for d in drawn]
        worst = int(np.argmax(outside))
        evidence = f"{100 * outside[worst]:.3g}% of the directions point into the surface."
        yield diagnosed(evidence, drawn[worst]) if outside[worst] else None

        uneven = next((d for d in drawn if not d.follow(self.density)), None)
        yield diagnosed(self._worst_bin(uneven), uneven) if uneven else None

    def _draw(self, trial: Trial) -> Iterator[Directions]:
        sampler = trial.answer

        def tracer(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
            return sampler(ray.origin, rng)  # the camera's position carries the normal

        for place, normal in enumerate(NORMALS):
            scene = Scene(camera=Camera(normal, Vec3(0, 0, 0)))
            yield draw(trial, place, (normal,), scene, tracer, f"the normal {normal}")

    def _worst_bin(self, directions: Directions) -> str:
        counts = directions.counts()
        expected = bin_shares(self.density) * counts.sum()
        worst = np.argmax(np.abs(counts - expected) / np.sqrt(expected + 1))
        low = -1 + 2 * (worst // COLUMNS) / ROWS
        return (
            "the directions are not spread as they should be. One patch, with cos θ from "
            f"{low:.1f} to {low + 2 / ROWS:.1f}, got {counts.flat[worst]:,.0f} of "
            f"{len(directions.vectors):,} where about {expected.flat[worst]:,.0f} belong."
        )


def draw(
    trial: Trial, place: int, args: Args, scene: Scene, tracer: Callable[..., Any], subject: str
) -> Directions:
    """Directions round `NORMALS[place]`, by a `tracer` that finds `args` in `scene`."""
    normal = NORMALS[place]
    try:
        with trial.timed():
            first = trial.call(*args, Rng(trial.new_seed()))
        if place and max(map(abs, normal)) == 1 and breakdown(first) == "nan":
            raise Wrong("fails-near-axis", f"It gives {describe(first)}.", AXIS_HINT)
        if isinstance(first, BaseException):
            raise trial.blame(first)
        if wrong := malformed(first, normal):
            raise wrong
        samples = sampling.take(trial, scene, tracer, (8, 3), 1 / (len(NORMALS) - place))
    except Wrong as wrong:
        if wrong.diagnosis in ("nan", "exception", "fails-near-axis"):
            wrong.evidence += f"\nThat is for {subject}."
        raise
    return Directions(normal, samples.reshape(-1, 3), trial.alpha / len(NORMALS))


def not_unit(directions: Directions, given: dict[str, Any]) -> Wrong | None:
    lengths = np.linalg.norm(directions.vectors, axis=1)
    worst = np.argmax(np.abs(lengths - 1))
    if abs(lengths[worst] - 1) <= 1e-5:
        return None
    return Wrong(
        "not-unit",
        f"One direction has length {lengths[worst]:.5g}:"
        + table(given | {"yours": Vec3(*directions.vectors[worst])}),
        "A direction must have length 1, or every cosine taken from it is wrong.",
    )
