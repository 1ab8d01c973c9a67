"""Follow a tracer's paths through simple scenes, one bounce at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtedu.checks.exercise import Wrong
from rtedu.checks.laws.rays import Departure, Trail, watched
from rtedu.checks.remote.beside import stopwatch
from rtedu.checks.statistics import quasi
from rtedu.checks.trial import Trial
from rtedu.checks.values import grey, malformed
from rtedu.engine.language import tr
from rtedu.geometry import Ray
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

ALBEDO = Vec3(0.6, 0.4, 0.2)
SLOWEST = 0.7  # seconds for one series of paths, after which a slow tracer makes do with fewer
SIGMAS = 4.5  # by which a mean must be off before a law is said to be broken


class Path(NamedTuple):
    color: Vec3
    trail: Trail

    @property
    def departure(self) -> Departure | None:
        """The ray that leaves the first hit, if there is just one."""
        if len(self.trail) == 2 and (hit := self.trail[0][1]):
            return Departure(hit, *self.trail[1])
        return None


def follow(
    trial: Trial, scene: Scene, ray: Ray, rngs: Sequence[Rng], opens: int | None = None
) -> list[Path]:
    """A path for each generator. After `opens` rays, a path finds the sky."""
    trail: Trail = []
    paths, twin, watch = list[Path](), watched(scene, trail, opens), stopwatch()
    with trial.timed():
        for rng in rngs:
            color = grey(trial.call(twin, ray, rng))
            if isinstance(color, BaseException):
                raise trial.blame(color)
            if type(color) is not Vec3 and (wrong := malformed(color, ALBEDO)):
                raise wrong
            if not math.isfinite(sum(color)):
                raise Wrong("nan", tr("A path gives a colour that is NaN or infinite."))
            paths.append(Path(Vec3(*color), trail.copy()))
            trail.clear()
            if len(paths) % 64 == 0 and watch() > SLOWEST:
                break
    return paths


def even(count: int) -> list[Rng]:
    return [quasi.Listed(index) for index in range(count)]


def colors(paths: Sequence[Path]) -> np.ndarray:
    return np.array([tuple(path.color) for path in paths])


def differs(values: np.ndarray, right: float, floor: float = 0.005) -> bool:
    """Whether their mean is off by more than noise, and more than the share `floor`."""
    noise = SIGMAS * values.std() / math.sqrt(len(values))
    return bool(abs(values.mean() - right) > max(noise, floor * abs(right), 1e-9))


def constant(values: np.ndarray) -> float | None:
    """The value that they all have, if they do."""
    steady = len(values) and np.ptp(values) <= 1e-6 * np.abs(values).max()
    return float(values.mean()) if steady else None
