"""A learner's bounding volume hierarchy, judged by its hits and by the tests that it takes.

The search is handed the two tests as functions, so a tree of any form can be watched at work.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rtedu import assets
from rtedu.checks import Trial, Wrong, malformed, same, table
from rtedu.engine.language import later, tr
from rtedu.geometry import Ray, hit_triangle
from rtedu.vector import Vec3, normalize

from .inputs import X, Y, Z, point, unit

Triangle = tuple[Vec3, Vec3, Vec3]
BUDGET = 120  # tests for the average ray


@dataclass
class Search:
    """One ray's search, and all that it asked."""

    ray: Ray
    result: Any = None
    boxes: int = 0
    tested: list[tuple[Triangle, float]] = field(default_factory=list)

    def hit_box(self, ray: Ray, low: Any, high: Any) -> float:
        self.boxes += 1
        enter, leave = 0.0, math.inf
        for start, step, near, far in zip(ray.origin, ray.direction, low, high, strict=True):
            step = step or 1e-30
            ends = (near - 1e-9 - start) / step, (far + 1e-9 - start) / step
            enter, leave = max(enter, min(ends)), min(leave, max(ends))
        return enter if enter <= leave else math.inf

    def hit_triangle(self, ray: Ray, a: Any, b: Any, c: Any) -> float:
        corners = Vec3(*a), Vec3(*b), Vec3(*c)
        self.tested.append((corners, t := hit_triangle(ray, *corners)))
        return t


def searches(trial: Trial, triangles: list[Triangle], rays: list[Ray]) -> list[Search]:
    """Build the learner's tree, and search it with each ray."""
    try:
        tree = trial.value(list(triangles))
    except Wrong as failure:
        if failure.diagnosis not in ("endless-recursion", "timeout"):
            raise
        hint = tr("Does every split leave something in both halves, and when does splitting stop?")
        raise Wrong("endless-split", failure.evidence, hint) from None
    if not callable(getattr(tree, "search", None)):
        raise Wrong("wrong-type", tr("The tree needs a method search(ray, hit_box, hit_triangle)."))
    done = [Search(ray) for ray in rays]
    with trial.through(lambda *args: tree.search(*args)):
        for each in done:
            each.result = trial.value(each.ray, each.hit_box, each.hit_triangle)
            if wrong := malformed(each.result, 1.0):
                raise wrong
    return done


def _shuffled(triangles: list[Triangle], rng: np.random.Generator) -> list[Triangle]:
    return [triangles[place] for place in rng.permutation(len(triangles))]


def _around(center: Vec3, size: float, rng: np.random.Generator) -> Triangle:
    a, b = size * unit(rng), size * unit(rng)
    return center + a, center + b, center - a - b


def _inward(count: int, reach: float, rng: np.random.Generator) -> list[Ray]:
    """Rays from all sides, towards the middle."""
    origins = [4 * unit(rng) for _ in range(count)]
    return [Ray(origin, normalize(point(rng, reach) - origin)) for origin in origins]


def _tangle(count: int, rng: np.random.Generator) -> tuple[list[Triangle], list[tuple[Ray, float]]]:
    """Triangles, and a ray through the middle of each, with the distance to its nearest hit."""
    triangles = [_around(point(rng, 1), 0.8, rng) for _ in range(count)]
    ways = [(sum(corners, Vec3(0, 0, 0)) / 3, unit(rng)) for corners in 2 * triangles]
    rays = [Ray(middle - 4 * way, way) for middle, way in ways]
    return triangles, [(ray, min(hit_triangle(ray, *each) for each in triangles)) for ray in rays]


def _first_miss(triangles: list[Triangle], done: list[Search]) -> Wrong | None:
    for each in done:
        hits = sorted(hit_triangle(each.ray, *corners) for corners in triangles)
        if same(each.result, hits[0], 1e-5):
            continue
        rows = {"ray": each.ray, tr("expected"): hits[0], tr("yours"): each.result}
        evidence = tr(
            "Among {triangles} triangles, it misses the nearest hit:", triangles=len(triangles)
        ) + table(rows)
        if any(same(t, hits[0], 1e-9) for _, t in each.tested):
            hint = tr("The search does find the right distance, and then returns something else.")
            return Wrong("nearest-not-kept", evidence, hint)
        if any(t < math.inf and same(each.result, t, 1e-5) for t in hits):
            hint = tr(
                "It settles for a farther triangle, and never tests the nearest. Which boxes are "
                "skipped? Boxes overlap, so does a hit in one always rule out the other?"
            )
            return Wrong("stops-too-soon", evidence, hint)
        return Wrong("mismatch", evidence)
    return None


