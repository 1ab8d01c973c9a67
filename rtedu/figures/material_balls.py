"""Three balls in a studio, to try materials on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rtedu import Camera, Environment, Hit, Rng, Scene, Sphere, Vec3, assets, dot, reflect, render
from rtedu.display.showing import Picture, show
from rtedu.engine.language import later, tr, translated
from rtedu.sampling import direction_about

COLORS = Vec3(0.85, 0.15, 0.1), Vec3(0.95, 0.7, 0.25), Vec3(0.15, 0.4, 0.85)


def material_balls(
    materials: Sequence[Any], alt: str = later("Three balls in your material")
) -> Picture:
    """A red, a yellow and a blue ball of these three materials, by `tracers.path`."""
    balls = [
        Sphere(Vec3(1.1 * (k - 1), 0.5, 0), 0.5, color, material)
        for k, (color, material) in enumerate(zip(COLORS, materials, strict=True))
    ]
    floor = Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.35, 0.35, 0.35))
    camera = Camera(Vec3(0, 2.5, 7), Vec3(0, 0.45, 0), 12)
    scene = Scene([floor, *balls], camera, environment=Environment(assets.studio()))
    return show(
        render(scene, width=560, height=230, sampler="sobol").tone_mapped(), translated(alt)
    )


@dataclass(frozen=True)
class _Lobe:
    """The look of Phong's lobe, as a bare recipe for bouncing."""

    exponent: float

    def scatter(self, hit: Hit, outgoing: Vec3, rng: Rng) -> tuple[Vec3, Vec3]:
        cosine = math.exp(math.log(1 - rng.random()) / (self.exponent + 1))
        incoming = direction_about(reflect(-outgoing, hit.normal), cosine, math.tau * rng.random())
        gain = 1 + 1 / (self.exponent + 1)
        return incoming, gain * max(dot(incoming, hit.normal), 0.0) * hit.color


def phong_target() -> Picture:
    alt = tr("The target: three glossy balls with dark rims, each shinier than the last")
    return material_balls([_Lobe(5), _Lobe(50), _Lobe(1000)], alt)
