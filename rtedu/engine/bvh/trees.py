"""Bounding volume hierarchies: boxes within boxes, eight to a node, with shapes in the leaves.

The compiler replaces `next_leaf` and each `test_leaf` by an intrinsic that takes eight at once.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rtedu.engine.arrays import aligned
from rtedu.engine.bvh.builder import WIDE, build
from rtedu.engine.bvh.cutouts import searchable
from rtedu.engine.surfaces import box
from rtedu.vector import Vec3


class Tree:
    """Items with these boxes, arranged for search. A child k < 0 is leaf number ~k."""

    few = WIDE  # up to this many items, it is quicker to test them all than to test boxes first

    def __init__(self, low: np.ndarray, high: np.ndarray, leaf_size: int = WIDE) -> None:
        # boxes[node, wall, child], children[node, child], and members[leaf, place], where an empty
        # place holds -1. A tree of few items has no nodes.
        self.boxes, self.children, self.members = build(low, high, leaf_size, self.few)
        self.leaf_size = leaf_size

    def search(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int, int]:
        """The distance, item and part of the nearest hit before `limit`, and the tests taken."""
        if len(self.boxes) == 0:
            return self.search_all_leaves(ray, limit, any_hit)
        nearest, found, found_part, tests = limit, -1, 0, 0
        stack, size = new_stack(), -1  # -1: the walk has not begun
        while True:
            leaf, size, nodes = next_leaf(self.boxes, self.children, stack, size, ray, nearest)
            tests += WIDE * nodes
            if leaf < 0:
                return nearest, found, found_part, tests
            t, item, part, count = self.test_leaf(leaf, ray, nearest, any_hit)
            tests += count
            if t < nearest or (t == nearest and item < found):  # the first of two equal shapes
                nearest, found, found_part = t, item, part
                if any_hit:
                    return nearest, found, found_part, tests

    def search_all_leaves(
        self, ray: Any, limit: float, any_hit: bool
    ) -> tuple[float, int, int, int]:
        nearest, found, tests = limit, -1, 0
        for leaf in range(len(self.members)):
            t, item, _, count = self.test_leaf(leaf, ray, limit, any_hit)
            nearest, found = (t, item) if t < nearest else (nearest, found)
            tests += count
        return nearest, found, 0, tests

    def search_one_leaf(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int, int]:
        """`search` for a tree of one leaf. A loop would slow a scene of a few spheres."""
        t, item, part, tests = self.test_leaf(0, ray, limit, any_hit)
        return (t, item, part, tests) if t < limit else (limit, -1, 0, tests)

    def test_leaf(
        self, leaf: int, ray: Any, limit: float, any_hit: bool
    ) -> tuple[float, int, int, int]:
        """What `search` gives, for one leaf. A miss may be any distance from `limit` up."""
        raise NotImplementedError

    def _lay_out(self, rows: np.ndarray, dtype: Any) -> np.ndarray:
        """A row of numbers for each item, as [leaf, number, place]. An empty place holds NaN."""
        table = rows.take(self.members, axis=0)
        table[self.members < 0] = np.nan
        return aligned(table.transpose(0, 2, 1), dtype)


def new_stack() -> Any:
    """The children that are yet to be visited, each with its distance. The root is the first."""
    return [(0.0, 0)]


def next_leaf(
    boxes: np.ndarray, children: np.ndarray, stack: Any, size: int, ray: Any, limit: float
) -> tuple[int, int, int]:
    """The next leaf that `ray` enters by `limit`, or -1; the stack's size; the nodes opened."""
    start = np.array(ray.origin)[:, None]
    scale = np.array([[1 / x if abs(x) > 1e-25 else 1e25] for x in ray.direction])
    opened = 0
    while stack and math.isfinite(start.sum() + sum(ray.direction)):
        distance, node = stack.pop()
        if distance > limit:
            continue
        if node < 0:
            return ~node, len(stack), opened
        opened += 1
        # Along each axis the ray is between two walls for a while. It is in the box when all agree.
        low, high = (boxes[node].reshape(2, 3, WIDE) - start) * scale
        enter = np.where(scale < 0, high, low).max(axis=0, initial=0)
        leave = np.where(scale < 0, low, high).min(axis=0, initial=limit)
        entered = enter <= leave
        pairs = zip(enter[entered].tolist(), children[node, entered].tolist(), strict=True)
        stack += sorted(pairs, reverse=True)
    return -1, 0, opened


