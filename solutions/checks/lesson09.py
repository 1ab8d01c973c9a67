"""Reading a classical ray tracer."""

from collections.abc import Collection
from functools import partial
from itertools import product

import numpy as np

from rtedu import tracers
from rtedu.checks import Args, Cases, Exercise, slips
from rtedu.engine.language import later
from rtedu.geometry import Material, Sphere
from rtedu.optics import refract
from rtedu.scene import Scene
from rtedu.tracers.whitted_tracer import fresnel_mix, sees_light
from rtedu.vector import Vec3, dot

from . import misconceptions, traps
from .inputs import BLACK, TRACER, WHITE, Y, arrival, point, unit


def refractions(eta: float, low: float, high: float, rng: np.random.Generator) -> list[Args]:
    return [(*arrival(rng, low, high), eta * rng.uniform(0.97, 1.03)) for _ in range(12)]


def mix(direction: Vec3, normal: Vec3, slips: Collection[str] = ()) -> float:
    facing = dot(direction, normal) * (1 if "sign-flipped" in slips else -1)
    power = 5 if "fifth-power" in slips else 1 if "not-cubed" in slips else 3
    rise = (facing if "mix-reversed" in slips else 1 - facing) ** power
    if "base-as-floor" in slips:
        return max(rise, 0.1)
    return rise if "no-base" in slips else 0.1 + (1 if "over-one" in slips else 0.9) * rise


MIX_SLIPS = {
    "base-as-floor": later(
        "The tenth only acts as a floor under the cube. It should be where the rise starts from."
    ),
    "sign-flipped": later("The normal faces the ray, so d·n is negative. cos θ is not."),
    "mix-reversed": later(
        "It reflects most head on and least at a graze. Glass does the opposite."
    ),
    "not-cubed": later("It rises in a straight line, and should rise with a cube."),
    "fifth-power": later("That is Schlick's fifth power. This tracer uses a cube."),
    "no-base": later("Nothing is reflected head on, where a tenth should be."),
    "over-one": later("At a graze it reflects more light than arrives."),
}


# Whatever a sphere is made of, and whether or not it glows, it blocks the view.
KINDS = [
    (Material.DIFFUSE, BLACK),
    (Material.DIFFUSE, WHITE),
    (Material.GLASS, BLACK),
    (Material.MIRROR, BLACK),
]


def lamps(places: list[float | None], rng: np.random.Generator) -> list[Args]:
    """A point, a lamp and other balls: some aside, and one at `place` times the way there."""
    cases = []
    for turn, place in product(range(6), places):
        start, (way, _), far = point(rng), arrival(rng), 10 ** rng.uniform(-0.3, 1.3)
        aside = way.cross(unit(rng)).normalize()
        center = start + far * (way * place + 0.05 * aside if place else -aside)
        material, glow = KINDS[turn % len(KINDS)]
        spheres = [
            Sphere(start + far * way, 0.1 * far, emission=WHITE),
            Sphere(start + far * (0.5 * way + 0.4 * aside), 0.1 * far, emission=WHITE),
            Sphere(center, 0.1 * far, WHITE, material, emission=glow),
        ]
        spheres += [Sphere(start - n * far * aside, 0.2 * far) for n in range(2, rng.integers(8))]
        order = rng.permutation(len(spheres)).tolist()
        cases.append((Scene([spheres[i] for i in order]), start, order.index(0)))
    return cases


def clear_and_blocked(rng: np.random.Generator) -> list[Args]:
    """Also a large ball that just reaches the way, with its centre farther off than the lamp."""
    cases = lamps([None, 0.3, 0.7], rng)
    for _ in range(2):
        start, way = point(rng), unit(rng)
        beside = start + 2 * way + 5 * way.cross(unit(rng)).normalize()
        spheres = [Sphere(beside, 5.05), Sphere(start + 4 * way, 0.2, emission=WHITE)]
        cases.append((Scene(spheres), start, 1))
    return cases


SIGHT_SLIPS = {
    "distance-to-centre": later(
        "A sphere whose centre is beyond the lamp casts no shadow, though the ray hits it "
        "first. Which distance counts?"
    ),
    "blocker-beyond-light": traps.TRAPS["blocker-beyond-light"],
    "light-blocks-itself": (
        later(
            "It never sees the lamp, even with a clear view. Does the lamp itself count as being "
            "in the way? If not, what is returned when nothing is?"
        )
    ),
    "no-shadow-ray": later("It always sees the lamp, even through another sphere."),
    "answer-inverted": later(
        "True and False have changed places. True means that the way is clear."
    ),
}

EXERCISES = [
    Exercise(
        "refract",
        "09",
        "direction, normal, eta",
        section="The refracted direction",
        sections={
            "Trap 1: the root of a negative number": "no-total-reflection k-clamped k-absolute"
        },
        library=[refract],
        points=3,
        tests=[
            Cases(
                refract,
                {
                    later("into glass"): lambda rng: [
                        (Vec3(0.6, -0.8, 0), Y, 1 / 1.5),
                        (-Y, Y, 0.5),
                        *refractions(1 / 1.5, 0.05, 1, rng),
                    ],
                    later("out of glass"): lambda rng: [
                        (Vec3(0.6, -0.8, 0), Y, 1.0),
                        *refractions(1.5, 0.8, 1, rng),
                    ],
                    later("total internal reflection"): lambda rng: (
                        refractions(1.5, 0.05, 0.7, rng) + refractions(1.1, 0.5, 0.6, rng)
                    ),
                },
                slips(traps.bend, traps.REFRACT_SLIPS) + misconceptions.REFRACTION,
            ),
        ],
    ),
    Exercise(
        "fresnel_mix",
        "09",
        "direction, normal",
        section="The Fresnel mix",
        library=[fresnel_mix],
        tests=[
            Cases(
                fresnel_mix,
                {
                    later("head on and at a graze"): [(-Y, Y), (Vec3(1, 0, 0), Y)],
                    later("in between"): lambda rng: [arrival(rng) for _ in range(20)],
                },
                slips(mix, MIX_SLIPS),
            ),
        ],
    ),
    Exercise(
        "sees_light",
        "09",
        "scene, point, index",
        section="Hits, then shadows",
        sections={"Trap 4: a sphere behind the lamp casts a shadow": "blocker-beyond-light"},
        library=[sees_light],
        tests=[
            Cases(
                sees_light,
                {
                    later("clear and blocked views"): clear_and_blocked,
                    later("spheres beyond the lamp or behind the point"): partial(
                        lamps, [1.4, 3, -0.5, 0.5]
                    ),
                },
                slips(traps.clear_view, SIGHT_SLIPS, most=1) + misconceptions.SIGHT,
                # Many mistakes never see the lamp, but few do so when it is alone.
                probes=[(Scene([Sphere(5 * Y, 1, emission=WHITE)]), -Y, 0)],
            ),
        ],
    ),
    Exercise(
        "whitted_color",
        "09",
        TRACER,
        traps.TESTS,
        section="Four traps",
        sections={
            "Trap 1: the root of a negative number": (
                "no-total-reflection k-clamped k-absolute total-reflection-black "
                "total-reflection-dimmed"
            ),
            "Trap 2: a ray from inside misses": "centre-behind",
            "Trap 3: lamps are found by their red channel": "red-lights-only",
            "Trap 4: a sphere behind the lamp casts a shadow": "blocker-beyond-light",
        },
        points=4,
        library=[tracers.whitted],
        solution=tracers.whitted,
        required=[later("the five spheres"), later("the limit on depth")],
    ),
]
