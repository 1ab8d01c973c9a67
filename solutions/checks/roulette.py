"""The scenes and the mistakes for a tracer that ends its paths by Russian roulette."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

from rtedu.camera import Camera
from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.pictures import RoundedScene
from rtedu.checks.renders import View
from rtedu.checks.trial import Trial
from rtedu.checks.values import grey, malformed
from rtedu.geometry import OFFSET, Hit, Ray, Sphere
from rtedu.knob import Knob
from rtedu.rng import Rng
from rtedu.sampling import direction_about
from rtedu.scene import Scene
from rtedu.vector import Vec3

from . import paths
from .inputs import AXES, BLACK, WHITE, Y, Z, balls
from .lesson02 import OFFSET_SLIPS
from .lesson08 import DISAGREE, SKY

GLOW = Vec3(0.4, 0.5, 0.7)
WALL = Vec3(0.5, 0.4, 0.2)  # low, so that even harsh roulette has a bounded variance
PATHS = 300  # if a twentieth of them differ in length, none does so one time in five million


def views() -> dict[str, View]:
    """Diffuse spheres only. Survivors that are not divided make every one of these too dark."""
    shared = paths.views(SKY, gain=1)
    lone = shared["the furnace"].scene
    glowing = replace(lone, spheres=[replace(lone.spheres[0], emission=GLOW)])
    # Six balls seal off a room. It is large, so that few offsets cross a crease into a wall.
    room = Scene([Sphere(120 * axis, 100, WALL, emission=GLOW) for axis in AXES], Camera())
    dusk = balls(sky=0.3 * SKY)
    lamp = Sphere(5 * Y + Z, 2.5, WALL, emission=Vec3(2, 2, 2))
    return {
        "the furnace": shared["the furnace"]._replace(layers=(40, 16)),
        "a glowing ball": View(glowing, "a glowing ball", GLOW + paths.ALBEDO * SKY, (16, 4)),
        "a half-hidden sky": shared["a half-hidden sky"],
        "a closed furnace": View(room, "a closed room of glowing walls", GLOW / (1 - WALL)),
        "light between balls": View(replace(dusk, spheres=[*dusk.spheres, lamp]), "the scene"),
    }


@dataclass(frozen=True, repr=False)
class CountingScene(RoundedScene):
    """A scene that keeps the rays that it is asked about."""

    rays: list[Ray] = field(default_factory=list)

    def intersect(self, ray: Ray) -> Hit | None:
        self.rays.append(ray)
        return super().intersect(ray)


class EndsByChance:
    """Inside a closed ball all bounces are alike, so only roulette can vary a path's length."""

    names = ("paths end by chance",)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        hint = "Keep the roulette: whether a path goes on must be left to chance."
        scene, lengths = CountingScene([Sphere(BLACK, 1, WALL)], sky=WHITE), set[int]()
        for _ in range(PATHS):
            scene.rays.clear()
            try:
                color = grey(trial.value(scene, Ray(BLACK, Z), Rng(trial.new_seed())))
            except Wrong as wrong:
                # Only a path that has gone on for long shows that nothing ends it.
                if wrong.diagnosis in ("timeout", "endless-recursion") and len(scene.rays) > 100:
                    raise Wrong("no-roulette", wrong.evidence, hint) from None
                raise
            if misshapen := malformed(color, BLACK):
                raise misshapen
            lengths.add(len(scene.rays))
            if len(lengths) > 1 or trial.sampling_time() < 0:
                break
        evidence = f"Inside a closed ball, every path ends at ray number {len(scene.rays)}."
        yield None if len(lengths) > 1 else Wrong("no-roulette", evidence, hint)


# One tracer stands for every mistake. Knobs set it, so that it is compiled only once.
RIGHT = {
    "gain": 1.0,  # the mean weight of a bounce, over the surface's colour
    "spared": 0.0,  # the number of bounces before `gain` applies
    "glow": 1.0,  # what emission is multiplied by, on average
    "sky": 1.0,
    "lobe": 1.0,  # directions have a density like cos^lobe
    "cosine": 0.0,  # a bounce is also weighted by this power of the cosine
    "limit": 40.0,
    "offset": OFFSET,
}
knobs = SimpleNamespace(**{name: Knob(value) for name, value in RIGHT.items()})


def _adjustable(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    """It plays no roulette itself, since only a mistake's mean is compared."""
    light, weight = BLACK, WHITE
    for depth in range(int(knobs.limit.value) + 1):
        hit = scene.intersect(ray)
        if hit is None:
            return light + weight * scene.sky * knobs.sky.value
        light += weight * hit.sphere.emission * knobs.glow.value
        cosine = rng.random() ** (1 / (knobs.lobe.value + 1))
        weight *= hit.sphere.color * cosine**knobs.cosine.value
        weight *= knobs.gain.value if depth >= knobs.spared.value else 1.0
        direction = direction_about(hit.normal, cosine, rng.uniform(0, math.tau))
        ray = Ray(hit.position + knobs.offset.value * hit.normal, direction)
    return light


def model(**settings: float) -> Callable[[], Callable[..., Vec3]]:
    return paths.tuned(_adjustable, knobs, RIGHT | settings)


def mistakes(q: float) -> list[Mistake]:
    """Those of a roulette that paths survive with the chance `q`."""
    unweighted = "Roulette ends some paths, and those that go on do not make up for them."
    glow = "The glow is too bright. Is any of it lost when a path ends, and so to be made up for?"
    sky = "The sky is too bright. No path is ended there, so there is nothing to make up for."
    return [
        *(Mistake("survivors-not-weighted", unweighted, model(gain=q, spared=n)) for n in range(4)),
        # By the survivors, also where the answer has changed the chance.
        *(Mistake("glow-divided", glow, model(glow=2 - chance)) for chance in (q, 0.5, 0.9)),
        Mistake("glow-divided", glow, model(glow=1 / q)),  # by every path
        Mistake(
            "glow-dropped",
            "The glow is too dim. A path that ends loses it, and no other makes up for that.",
            model(glow=q),
        ),
        Mistake("sky-divided", sky, model(sky=1 / q)),
        Mistake(
            "sky-divided+survivors-not-weighted", f"{sky}\n{unweighted}", model(gain=q, sky=1 / q)
        ),
        Mistake(
            "times-survival",
            "The survivors count for less, when they should count for more.",
            model(gain=q * q),
        ),
        Mistake("divided-twice", "The ended paths are made up for twice.", model(gain=1 / q)),
    ]


CHANCES = "The chance of ending and the chance of going on have changed places somewhere."
MISTAKES = [
    *mistakes(0.8),
    Mistake("wrong-chance", CHANCES, model(gain=0.8 / 0.2)),
    Mistake("wrong-chance", CHANCES, model(gain=0.2 / 0.8)),
    Mistake(
        "plus-the-ended-share",
        "A fifth more is not enough. What must 80 paths count for, to stand for 100?",
        model(gain=0.8 * 1.2),
    ),
    Mistake("no-glow", "A sphere's emission plays no part.", model(glow=0)),
    Mistake("sampler-and-pdf-disagree", DISAGREE, model(lobe=0)),
    Mistake("sampler-and-pdf-disagree", DISAGREE, model(gain=2, cosine=1)),
    Mistake(
        "cosine-twice",
        "The cosine counts twice: in how directions are drawn, and again in the weight.",
        model(cosine=1),
    ),
    Mistake("no-offset", OFFSET_SLIPS["no-offset"], model(offset=0)),
    *(Mistake("limit-too-low", paths.TOO_SHORT, model(limit=limit)) for limit in range(1, 6)),
]
