"""A scene's bounding volume hierarchy (BVH), with which a ray skips most shapes.

Each kind has a tree of its own, since a processor can test eight shapes at once only if they are
alike. A mesh is one shape here, with another tree inside it.
"""

import heapq
import math
from collections.abc import Sequence
from typing import Any

from rtedu.engine.bvh.builder import WIDE
from rtedu.engine.bvh.trees import QuadTree, ShapeTree, SphereTree
from rtedu.engine.language import tr
from rtedu.engine.returns import is_built_in

MAX_SHAPES = 200_000


def check_shapes(shapes: Sequence[Any], base: type) -> None:
    """Refuse too many shapes, or one that is no `base`, or lacks a method."""
    if len(shapes) > MAX_SHAPES:
        raise ValueError(
            tr(
                "{count:,} shapes are over the limit, {max_shapes:,}",
                count=len(shapes),
                max_shapes=MAX_SHAPES,
            )
        )
    for index, shape in enumerate(shapes):
        if not (isinstance(shape, base) and is_built_in(shape)):
            _admit(f"shapes[{index}]", shape, base)


def _admit(place: str, shape: Any, base: type) -> None:
    kind = type(shape)
    if not isinstance(shape, base):
        raise TypeError(
            tr(
                "{place} must be a Sphere, a Quad, a Mesh or of a class that inherits from "
                "Shape, not {kind}",
                place=place,
                kind=kind.__name__,
            )
        )
    for simple, general in ("intersect", "nearest"), ("normal_at", "outward"):
        if all(getattr(kind, name) is getattr(base, name) for name in (simple, general)):
            raise TypeError(
                tr(
                    "{kind} is a shape, so it needs a method {simple}",
                    kind=kind.__name__,
                    simple=simple,
                )
            )


class LoneMesh:
    """Stands for a tree of one mesh, whose box would be a needless test before the mesh's own."""

    def __init__(self, shapes: Sequence[Any], indices: list[int]) -> None:
        [self.index] = indices
        self.mesh = shapes[self.index]

    def search(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int, int]:
        t, part, tests = self.mesh.nearest(ray, limit, any_hit)
        return t, self.index if part >= 0 else -1, part, tests


class Hierarchy:
    """Finds which of `shapes` a ray hits. Fog, which has no surface, is left out.

    Shapes that intersect as the classes `sphere` and `quad` do are tested eight at a time.
    """

    def __init__(self, shapes: Sequence[Any], sphere: Any, quad: Any) -> None:
        kinds: dict[Any, list[int]] = {sphere.intersect: [], quad.intersect: []}
        others: list[int] = []
        for index, shape in enumerate(shapes):
            if not shape._is_fog:
                kinds.get(type(shape).intersect, others).append(index)
        spheres, quads = kinds.values()
        loose = _giants(shapes, spheres) if len(spheres) > WIDE else spheres  # tested with no box
        spheres = [index for index in spheres if index not in loose]
        self.loose = SphereTree(shapes, loose) if loose or not shapes else None
        self.spheres = SphereTree(shapes, spheres) if spheres else None
        self.quads = QuadTree(shapes, quads) if quads else None
        is_lone = len(others) == 1 and is_built_in(shapes[others[0]])
        self.others = (LoneMesh if is_lone else ShapeTree)(shapes, others) if others else None

    def nearest(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int, int]:
        """The distance, index and part of the nearest hit before `limit`, and the tests taken.

        The index is -1 if there is none. With `any_hit`, the first that is found will do.
        """
        best = limit, -1, 0, 0
        if self.loose is not None:
            best = self.loose.search_one_leaf(ray, limit, any_hit)
        if self.spheres is not None and not (any_hit and best[1] >= 0):
            best = _nearer(best, self.spheres.search(ray, best[0], any_hit))
        if self.quads is not None and not (any_hit and best[1] >= 0):
            best = _nearer(best, self.quads.search(ray, best[0], any_hit))
        if self.others is not None and not (any_hit and best[1] >= 0):
            best = _nearer(best, self.others.search(ray, best[0], any_hit))
        return best

    def search(self, ray: Any) -> tuple[float, int, int]:
        """The nearest shape's distance and index, or inf and -1, and how many tests that took."""
        t, index, _, tests = self.nearest(ray, math.inf, False)
        return t, index, tests


def _giants(shapes: Sequence[Any], spheres: list[int]) -> list[int]:
    """The few spheres, such as a floor, that are so large that a box would stop no ray."""
    *largest, next_largest = heapq.nlargest(WIDE + 1, spheres, lambda index: shapes[index].radius)
    return sorted(i for i in largest if shapes[i].radius > 3 * shapes[next_largest].radius)


def _nearer(
    old: tuple[float, int, int, int], new: tuple[float, int, int, int]
) -> tuple[float, int, int, int]:
    t, index, part, _ = new if new[1] >= 0 else old
    return t, index, part, old[3] + new[3]
