"""Vectors and scenes for the checks to try answers on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtedu.camera import Camera
from rtedu.checks import Args, rounded
from rtedu.geometry import Material, Quad, Sphere
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot, normalize

BLACK, WHITE = Vec3(0, 0, 0), Vec3(1, 1, 1)
X, Y, Z = Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)
AXES = [X, -X, Y, -Y, Z, -Z]
BLUE = Vec3(0.25, 0.45, 0.8)  # a sky that is neither black nor white, nor any ball's colour
AWAY = Vec3(3, -7, -20)  # a place for a scene that is not around the origin
TRACER = "scene, ray, rng, depth=0"


def unit(rng: np.random.Generator) -> Vec3:
    return normalize(Vec3(*rng.normal(size=3)))


def point(rng: np.random.Generator, reach: float = 3) -> Vec3:
    return Vec3(*rng.uniform(-reach, reach, 3))


def arrival(rng: np.random.Generator, low: float = 0.05, high: float = 1) -> tuple[Vec3, Vec3]:
    """A direction and a normal that faces it, with the cosine of incidence from `low` to `high`."""
    normal, other, cosine = unit(rng), unit(rng), rng.uniform(low, high)
    sideways = normalize(other - dot(other, normal) * normal)
    return np.sqrt(1 - cosine**2) * sideways - cosine * normal, normal


def moved(scene: Scene, by: Vec3) -> Scene:
    """Its spheres, quads and camera elsewhere. Near the origin, a point passes for a direction."""
    eye, spheres = scene.camera, [replace(s, center=s.center + by) for s in scene.spheres]
    camera = replace(eye, position=eye.position + by, look_at=eye.look_at + by)
    quads = [shape for shape in scene.others if isinstance(shape, Quad)]
    quads = [replace(quad, corner=quad.corner + by) for quad in quads]
    return replace(scene, shapes=(*spheres, *quads), camera=camera)


def balls(middle: Material = Material.DIFFUSE, sky: Vec3 = BLACK) -> Scene:
    """Three balls on a floor, listed neither from front to back nor from back to front."""
    spheres = [
        Sphere(Vec3(0, -1000, 0), 1000, Vec3(0.6, 0.55, 0.5)),
        Sphere(Vec3(1.1, 0.5, 1.3), 0.5, Vec3(0.1, 0.3, 0.6)),
        Sphere(Vec3(0.8, 1, -0.7), 1, Vec3(0.6, 0.5, 0.25), middle),
        Sphere(Vec3(-1, 0.8, 0.3), 0.8, Vec3(0.6, 0.15, 0.1)),
    ]
    return Scene(spheres, Camera(Vec3(-0.3, 2, 5), Vec3(0, 0.6, 0), 40), sky)


def color(rng: np.random.Generator) -> Vec3:
    return Vec3(*rng.uniform(0.1, 0.9, 3))


def looks(scene: Scene, count: int, rng: np.random.Generator) -> list[Args]:
    """A tracer's arguments, for random points of the picture."""
    viewport = scene.camera.viewport(4, 3)
    return [(scene, viewport.ray(*rng.uniform(0, (4, 3)).tolist()), Rng()) for _ in range(count)]


def huddles(materials: Sequence[Material], rng: np.random.Generator) -> list[Args]:
    """Looks at random balls that stand close enough to shadow and mirror each other."""
    cases = []
    for _ in range(3):
        spheres = [Sphere(-1000 * Y, 1000, color(rng))]
        for place in rng.permutation(6).tolist():
            radius, kind = rng.uniform(0.7, 0.95), materials[place % len(materials)]
            center = Vec3(place % 3 * 2 - 2, radius, place // 3 * 2 - 1)
            spheres.append(Sphere(center, radius, color(rng), kind))
        camera = Camera(Vec3(0, 4, 4) + point(rng, 1.5), 0.7 * Y, 40)
        cases += looks(rounded(Scene(spheres, camera, color(rng))), 40, rng)
    return cases
