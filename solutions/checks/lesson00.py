"""Rays, camera, spheres."""

import math
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from rtedu.camera import Camera, Viewport
from rtedu.checks import Args, Cases, Exercise, Mistake, slips
from rtedu.engine.language import later
from rtedu.geometry import Ray, Sphere, hit_sphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot, length, normalize

from . import misconceptions
from .inputs import X, Z, point, unit

ORIGIN = Vec3(0, 0, 0)


def pixel_direction(
    x: int, y: int, width: int, height: int, fov: float, slips: Collection[str] = ()
) -> Vec3:
    half = 0 if "pixel-corner" in slips else 0.5
    across, up = 2 * (x + half) / width - 1, 1 - 2 * (y + half) / height
    angle = fov if "degrees-as-radians" in slips else math.radians(fov)
    scale = math.tan(angle if "fov-not-halved" in slips else angle / 2)
    aspect = height / width if "aspect-inverted" in slips else width / height
    across *= 1 if "no-aspect-ratio" in slips else aspect
    up *= -1 if "upside-down" in slips else 1
    even = "even-angles" in slips
    across, up = (math.tan(way * angle / 2) if even else way * scale for way in (across, up))
    if "aspect-in-the-angle" in slips:
        across *= math.tan(aspect * angle / 2) / (aspect * scale)
    direction = Vec3(across, up, 1 if "looks-backwards" in slips else -1)
    if "fov-horizontal" in slips:
        direction /= Vec3(aspect, aspect, 1)
    return direction if "not-unit" in slips else normalize(direction)


CAMERA_SLIPS = {
    "even-angles": later(
        "The pixels are evenly spaced in angle. They should be evenly spaced on a flat plane."
    ),
    "aspect-in-the-angle": later(
        "The aspect ratio scales the angle of view. It is a ratio of lengths on the image plane."
    ),
    "upside-down": later("The picture is upside down. Rows count downwards, but y points up."),
    "no-aspect-ratio": later("The pixels are not square. A wide picture needs a wide image plane."),
    "aspect-inverted": later("The aspect ratio is upside down: a wide picture gets a narrow view."),
    "fov-horizontal": later(
        "This takes `fov` across the picture. It is the vertical field of view."
    ),
    "degrees-as-radians": later("`fov` is in degrees, and this takes it for radians."),
    "fov-not-halved": later("`fov` runs from top to bottom. How much of it lies above the centre?"),
    "not-unit": later("The direction points the right way, but its length is not 1."),
    "pixel-corner": later("The ray goes through the pixel's corner. Where is its centre?"),
    "looks-backwards": later("The camera looks along +z, away from the scene."),
}