class Hits:
    """The tree must give what trying every triangle gives."""

    names = (later("every triangle is found"), later("the nearest hit"), later("awkward meshes"))
    exact = True

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        rng = trial.rng
        yield self._apart(trial)
        tangle = [_around(point(rng, 1), 0.8, rng) for _ in range(trial.effort(61, (21, 41, 61)))]
        rays = _inward(40, 1, rng) + [Ray(point(rng, 1), unit(rng)) for _ in range(20)]
        yield _first_miss(tangle, searches(trial, tangle, rays))
        yield next(filter(None, self._awkward(trial)), None)

    def screen(self, trial: Trial) -> bool:
        """Small tangles first, each with the ray that failed the last edit at its head."""
        if id(self) not in trial.memory:
            trial.memory[id(self)] = [_tangle(count, trial.rng) for count in (9, 13, 24)]
        tangles = trial.memory[id(self)]
        for place, (triangles, rays) in enumerate(tangles):
            tree = trial.value(list(triangles))
            for number, (ray, nearest) in enumerate(rays[: trial.effort(99, (6, 99, 0))]):
                search = Search(ray)
                with trial.through(tree.search):
                    result = trial.value(ray, search.hit_box, search.hit_triangle)
                if not same(result, nearest, 1e-5):
                    rays.insert(0, rays.pop(number))
                    tangles.insert(0, tangles.pop(place))
                    return False
        return not trial.effort(1, (0, 0, 1)) or not any(self.run(trial))

    def _apart(self, trial: Trial) -> Wrong | None:
        """Triangles side by side, each with rays to its centre and corners that meet no other."""
        rng, count = trial.rng, trial.effort(45, (19, 45, 45))
        places = [Vec3(k % 7, k // 7, 0) + point(rng, 0.1) for k in range(count)]
        triangles = _shuffled([_around(place, 0.15, rng) for place in places], rng)
        rays, slant = [], normalize(Vec3(0.1, 0.05, -1))
        for corners in triangles:
            center = sum(corners, Vec3(0, 0, 0)) / 3
            targets = [center, *(0.9 * corner + 0.1 * center for corner in corners)]
            rays += [Ray(target - 3 * slant, slant) for target in targets]
        done = searches(trial, triangles, rays)
        failed = [each for each in done if not same(each.result, 3.0, 1e-5)]
        wrong = _first_miss(triangles, failed)
        if wrong is None or wrong.diagnosis != "mismatch" or failed[0].result != math.inf:
            return wrong
        tested = {frozenset(corners) for each in done for corners, _ in each.tested}
        if lost := sum(frozenset(corners) not in tested for corners in triangles):
            hint = tr(
                "{lost} of the {count} triangles are never tested, by any ray. Does each "
                "one go into a half, and does the search go into both halves?",
                lost=lost,
                count=count,
            )
            return Wrong("triangles-lost", wrong.evidence, hint)
        hint = tr(
            "The triangle is in the tree, but this ray never gets to it. Does each box "
            "hold all three corners of every triangle below it?"
        )
        return Wrong("box-too-small", wrong.evidence, hint)

    def _awkward(self, trial: Trial) -> Iterator[Wrong | None]:
        """A lone triangle, a flat floor, and many triangles that have one centre."""
        tiles = [Vec3(x, 0, z) / 3 for x in range(-3, 3) for z in range(-3, 3)]
        floor = [(tile, tile + Z / 3, tile + X / 3) for tile in tiles]
        star = [(X * k / 16, Y - X * k / 32, -Y - X * k / 32) for k in range(1, 21)]
        for triangles in [(X, Y, Z)], floor, star:
            rays = _inward(12, 0.5, trial.rng)
            yield _first_miss(triangles, searches(trial, triangles, rays))


class Work:
    """The average ray must keep within a budget of tests, of boxes and triangles together."""

    names = (later("few tests"), later("skips what is hidden"))
    exact = True

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        rng = np.random.default_rng(0)  # a tree that is near the budget gets the same verdict
        count = trial.effort(100, (8, 8, 12))
        knot = [(Vec3(*a), Vec3(*b), Vec3(*c)) for a, b, c in assets.knot(8).corners.tolist()]
        done = searches(trial, _shuffled(knot, rng), _inward(count, 0.8, rng))
        evidence = _over_budget(done, tr("a knot of {knot:,} triangles", knot=len(knot)))
        if not any(each.boxes and each.tested for each in done) and not evidence:
            raise Wrong(
                "tests-not-counted",
                tr("The search does not call the two functions that it is given."),
                tr(
                    "Test every box with `hit_box` and every triangle with `hit_triangle`, "
                    "so that they can be counted."
                ),
            )
        if evidence:
            raise _why_slow(done, len(knot), evidence)
        yield None

        pile, rays = _pile(512, trial.effort(12, (2, 4, 12)), rng)
        done = searches(trial, _shuffled(pile, rng), rays)
        evidence = _over_budget(done, tr("a pile of {pile} sheets", pile=len(pile)))
        yield _why_deep(done, evidence) if evidence else None

    def screen(self, trial: Trial) -> bool:
        """A large tree is slow to build. To mend it, an edit must save tests in small ones too."""
        if set(self.names) & set(trial.memory.get("failed parts", ())):
            if id(self) not in trial.memory:
                rng = np.random.default_rng(0)
                pile, rays = _pile(32, 2, rng)
                dust = [_around(point(rng, 1), 0.15, rng) for _ in range(48)]
                trial.memory[id(self)] = (_shuffled(pile, rng), rays), (dust, _inward(6, 0.8, rng))
            done = [each for small in trial.memory[id(self)] for each in searches(trial, *small)]
            tests = sum(each.boxes + len(each.tested) for each in done)
            # The unedited answer comes first.
            if tests >= trial.memory.setdefault((id(self), "tests"), tests):
                return False
        return not trial.effort(1, (0, 0, 1)) or not any(self.run(trial))


def _pile(sheets: int, rays: int, rng: np.random.Generator) -> tuple[list[Triangle], list[Ray]]:
    """It leans a little, so that a sort along any axis puts it in order."""
    middles = [z * Vec3(0.001, 0.001, 1) for z in range(-sheets // 2, sheets // 2)]
    pile = [(each - X - Y, each + 3 * X - Y, each + 3 * Y - X) for each in middles]
    ends = [300 * (-1) ** k for k in range(rays)]
    return pile, [Ray(z * Z + point(rng, 0.2), normalize(point(rng, 0.2) - z * Z)) for z in ends]


def _over_budget(done: list[Search], subject: str) -> str:
    boxes, triangles = np.mean([(each.boxes, len(each.tested)) for each in done], axis=0)
    if boxes + triangles <= BUDGET:
        return ""
    rows = {
        tr("box tests"): round(boxes),
        tr("triangle tests"): round(triangles),
        tr("allowed in all"): BUDGET,
    }
    return tr("The average ray takes too many tests on {subject}:", subject=subject) + table(rows)


def _why_slow(done: list[Search], count: int, evidence: str) -> Wrong:
    boxes, triangles = np.mean([(each.boxes, len(each.tested)) for each in done], axis=0)
    if min(len(each.tested) for each in done) >= count:
        hint = tr(
            "Every ray tests every triangle. A ray that misses a box can skip all that is in it."
        )
        return Wrong("tests-everything", evidence, hint)
    if min(each.boxes for each in done) >= BUDGET > triangles:
        hint = tr(
            "Even the luckiest ray tests a great many boxes. Are there boxes around the boxes?"
        )
        return Wrong("no-tree", evidence, hint)
    if triangles > 6 * boxes:
        hint = tr(
            "Nearly all the tests are of triangles. Keep splitting until a box holds only a few."
        )
        return Wrong("large-leaves", evidence, hint)
    hint = tr(
        "Rays enter too many boxes. Is a box that is missed always skipped? Are the triangles "
        "split by where they are, and across the way in which they are most spread out?"
    )
    return Wrong("loose-boxes", evidence, hint)


def _why_deep(done: list[Search], evidence: str) -> Wrong:
    if min(len(each.tested) for each in done) > BUDGET:
        hint = tr(
            "From either end, it goes on testing sheets behind the nearest. Does it skip a box "
            "that begins beyond the best hit so far, and does it look in the nearer box first?"
        )
        return Wrong("hidden-boxes-searched", evidence, hint)
    hint = tr("It is quick from one end of the pile only. Look first in the box that is nearer.")
    quick = min(each.boxes + len(each.tested) for each in done) <= BUDGET
    return Wrong("fixed-order", evidence, hint) if quick else Wrong("mismatch", evidence)
