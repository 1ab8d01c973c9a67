"""The scenes and the mistakes that the two path tracers' checks share."""

from collections.abc import Iterator

from rtedu.camera import Camera
from rtedu.checks import Mistake, Trial, View, Weighting, Wrong, describe, grey, rounded, same
from rtedu.engine.language import later, tr
from rtedu.geometry import Material, Ray, Sphere
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

from .inputs import BLACK, WHITE, X, Y, Z, balls

ALBEDO = Vec3(0.6, 0.4, 0.2)  # low, or a uniform sampler's variance would have no bound
# What a tracer returns at its limit still shows through 100 such mirrors, and roulette that goes
# by the colour still ends a path long before Python's stack does.
BRIGHT = 0.97 * WHITE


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
        later("the furnace"): View(lone, later("a lone ball under an even sky"), lit, (40, 32)),
        later("a mirror"): View(
            shaded(Material.MIRROR), later("a mirror that shows the sky"), ALBEDO * sky, (2, 2)
        ),
        later("a half-hidden sky"): View(
            shaded(Material.DIFFUSE), later("the floor under a black ball"), lit / 2, (16, 4)
        ),
        later("long paths"): View(far, later("a floor seen through six mirrors"), lit, (6, 2)),
        later("light between balls"): View(balls(Material.MIRROR, sky), later("the scene")),
    }


class Trapped:
    """A ray inside a closed ball never finds the sky, so only a limit or roulette can end it."""

    names = (later("a trapped ray"),)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        rng = Rng(trial.new_seed())
        scene, shiny = (
            rounded(Scene([Sphere(BLACK, 1, *surface)], sky=WHITE))
            for surface in ([ALBEDO], [BRIGHT, Material.MIRROR])
        )
        try:
            seen = [grey(trial.value(each, Ray(BLACK, Z), rng)) for each in (scene, shiny)]
        except Wrong as wrong:
            hint = tr(
                "A trapped ray is followed without end. Is `depth` both tested and increased?"
            )
            endless = wrong.diagnosis in ("timeout", "endless-recursion")
            raise (Wrong("no-depth-limit", wrong.evidence, hint) if endless else wrong) from None
        # Roulette may end any one ray, but an answer that is always black has shown nothing.
        outside = (grey(trial.value(scene, Ray(2 * Z, Z), rng)) for _ in range(100))
        if lit := [color for color in seen if not same(color, BLACK, 0.005)]:
            yield Wrong(
                "mismatch",
                tr(
                    "Inside a closed ball, where all is dark, it sees {inside}.",
                    inside=describe(lit[0]),
                ),
            )
        elif all(same(color, BLACK, 0) for color in outside):
            yield Wrong(
                "mismatch", tr("Even a ray that goes straight to the sky comes back black.")
            )
        else:
            yield None


def common_mistakes(gain: float) -> list[Mistake]:
    """Names for weightings that are measured, in a tracer whose bounces should weigh `gain`."""
    twice = later("The cosine counts twice.")
    return [
        Mistake("no-cosine", later("The cosine is left out."), Weighting(0, 2 * gain, 0)),
        Mistake("cosine-twice", twice, Weighting(0, 2 * gain, 2)),
        Mistake("cosine-twice", twice, Weighting(1, gain, 1)),
    ]