def pixels(width: int, height: int, fov: float) -> list[Args]:
    places = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1), (width // 2, 1)]
    return [(x, y, width, height, fov) for x, y in places]


def any_pixels(rng: np.random.Generator) -> list[Args]:
    sizes = rng.integers(1, 900, (20, 2)).tolist()
    return [(*rng.integers((w, h)).tolist(), w, h, rng.uniform(10, 150)) for w, h in sizes]


def sphere_distance(ray: Ray, center: Vec3, radius: float, slips: Collection[str] = ()) -> float:
    along = dot(center - ray.origin, ray.direction)
    squared = radius if "radius-not-squared" in slips else radius**2
    chord = squared - length(center - ray.origin) ** 2 + along**2
    if chord < 0 and "misses-not-tested" not in slips:
        return math.inf
    if along < 0 and "centre-behind" in slips:
        return math.inf
    if "sign-flipped" in slips:
        along = -along
    if "whole-radius" in slips:
        chord = radius**2
    roots = [along - math.sqrt(chord), along + math.sqrt(chord)]
    if "far-root-first" in slips:
        roots.reverse()
    if "far-root-ignored" in slips:
        roots.pop()
    if "hits-behind" in slips:
        return roots[0]
    if "negative-near-root" in slips and roots[-1] > 0:
        return roots[0]
    if "far-root-behind" in slips:
        return roots[0] if roots[0] > 0 else roots[-1]
    return next((t for t in roots if t > 0 or (t == 0 and "zero-counts" in slips)), math.inf)


BEHIND = later("A negative t is behind the ray's origin, where the ray never goes.")
CENTRE_BEHIND = later(
    "It gives up when the sphere's centre is behind the ray. From inside, can it miss?"
)
SPHERE_SLIPS = {
    "hits-behind": later("{behind} Look at the sign of each root.", behind=BEHIND),
    "far-root-behind": later("{behind} The far root can be negative too.", behind=BEHIND),
    "far-root-ignored": later(
        "From inside a sphere the near root is negative. What of the other one?"
    ),
    "negative-near-root": later(
        "{behind} From inside a sphere, that is where the near root lies.", behind=BEHIND
    ),
    "far-root-first": later(
        "This finds where the ray leaves the sphere. Which root is the smaller?"
    ),
    "centre-behind": CENTRE_BEHIND,
    "sign-flipped": later(
        "The roots have the wrong sign, as if the ray ran backwards. Which way does the vector "
        "between the origin and the centre point, and does your formula expect that?"
    ),
    "radius-not-squared": later(
        "This is right only for a radius of 1. Is the radius squared where it should be?"
    ),
    "whole-radius": later(
        "The surface is a whole radius from the closest point only if the ray meets the centre."
    ),
    "misses-not-tested": later(
        "A ray that passes by has a negative discriminant, with no square root."
    ),
    "zero-counts": later(
        "A ray that starts on the surface has a root at t = 0, and t must be above 0."
    ),
}


def aimed(rng: np.random.Generator, *distances: float) -> list[Args]:
    """Rays with a sphere at about these many radii in front: half of them in line, half not."""
    cases = []
    for distance in distances * 8:
        ray, radius = Ray(point(rng), unit(rng)), rng.uniform(0.3, 3)
        aside = rng.choice([0.5, 0.5, 2]) * unit(rng)
        cases.append((ray, ray.at(distance * radius) + radius * aside, radius))
    return cases


def close_calls(rng: np.random.Generator) -> list[Args]:
    """Rays that pass just inside and just outside the outlines of small and large spheres."""
    cases = []
    for radius, share in product((0.05, 0.4, 3.0, 60.0), (0.9, 0.99, 1.01, 1.1)):
        ray = Ray(point(rng), unit(rng))
        aside = normalize(ray.direction.cross(unit(rng)))
        cases.append((ray, ray.at(rng.uniform(2, 6) * radius) + share * radius * aside, radius))
    return cases


def by_the_wall(gap: float, side: int) -> Args:
    """A ray that starts `gap` outside a sphere's wall. The centre is ahead if `side` is 1."""
    return AHEAD, -side * (2 + gap) * Z, 2.0


def nearest_sphere(ray: Ray, spheres: Sequence[Sphere], slips: Collection[str] = ()) -> int | None:
    distances = {i: hit_sphere(ray, s.center, s.radius) for i, s in enumerate(spheres)}
    hits = [i for i, t in distances.items() if t < math.inf]
    if "nearest-centre" in slips:
        distances = {i: length(s.center - ray.origin) for i, s in enumerate(spheres)}
    if not hits:
        return 0 if "miss-not-none" in slips else None
    if "first-hit" in slips or "last-hit" in slips:
        return hits[0 if "first-hit" in slips else -1]
    return (max if "farthest-hit" in slips else min)(hits, key=distances.__getitem__)


NEAREST_SLIPS = {
    "first-hit": (
        later("This is the first sphere in the list that the ray hits. A later one may be nearer.")
    ),
    "last-hit": later("This is the last sphere in the list that the ray hits. Is the best t kept?"),
    "farthest-hit": later("This is the farthest sphere that the ray hits. Look at the comparison."),
    "nearest-centre": later("The nearest centre need not belong to the nearest surface."),
    "miss-not-none": later("A ray that hits nothing is given sphere 0."),
}


def shuffled(rng: np.random.Generator) -> list[Args]:
    def row(ray: Ray) -> tuple[Sphere, ...]:
        places = rng.uniform(-6, 15, 5)
        return tuple(Sphere(ray.at(t) + point(rng, 1), rng.uniform(0.5, 4)) for t in places)

    return [(ray, row(ray)) for ray in (Ray(point(rng), unit(rng)) for _ in range(80))]


AHEAD = Ray(ORIGIN, -Z)
NEAR, FAR, ASIDE = Sphere(-3 * Z, 1), Sphere(-9 * Z, 2), Sphere(5 * X, 1)

EXERCISES = [
    Exercise(
        "pixel_direction",
        "00",
        "x, y, width, height, fov",
        section="The direction of pixel $(x, y)$",
        library=[Camera.ray, Viewport.ray],
        tests=[
            Cases(
                pixel_direction,
                {
                    later("a square picture"): pixels(4, 4, 90),
                    later("wide and tall pictures"): pixels(8, 4, 90) + pixels(3, 5, 90),
                    later("any field of view"): any_pixels,
                },
                slips(pixel_direction, CAMERA_SLIPS, most=3) + misconceptions.CAMERA,
            ),
        ],
    ),
    Exercise(
        "hit_sphere",
        "00",
        "ray, center, radius",
        section="Where does a ray meet a sphere?",
        sections={
            "Which root?": (
                "centre-behind far-root-behind far-root-first far-root-ignored hits-behind"
            )
        },
        library=[hit_sphere],
        tests=[
            Cases(
                hit_sphere,
                {
                    later("spheres in front"): lambda rng: [
                        (AHEAD, -5 * Z, 2.0),
                        *aimed(rng, 4, 40),
                        *close_calls(rng),
                        by_the_wall(0.02, 1),
                    ],
                    later("spheres behind"): lambda rng: [
                        (AHEAD, 5 * Z, 2.0),
                        *aimed(rng, -4, 4),
                        by_the_wall(0.02, -1),
                    ],
                    later("rays from inside"): lambda rng: [
                        (AHEAD, ORIGIN, 2.0),
                        (AHEAD, Z, 2.0),
                        (AHEAD, -2 * Z, 2.0),
                        *aimed(rng, -0.4, 0.4),
                        by_the_wall(-0.02, 1),
                        by_the_wall(-0.02, -1),
                    ],
                },
                [
                    *slips(sphere_distance, SPHERE_SLIPS),
                    *misconceptions.SPHERE,
                    *(
                        Mistake(
                            "miss-not-inf",
                            later("A miss must be `math.inf`, so that every hit is nearer."),
                            lambda *args, miss=miss: (
                                t if (t := hit_sphere(*args)) < math.inf else miss
                            ),
                        )
                        for miss in (None, -1, 0)
                    ),
                ],
            ),
        ],
    ),
    Exercise(
        "nearest_sphere",
        "00",
        "ray, spheres",
        section="Which root?",
        library=[Scene.intersect],
        required=[later("one hit or none")],
        tests=[
            Cases(
                nearest_sphere,
                {
                    later("one hit or none"): [
                        (AHEAD, (ASIDE, NEAR)),
                        (AHEAD, (NEAR,)),
                        (AHEAD, (ASIDE,)),
                        (AHEAD, ()),
                    ],
                    later("spheres in any order"): lambda rng: [
                        (AHEAD, (FAR, NEAR)),
                        (AHEAD, (NEAR, FAR)),
                        (AHEAD, (Sphere(-900 * Z, 50), Sphere(-600 * Z, 50))),
                        *shuffled(rng),
                    ],
                },
                slips(nearest_sphere, NEAREST_SLIPS) + misconceptions.NEAREST,
            ),
        ],
    ),
]
