"""Mirror."""

from collections.abc import Collection
from functools import partial

import numpy as np

from rtedu import tracers
from rtedu.checks import Args, Cases, Exercise, Mistake, Pictures, rounded, slips
from rtedu.engine.language import later
from rtedu.geometry import OFFSET, Material, Ray, Sphere
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot, normalize

from .inputs import AWAY, AXES, BLACK, BLUE, TRACER, WHITE, Y, arrival, balls, huddles, moved
from .lesson01 import sky
from .lesson02 import OFFSET_SLIPS, OFFSETS, SHADING_SLIPS, lifted, shade


def bounce(direction: Vec3, normal: Vec3, slips: Collection[str] = ()) -> Vec3:
    along = direction * normal if "componentwise-product" in slips else dot(direction, normal)
    change = along * normal * (1 if "two-missing" in slips else 2)
    result = direction + change if "sign-flipped" in slips else direction - change
    return -result if "reflection-reversed" in slips else result


REFLECT_SLIPS = {
    "sign-flipped": later("The ray is pushed further into the surface. What is the sign of d·n?"),
    "reflection-reversed": later(
        "The reflection is backwards. Is your formula for a `direction` that points towards the "
        "surface? Is each subtraction the right way round?"
    ),
    "two-missing": later(
        "The ray slides along the surface. Its part along the normal is removed, when it "
        "should be reversed."
    ),
    "componentwise-product": later(
        "`*` between vectors works per component. It is not the dot product."
    ),
}
NO_DOT_PRODUCT = [
    Mistake(
        "no-dot-product",
        later(
            "Every ray is pushed along the normal by the same amount. How far it must be pushed "
            "depends on its slant: which product measures that?"
        ),
        partial(lambda push, finish, d, normal: finish(d + push * normal), push, finish),
    )
    for push in (2, -2, 1, -1)
    for finish in (lambda v: v, normalize)
]


def mirror(
    scene: Scene,
    ray: Ray,
    rng: Rng,
    depth: int = 0,
    slips: Collection[str] = (),
    offset: float = OFFSET,
) -> Vec3:
    if depth > (10 if "limit-too-low" in slips else 100) and "no-depth-limit" not in slips:
        return BLACK
    hit = scene.intersect(ray)
    if hit is None:
        return sky(scene, slips)
    if hit.sphere.material != Material.MIRROR or "mirror-ignored" in slips:
        return shade(scene, hit, [s for s in slips if s != "no-offset"], offset)
    if "black-mirror" in slips:
        return BLACK
    onward = Ray(lifted(hit, slips, offset), bounce(ray.direction, hit.normal, slips))
    if "one-bounce" in slips:
        seen = mirror(scene, onward, rng, depth, ["mirror-ignored"], offset)
    else:
        seen = mirror(
            scene, onward, rng, depth + ("depth-not-increased" not in slips), slips, offset
        )
    return seen if "mirror-untinted" in slips else hit.sphere.color * seen


DEPTH_SLIPS = {
    "no-depth-limit": later(
        "Nothing stops a ray that is trapped between mirrors. Look at `depth`."
    ),
    "depth-not-increased": later(
        "There is a limit on `depth`, but a ray never gets nearer to it. What is passed to "
        "the next call?"
    ),
}
MIRROR_SLIPS = {
    **DEPTH_SLIPS,
    "mirror-ignored": later(
        "Mirrors are shaded as if they were diffuse. Look at the sphere's material."
    ),
    "mirror-untinted": later("A coloured mirror comes out like a white one."),
    "one-bounce": later(
        "A mirror seen in a mirror is shaded as diffuse. Which function should follow the "
        "reflected ray?"
    ),
    "limit-too-low": later("Rays are given up long before a depth of 100."),
    "no-offset": OFFSET_SLIPS["no-offset"],
    "black-mirror": later(
        "Mirrors come out black. Does the reflected ray start above the surface, and lead "
        "away from it?"
    ),
    **{name: REFLECT_SLIPS[name] for name in ("two-missing", "componentwise-product")},
    **{name: SHADING_SLIPS[name] for name in ("no-shadow-ray", "no-cosine", "black-sky")},
}


def count_bounces(
    scene: Scene, ray: Ray, depth: int = 0, slips: Collection[str] = (), offset: float = OFFSET
) -> int:
    hit = scene.intersect(ray)
    if hit is None or (depth >= 100 + ("off-by-one" in slips) and "no-depth-limit" not in slips):
        return 0
    if hit.sphere.material != Material.MIRROR:
        return int("diffuse-counted" in slips)
    onward = Ray(lifted(hit, slips, offset), reflect(ray.direction, hit.normal))
    return 1 + count_bounces(
        scene, onward, depth + ("depth-not-increased" not in slips), slips, offset
    )


