"""Which shapes cast caustics: bright light that arrives by way of glass or a mirror.

No shadow ray can find a caustic, and a bounce that does is rare and very bright: a firefly. So
`tracers/caustic_sampler.py` sends extra rays at the shapes that are found here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rtedu.environment import Environment
from rtedu.lamps import Lamps
from rtedu.materials import Glass
from rtedu.shape import Shape
from rtedu.vector import Vec3, dot, length, normalize

MOST_TARGETS = 6  # with more smooth shapes, the extra rays cost more than they save
MOST_RAYS = 12.0
BOOST = 0.15  # a target's boost, per unit of unevenness in the light that reaches it
FOCUS = 8.0  # times as many rays leave a point on which glass focuses a lamp


@dataclass(frozen=True)
class Target:
    """A ball round a smooth shape. It gets `boost` times as many rays as it would by chance."""

    center: Vec3
    radius: float
    boost: float
    focused: tuple[Vec3, ...]  # the directions to the lamps whose light it gathers behind it

    def cone(self, point: Vec3) -> tuple[Vec3, float, float]:
        """Seen from `point`: its axis, 1 - cos(half angle), and how many rays it deserves."""
        offset = self.center - point
        inverse = 1 / math.sqrt(dot(offset, offset) + 1e-300)
        sine, axis = self.radius * inverse, offset * inverse
        rays = self.boost * sine * sine
        for direction in self.focused:
            rays *= FOCUS if dot(axis, direction) > 1 - 0.4 * sine * sine else 1.0
        size = 1 - math.sqrt(1 - sine * sine) if sine < 1 else 2.0
        return axis, max(size, 1e-12), min(rays, MOST_RAYS)


def target_pdf(targets: Sequence[Target], point: Vec3, direction: Vec3) -> float:
    """How many extra rays leave `point` along `direction`, per solid angle."""
    total = 0.0
    for target in targets:
        axis, size, rays = target.cone(point)
        total += rays / (2 * math.pi * size) if 1 - dot(axis, direction) <= size else 0.0
    return total


def find_targets(
    shapes: Sequence[Shape], lamps: Lamps | None, environment: Environment | None, sky: Vec3
) -> tuple[Target, ...]:
    """The smooth shapes that are lit unevenly enough to make fireflies."""
    if lamps is None and environment is None:
        return ()
    smooth = [shape for shape in shapes if hasattr(shape.bsdf, "scatter")]
    targets = []
    for shape in smooth if len(smooth) <= MOST_TARGETS else ():
        low, high = (Vec3(*corner) for corner in shape.bounds())
        center = (low + high) / 2
        # The mean radiance that arrives there, and what each source adds to its mean square.
        mean, sources = (
            sum(sky) / 3 + 1e-100,
            [environment.peak_and_mean_square] if environment else [],
        )
        for lamp, place in zip(lamps.all, lamps.centers, strict=True) if lamps else ():
            fraction = min(lamp.area / (16 * math.pi * (length(place - center) ** 2 + 1e-12)), 0.5)
            mean += fraction * (radiance := sum(lamp.shape.emission) / 3)
            sources.append((normalize(place - center), fraction * radiance**2))
        square = sum(part for _, part in sources)
        unevenness = math.sqrt(square) / mean  # 1 under an even sky
        if unevenness > 1.8 and max(high - low) < 1e9:
            boost = min(max(BOOST * unevenness, 1.0), 20.0)
            strong = tuple(direction for direction, part in sources if part > 0.1 * square)
            focused = strong if isinstance(shape.bsdf, Glass) else ()
            targets.append(Target(center, max(high - low) / 2, boost, focused))
    return tuple(targets)
