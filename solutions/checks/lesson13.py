"""Making it fast."""

import math
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from rtedu.checks import Args, Cases, Exercise, Mistake, Prediction, slips
from rtedu.engine.language import later
from rtedu.geometry import Ray
from rtedu.vector import Vec3, normalize

from .inputs import point, unit
from .lesson03 import REFLECT_SLIPS


def reflect_all(
    directions: np.ndarray, normals: np.ndarray, slips: Collection[str] = ()
) -> np.ndarray:
    axis = None if "summed-over-all" in slips else 0 if "wrong-axis" in slips else 1
    along = directions * normals
    if "matrix-product" in slips:
        along = directions @ normals
    elif "every-pair" in slips:
        along = directions @ normals.T
    elif "componentwise-product" not in slips:
        along = along.sum(axis=axis, keepdims="no-keepdims" not in slips)
    change = along * normals * (1 if "two-missing" in slips else 2)
    result = directions + change if "sign-flipped" in slips else directions - change
    return -result if "reflection-reversed" in slips else result


ARRAY_SLIPS = {
    "no-keepdims": later(
        "The dot products are lined up with the columns, and not the rows. What shape must "
        "they have?"
    ),
    "wrong-axis": later("The sum runs down the columns. A dot product runs along a row."),
    "summed-over-all": later("One sum is taken over the whole array. Each row needs its own."),
    "matrix-product": later(
        "`np.dot` and `@` multiply two tables as matrices, and not row by row."
    ),
    "every-pair": later("That takes every direction with every normal. Each has only its own."),
    **REFLECT_SLIPS,
}


def rows(counts: list[int], rng: np.random.Generator) -> list[Args]:
    return [tuple(np.array([unit(rng) for _ in range(n)]) for _ in range(2)) for n in counts]


def span(ray: Ray, low: Vec3, high: Vec3, slips: Collection[str] = ()) -> tuple[float, float]:
    """When the ray's whole line enters the box, and when it leaves."""
    direction = abs(ray.direction) if "sign-dropped" in slips else ray.direction
    slabs = list(zip((low - ray.origin) / direction, (high - ray.origin) / direction, strict=True))
    slabs = slabs if "walls-not-sorted" in slips else [(min(s), max(s)) for s in slabs]
    slabs = slabs[:2] if "two-axes" in slips else slabs[2:] if "last-axis" in slips else slabs
    return max(slab[0] for slab in slabs), min(slab[1] for slab in slabs)


def hits_box(ray: Ray, low: Vec3, high: Vec3, slips: Collection[str] = ()) -> bool:
    enter, leave = span(ray, low, high, slips)
    ahead = "box-behind-counts" in slips or (enter if "inside-missed" in slips else leave) > 0
    overlap = enter < leave if "flat-boxes-lost" in slips else enter <= leave
    return (overlap and ahead) != ("answer-inverted" in slips)


def each_slab_alone(ray: Ray, low: Vec3, high: Vec3) -> bool:
    return (
        min(map(max, (low - ray.origin) / ray.direction, (high - ray.origin) / ray.direction)) > 0
    )


BOX_SLIPS = {
    "walls-not-sorted": later(
        "It loses boxes when the ray goes backwards along an axis. Which wall does such a "
        "ray meet first?"
    ),
    "box-behind-counts": later("It finds boxes that lie behind the ray. A ray has only t > 0."),
    "inside-missed": later("A ray that starts inside the box is in it, though it never enters."),
    "flat-boxes-lost": later(
        "Boxes of no thickness vanish. A ray enters and leaves such a box at the same t."
    ),
    "sign-dropped": later("Without its signs, the direction is that of another ray."),
    "two-axes": later("The z axis plays no part."),
    "last-axis": later("Only the last axis counts. The ray must be in all three slabs at once."),
    "answer-inverted": later("True and False have changed places."),
}
SLABS_APART = later("Each slab is tested alone. The ray must be in all three at the same t.")
# Some pairs of slips come to the same, so a constant answer is named first, and for what it is.
BOX_MISTAKES = [
    Mistake("always-true", later("It says True for every box."), lambda *args: True),
    Mistake("always-false", later("It says False for every box."), lambda *args: False),
    *slips(hits_box, BOX_SLIPS),
    Mistake("slabs-apart", SLABS_APART, each_slab_alone),
    Mistake(
        "slabs-apart+flat-boxes-lost",
        f"{SLABS_APART}\n{BOX_SLIPS['flat-boxes-lost']}",
        lambda ray, low, high: min(high - low) > 0 and each_slab_alone(ray, low, high),
    ),
]