COUNT_SLIPS = {
    **OFFSET_SLIPS,
    **DEPTH_SLIPS,
    "off-by-one": later("A trapped ray is counted 101 times, and the most is 100."),
    "diffuse-counted": later("Landing on a diffuse sphere is counted, but it is no reflection."),
}


def corridor(bounces: float, tint: Vec3 = WHITE) -> tuple[Scene, Ray]:
    """A ray that zigzags about this many times between two walls, down to a sunlit floor."""
    across, radius = normalize(Vec3(1, 0, -1)), 1e5
    walls = [
        Sphere(side * (radius + 0.5) * across, radius, tint, Material.MIRROR) for side in (1, -1)
    ]
    scene = Scene([*walls, Sphere(-1000 * Y, 1000, Vec3(0.8, 0.6, 0.4))])
    return rounded(scene), Ray(0.02 * bounces * Y, normalize(across - 0.02 * Y))


TRAP = rounded(Scene([Sphere(AWAY, 1, WHITE, Material.MIRROR)]))  # for a ray inside it


def one_mirror(rng: np.random.Generator) -> list[Args]:
    scenes = [rounded(moved(balls(Material.MIRROR), by), sunk=1) for by in (BLACK, AWAY)]
    pixels = rng.uniform((16, 2), (32, 20), (20, 2))
    rays = [(scene, scene.camera.ray(x, y, 40, 30)) for scene in scenes for x, y in pixels]
    # From every side, since an offset in a fixed direction does for some.
    lone = Scene([Sphere(AWAY, 1, WHITE, Material.MIRROR)])
    return [*rays, *((rounded(lone, sunk=1), Ray(AWAY - 3 * axis, axis)) for axis in AXES)]


EXERCISES = [
    Exercise(
        "reflect",
        "03",
        "direction, normal",
        section="Which way does the ray go on?",
        library=[reflect],
        tests=[
            Cases(
                reflect,
                {
                    later("a level floor"): [
                        (normalize(Vec3(3, -4, 0)), Y),
                        *((-axis, axis) for axis in AXES),
                    ],
                    later("any surface"): lambda rng: [arrival(rng) for _ in range(30)],
                },
                [*slips(bounce, REFLECT_SLIPS), *NO_DOT_PRODUCT],
            ),
        ],
    ),
    Exercise(
        "mirror_color",
        "03",
        TRACER,
        section="A function that asks itself",
        sections={
            "Which way does the ray go on?": "two-missing componentwise-product",
            "Does it always stop?": "no-depth-limit depth-not-increased limit-too-low",
        },
        points=3,
        library=[tracers.mirror],
        tests=[
            Pictures(
                mirror,
                {
                    later("a tinted mirror"): rounded(balls(Material.MIRROR, BLUE)),
                    later("no speckle"): rounded(moved(balls(Material.MIRROR), AWAY), sunk=0.5),
                    later("facing mirrors"): [
                        (*corridor(bounces), Rng()) for bounces in (2, 5, 80, 120)
                    ]
                    + [(*corridor(bounces, Vec3(0.9, 0.7, 0.5)), Rng()) for bounces in (2, 3)],
                },
                slips(mirror, MIRROR_SLIPS),
                also_right=[partial(mirror, offset=o) for o in OFFSETS],
                probes=[(*corridor(2), Rng(), 150)],
                fresh_inputs=partial(huddles, [Material.MIRROR, Material.MIRROR, Material.DIFFUSE]),
            ),
        ],
    ),
    Exercise(
        "count_bounces",
        "03",
        "scene, ray, depth=0",
        section="Does it always stop?",
        sections={"What colour is a mirror?": "no-offset offset-inwards offset-not-normal"},
        tests=[
            Cases(
                count_bounces,
                {
                    later("one mirror"): one_mirror,
                    later("facing mirrors"): [
                        corridor(bounces) for bounces in (0.2, 1, 2, 7, 30, 170)
                    ]
                    + [(TRAP, Ray(AWAY + 0.3 * Y, normalize(Vec3(1, 2, 3))))],
                },
                slips(count_bounces, COUNT_SLIPS),
                also_right=[partial(count_bounces, offset=o) for o in OFFSETS],
                probes=[(*corridor(2), 150)],
            ),
        ],
    ),
]