class AlikeTree(Tree):
    """Some of a scene's shapes, all of one kind, with a row of numbers that describes each."""

    def __init__(
        self, shapes: Sequence[Any], indices: list[int], rows: np.ndarray, bounds: Any
    ) -> None:
        super().__init__(bounds[0], bounds[1])
        self.table = self._lay_out(rows, float) if indices else np.full((1, 4, WIDE), np.nan)
        self.members = aligned(np.append(indices, -1)[self.members], np.int32)
        self.shapes = shapes

    def test_leaf(
        self, leaf: int, ray: Any, limit: float, any_hit: bool
    ) -> tuple[float, int, int, int]:
        nearest, found = math.inf, 0
        for index in self.members[leaf].tolist():
            if index >= 0 and (t := self.shapes[index].intersect(ray)) < nearest:
                nearest, found = t, index
        return nearest, found, 0, WIDE


class SphereTree(AlikeTree):
    def __init__(self, shapes: Sequence[Any], indices: list[int]) -> None:
        spheres = (shapes[index] for index in indices)
        rows = np.array([(s.center.x, s.center.y, s.center.z, s.radius) for s in spheres])
        centers, radii = np.hsplit(rows.reshape(-1, 4), [3])
        super().__init__(shapes, indices, rows, (centers - radii, centers + radii))


class QuadTree(AlikeTree):
    few = 2 * WIDE  # as in a room with a box or two, whose walls' boxes would stop no ray

    def __init__(self, shapes: Sequence[Any], indices: list[int]) -> None:
        quads = [shapes[index] for index in indices]
        rows = np.array([(*q.corner, *q.normal, *q.duals[0], *q.duals[1]) for q in quads])
        super().__init__(shapes, indices, rows, _bounds(quads))


class TriangleTree(Tree):
    def __init__(self, corners: np.ndarray, hit_triangle: Callable[..., float]) -> None:
        self.hit_triangle = hit_triangle
        a, b, c = corners.transpose(1, 0, 2)
        super().__init__(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c))
        self.table = self._lay_out(corners.reshape(-1, 9), np.float32)

    def test_leaf(
        self, leaf: int, ray: Any, limit: float, any_hit: bool
    ) -> tuple[float, int, int, int]:
        nearest, found = math.inf, 0
        for index, row in zip(
            self.members[leaf].tolist(), self.table[leaf].T.tolist(), strict=True
        ):
            if index >= 0:
                t = self.hit_triangle(ray, Vec3(*row[:3]), Vec3(*row[3:6]), Vec3(*row[6:]))
                if t < nearest:
                    nearest, found = t, index
        return nearest, found, 0, WIDE


class ShapeTree(Tree):
    """Meshes and a learner's own shapes, one to a leaf."""

    few = 0

    def __init__(self, shapes: Sequence[Any], indices: list[int]) -> None:
        low, high = _bounds([shapes[index] for index in indices])
        super().__init__(low, high, leaf_size=1)
        self.members = aligned(np.array(indices)[self.members], np.int32)
        self.shapes = tuple(searchable(shapes[index]) for index in self.members[:, 0])

    def test_leaf(
        self, leaf: int, ray: Any, limit: float, any_hit: bool
    ) -> tuple[float, int, int, int]:
        t, part, tests = self.shapes[leaf].nearest(ray, limit, any_hit)
        return t if part >= 0 else math.inf, int(self.members[leaf, 0]), part, tests


class InstanceTree(ShapeTree):
    """A model's parts. With a class of its own, it compiles with no recursion through models."""

    def __init__(self, instances: Sequence[Any], numbers: np.ndarray, boxes: np.ndarray) -> None:
        Tree.__init__(self, boxes[numbers, 0], boxes[numbers, 1], leaf_size=1)
        self.members = aligned(numbers[self.members], np.int32)
        self.shapes = tuple(instances[index] for index in self.members[:, 0])


def _bounds(shapes: Sequence[Any]) -> np.ndarray:
    """The shapes' lowest corners, and their highest."""
    return np.stack([box(shape) for shape in shapes], axis=1).clip(-1e10, 1e10)