def boxes(
    wanted: Callable[[bool, bool], bool], rng: np.random.Generator, count: int = 60
) -> list[Args]:
    """Rays in, through and near boxes, for which `wanted(forwards, ahead)`."""
    cases: list[Args] = []
    while len(cases) < count:
        center, half = point(rng), Vec3(*rng.uniform(0.3, 2, 3))
        # Most lines nearly meet the box, and some run almost along a wall.
        direction = normalize(unit(rng) * Vec3(*rng.choice([1, 1e-4], 3, p=[0.95, 0.05])))
        direction = abs(direction) if rng.random() < 0.4 else direction
        distance = float(rng.choice([0, 6, -6, 3000], p=[0.25, 0.4, 0.3, 0.05]))
        origin = center + half * point(rng, 1.6) - distance * direction
        args = Ray(origin, direction), center - half, center + half
        enter, leave = span(*args)
        clear = min(abs(leave - enter), abs(leave), abs(enter)) > 0.01  # right answers all agree
        if clear and wanted(min(direction) > 0, enter > 0):
            cases.append(args)
    return cases


def flat_boxes(rng: np.random.Generator) -> list[Args]:
    """Rays through and past boxes that have no thickness along one axis."""
    cases: list[Args] = []
    for place in range(30):
        flat = Vec3(*np.roll([0, 1, 1], place))
        center, half = point(rng), flat * Vec3(*rng.uniform(0.3, 2, 3))
        direction = normalize(Vec3(*rng.uniform(0.3, 1, 3) * rng.choice([-1, 1], 3)))
        target = center + half * (point(rng, 0.9) if place % 5 else Vec3(1.2, -1.2, 1.2))
        cases.append((Ray(target - 6 * direction, direction), center - half, center + half))
    return cases


# Each planted bug has a part that the other one passes.
BOX_PARTS = {
    later("boxes ahead"): lambda forwards, ahead: forwards and ahead,
    later("rays that go backwards along an axis"): lambda forwards, ahead: not forwards and ahead,
    later("boxes behind or round the origin"): lambda forwards, ahead: forwards and not ahead,
    later("both at once"): lambda forwards, ahead: not forwards and not ahead,
}

EXERCISES = [
    Exercise(
        "reflect_all",
        "13",
        "directions, normals",
        section="1. NumPy: all rays and all spheres at once",
        tests=[
            Cases(
                reflect_all,
                {
                    later("three rows"): partial(rows, [3, 3, 3]),
                    later("any number of rows"): partial(rows, [2, 1, 4, 200]),
                },
                slips(reflect_all, ARRAY_SLIPS),
                keeps_input=True,
            ),
        ],
    ),
    Exercise(
        "tree_levels",
        "13",
        None,
        section="4. Do less",
        points=1,
        tests=[
            Prediction(
                20,
                later("How many spheres are left in a box after one halving, and after two?"),
                [
                    Mistake(
                        "root-counted",
                        later("The box round them all comes before any halving."),
                        21,
                    ),
                    Mistake("stops-at-pairs", later("That leaves two spheres in each box."), 19),
                    Mistake("one-factor", later("That leaves 1024 spheres in each box."), 10),
                    Mistake(
                        "square-root", later("That is the square root. Halving is quicker."), 1024
                    ),
                    Mistake(
                        "one-halving", later("That is what one halving leaves in a box."), 2**19
                    ),
                    Mistake(
                        "every-cut", later("Count the levels, and not every box's cut."), 2**20 - 1
                    ),
                    Mistake(
                        "natural-log", later("That logarithm is not in base 2."), math.log(2**20)
                    ),
                ],
            ),
        ],
    ),
    Exercise(
        "hits_box",
        "13",
        "ray, low, high",
        section="4. Do less",
        points=3,
        required=[later("boxes ahead")],
        tests=[
            Cases(
                hits_box,
                {name: partial(boxes, wanted) for name, wanted in BOX_PARTS.items()}
                | {later("flat boxes"): flat_boxes},
                BOX_MISTAKES,
            ),
        ],
    ),
]
