"""The scenes and the mistakes that the two path tracers' checks share."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace

from rtedu.camera import Camera
from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.pictures import rounded
from rtedu.checks.renders import View
from rtedu.checks.trial import Trial
from rtedu.checks.values import describe, grey, same
from rtedu.geometry import OFFSET, Material, Ray, Sphere
from rtedu.knob import Knob
from rtedu.optics import reflect
from rtedu.rng import Rng
from rtedu.sampling import direction_about
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot

from .inputs import BLACK, WHITE, X, Y, Z, balls
from .lesson02 import OFFSET_SLIPS
from .lesson03 import MIRROR_SLIPS

ALBEDO = Vec3(0.6, 0.4, 0.2)  # low, or a uniform sampler's variance would have no bound


def views(sky: Vec3, gain: float) -> dict[str, View]:
    """Scenes for a tracer whose diffuse bounces weigh `gain` times what physics says."""
    lone = Scene([Sphere(BLACK, 1, ALBEDO)], Camera(Vec3(-1, 1, 1), BLACK, 42), sky)

    # The camera sees one spot of the floor. A black ball hides the sky within 45° of its normal,
    # which is where sin² 45° = 1/2 of its light would come from.
    def shaded(floor: Material) -> Scene:
        spheres = [Sphere(-1000 * Y, 1000, ALBEDO, floor), Sphere(100 * Y, 100 * 0.5**0.5, BLACK)]
        return Scene(spheres, Camera(Vec3(4, 1, 0), BLACK, 0.1), sky)

    # Each ray bounces six times between two white mirrors, then falls to a floor far below.
    pair = [Sphere(side * 1.05 * X, 1, WHITE, Material.MIRROR) for side in (1, -1)]
    far = Scene([*pair, Sphere(-10200 * Y, 10000, ALBEDO)], Camera(BLACK, X - 0.16 * Y, 0.01), sky)

    lit = gain * ALBEDO * sky
    return {
        "the furnace": View(lone, "a lone ball under an even sky", lit, (40, 32)),
        "a mirror": View(
            shaded(Material.MIRROR), "a mirror that shows the sky", ALBEDO * sky, (2, 2)
        ),
        "a half-hidden sky": View(
            shaded(Material.DIFFUSE), "the floor under a black ball", lit / 2, (16, 4)
        ),
        "long paths": View(far, "a floor seen through six mirrors", lit, (6, 2), never_black=True),
        "light between balls": View(balls(Material.MIRROR, sky), "the scene"),
    }


class Trapped:
    """A ray inside a closed ball never finds the sky, so only a limit or roulette can end it."""

    names = ("a trapped ray",)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        scene, rng = rounded(Scene([Sphere(BLACK, 1, ALBEDO)], sky=WHITE)), Rng(trial.new_seed())
        try:
            inside = grey(trial.value(scene, Ray(BLACK, Z), rng))
        except Wrong as wrong:
            hint = "A trapped ray is followed without end. Is `depth` both tested and increased?"
            endless = wrong.diagnosis in ("timeout", "endless-recursion")
            raise (Wrong("no-depth-limit", wrong.evidence, hint) if endless else wrong) from None
        # Roulette may end any one ray, but an answer that is always black has shown nothing.
        outside = (grey(trial.value(scene, Ray(2 * Z, Z), rng)) for _ in range(100))
        if not same(inside, BLACK, 0.005):
            yield Wrong(
                "mismatch", f"Inside a closed ball, where all is dark, it sees {describe(inside)}."
            )
        elif all(same(color, BLACK, 0) for color in outside):
            yield Wrong("mismatch", "Even a ray that goes straight to the sky comes back black.")
        else:
            yield None


# One tracer stands for every mistake. Knobs set it, so that it is compiled only once.
RIGHT = {
    "gain": 1.0,  # a diffuse bounce weighs 2 × gain × cos^cosine × color^tint
    "cosine": 1.0,
    "arriving": 0.0,  # 1 takes that cosine from the ray that arrives
    "tint": 1.0,
    "lobe": 0.0,  # directions have a density like cos^lobe; at -1, their angle is uniform
    "mirrors": 1.0,
    "mirror_tint": 1.0,
    "mirror_cosine": 0.0,
    "limit": 100.0,
    "offset": OFFSET,
    "sky": 1.0,  # a power, so that 0 makes the sky white
    "indirect": 1.0,  # the share of light that one surface passes to a diffuse one
}
knobs = SimpleNamespace(**{name: Knob(value) for name, value in RIGHT.items()})


def _adjustable(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    weight, scattered = WHITE, False
    for _ in range(int(knobs.limit.value) + 1):
        hit = scene.intersect(ray)
        if hit is None:
            return weight * scene.sky**knobs.sky.value
        if scattered:
            weight *= knobs.indirect.value
        if hit.sphere.material == Material.MIRROR and knobs.mirrors.value > 0:
            direction = reflect(ray.direction, hit.normal)
            weight *= hit.sphere.color**knobs.mirror_tint.value
            weight *= abs(dot(direction, hit.normal)) ** knobs.mirror_cosine.value
        else:
            u, lobe, scattered = rng.random(), knobs.lobe.value, True
            cosine = math.cos(u * math.pi / 2) if lobe < 0 else u ** (1 / (lobe + 1))
            direction = direction_about(hit.normal, cosine, 2 * math.pi * rng.random())
            if knobs.arriving.value > 0:
                cosine = -dot(ray.direction, hit.normal)
            weight *= 2 * knobs.gain.value * cosine**knobs.cosine.value
            weight *= hit.sphere.color**knobs.tint.value
        ray = Ray(hit.position + knobs.offset.value * hit.normal, direction)
    return BLACK


def tuned(
    tracer: Callable[..., Vec3], dials: SimpleNamespace, settings: dict[str, float]
) -> Callable[[], Callable[..., Vec3]]:
    """A function that sets the knobs in `dials`, and returns the `tracer` that reads them."""

    def tune() -> Callable[..., Vec3]:
        for name, value in settings.items():
            getattr(dials, name).value = float(value)
        return tracer

    return tune


def model(**settings: float) -> Callable[[], Callable[..., Vec3]]:
    """The model of a mistake: a path tracer that differs from the right one by `settings`."""
    return tuned(_adjustable, knobs, RIGHT | settings)


TOO_SHORT = "Paths are cut off after a few bounces, and the light of longer ones is lost."


def common_mistakes(gain: float) -> list[Mistake]:
    like = partial(model, gain=gain)
    one_bounce = "Light reaches a surface only straight from the sky, never by way of another."
    return [
        Mistake("no-cosine", "That is what happens when the cosine is left out.", like(cosine=0)),
        Mistake(
            "cosine-twice",
            "That is what happens when the cosine counts twice: in the weight, and again "
            "there or in how directions are drawn.",
            like(cosine=2),
        ),
        Mistake(
            "arriving-cosine",
            "The cosine is that of the ray from the eye. Which ray brings the light?",
            like(arriving=1),
        ),
        Mistake("color-lost", "The surface's colour plays no part in the bounce.", like(tint=0)),
        Mistake(
            "color-twice", "The surface's colour is applied twice in one bounce.", like(tint=2)
        ),
        Mistake(
            "theta-uniform",
            "The directions crowd round the normal, as they do when θ itself is drawn uniformly.",
            like(lobe=-1),
        ),
        Mistake("no-offset", OFFSET_SLIPS["no-offset"], like(offset=0)),
        Mistake(
            "mirror-ignored",
            "Mirrors act as if they were diffuse. A mirror has its own direction, and also its "
            "own weight, with no cosine and no pdf.",
            like(mirrors=0),
        ),
        Mistake("mirror-untinted", MIRROR_SLIPS["mirror-untinted"], like(mirror_tint=0)),
        Mistake(
            "mirror-cosine",
            "A mirror sends on all that its colour allows, at any slant. The cosine is "
            "for diffuse bounces.",
            like(mirror_cosine=1),
        ),
        Mistake("one-bounce", one_bounce, like(limit=1)),
        Mistake("one-bounce", one_bounce, like(indirect=0)),
        *(Mistake("limit-too-low", TOO_SHORT, like(limit=limit)) for limit in (2, 3, 5)),
    ]
