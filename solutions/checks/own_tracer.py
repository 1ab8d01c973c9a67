"""The learner's whole tracer, on the library's scenes turned into plain lists."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from rtedu import tracers
from rtedu.checks import Args, Exercise, Mistake, Renders, Rules, View, Wrong, describe, same
from rtedu.engine.language import later, tr
from rtedu.geometry import OFFSET, Material, Ray, Sphere
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.sampling import random_hemisphere
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot

from . import paths
from .inputs import BLACK, WHITE, X
from .own_classes import Kit, Used
from .own_vector import components

SKY, GLOW = Vec3(1.25, 0.75, 0.5), Vec3(2, 4, 3)
SHARED = "the furnace", "a mirror", "a half-hidden sky", "long paths", "light between balls"


def _views() -> dict[str, View]:
    """Each has a sky of its own, by which `tracing` tells their scenes apart."""
    views = {name: paths.views(SKY + n / 8 * X, gain=1)[name] for n, name in enumerate(SHARED, 1)}
    shaded = paths.views(SKY, gain=1)["a half-hidden sky"]
    floor, ball = shaded.scene.spheres
    lit = shaded.scene.with_shapes([floor, replace(ball, emission=GLOW)])
    lamp = View(lit, later("the floor under a lamp"), paths.ALBEDO * (SKY + GLOW) / 2, (16, 4))
    *simple, whole = views.items()  # a verdict shows the last one's picture
    return dict([*simple, (later("a lamp"), lamp), whole])


VIEWS = _views()


def described(sphere: Sphere, kit: Kit) -> Args:
    if max(sphere.emission) > 0:
        return kit.vector(sphere.center), sphere.radius, kit.vector(sphere.emission), "lamp"
    kind = "mirror" if sphere.material == Material.MIRROR else "matte"
    return kit.vector(sphere.center), sphere.radius, kit.vector(sphere.color), kind


def arguments(scene: Scene, kit: Kit) -> Args:
    return [described(sphere, kit) for sphere in scene.spheres], kit.vector(scene.sky)


def tracing(PathTracer: Any, kit: Kit) -> Callable[..., Any]:
    scenes = [view.scene for view in VIEWS.values()]
    skies = [scene.sky.x for scene in scenes]
    made = [PathTracer(*arguments(scene, kit)) for scene in scenes]

    def tracer(scene: Scene, ray: Ray, rng: Rng) -> Any:
        own = made[skies.index(scene.sky.x)]
        color = own.radiance(kit.ray(ray.origin, ray.direction), rng)
        return None if color is None else Vec3(color.x, color.y, color.z)

    return tracer


def model(slips: Collection[str]) -> Callable[..., Vec3]:
    half, flat, twice, dark, untinted, dull, white = (name in slips for name in SLIPS)

    def tracer(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
        weight = WHITE
        for _ in range(100):
            hit = scene.intersect(ray)
            if hit is None:
                return weight * (WHITE if white else scene.sky)
            if max(hit.sphere.emission) > 0:
                return BLACK if dark else weight * hit.sphere.emission
            if hit.sphere.material == Material.MIRROR and not dull:
                direction = reflect(ray.direction, hit.normal)
                weight = weight * (WHITE if untinted else hit.sphere.color)
            else:
                direction = random_hemisphere(hit.normal, rng)
                gain = 1.0 if flat else dot(direction, hit.normal) * (1 if half else 2)
                gain *= dot(direction, hit.normal) if twice else 1.0
                weight = weight * hit.sphere.color * gain
            ray = Ray(hit.position + OFFSET * hit.normal, direction)
        return BLACK

    return tracer


SLIPS = {
    "no-brdf-or-pdf": later(
        "A matte bounce is half as bright as it should be. Are its directions uniform? Those "
        "weigh 2ρ cos θ."
    ),
    "no-cosine": later(
        "Matte bounces go in uniform directions, and yet their weight has no cosine."
    ),
    "cosine-twice": later("The cosine counts twice."),
    "lamp-dark": later(
        "Next to none of the lamp's light arrives. A path that ends on a lamp must bring its "
        "whole colour back."
    ),
    "mirror-untinted": later("A coloured mirror comes out like a white one."),
    "mirror-ignored": later(
        'Mirrors scatter as if they were matte. What happens to a ball whose kind is `"mirror"`?'
    ),
    "white-sky": later("A ray that escapes comes back white, whatever sky the tracer was given."),
}
FACING = Scene([Sphere(x * X, 1, paths.BRIGHT, Material.MIRROR) for x in (2, -2)], sky=WHITE)


def trapping(PathTracer: Any, kit: Kit) -> Callable[..., Any]:
    def trapped() -> Any:
        tracer = PathTracer(*arguments(FACING, kit))
        try:
            return components(tracer.radiance(kit.ray(BLACK, X), Rng()))
        except RecursionError:
            return ...

    return trapped


def ends_in_black(color: Any) -> Wrong | None:
    if color is ...:
        return Wrong(
            "no-depth-limit",
            tr("Between two mirrors that face each other, it calls itself until Python gives up."),
            tr("Is the depth both tested and increased?"),
        )
    if same(color, BLACK, 0.005):
        return None
    return Wrong(
        "mismatch", tr("A ray that is trapped between mirrors sees {color}.", color=describe(color))
    )


MISTAKES = [Mistake(name, hint, partial(model, [name])) for name, hint in SLIPS.items()]
PATH_TRACER = Exercise(
    "PathTracer",
    "14",
    "balls, sky",
    [
        Used(
            partial(arguments, FACING), tracing, Renders(tracers.path, VIEWS, MISTAKES, laws=None)
        ),
        Used(
            partial(arguments, FACING),
            trapping,
            Rules([()], {later("a trapped ray"): ends_in_black}),
        ),
    ],
    points=5,
    library=[tracers.uniform_path, tracers.path, Scene.intersect],
    required=["a trapped ray"],
    section="The tracer",
)
