"""One tree over the triangles of many of a model's parts.

Parts overlap, so a ray that visits each one's own tree is moved and set up many times over.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rtedu.engine.arrays import read_only
from rtedu.engine.bvh.trees import InstanceTree, TriangleTree

MOST_TRIANGLES = 100_000  # more would be slow to build, and copies would cost memory
FARTHEST = 100  # a part's distance from the origin over its size, which 32-bit corners can afford


def mergeable(instances: Sequence[Any], boxes: np.ndarray) -> list[int]:
    """The numbers of the instances to merge. Aiming at a lamp needs its exact place."""
    is_near = abs(boxes).max(axis=(1, 2)) < FARTHEST * np.ptp(boxes, axis=1).max(axis=1)
    numbers = [
        number
        for number, shape in enumerate(each.shape for each in instances)
        if hasattr(shape, "triangles") and is_near[number]
        if not shape._has_holes and max(shape.emission) == 0
    ]
    count = sum(len(instances[number].shape.triangles) for number in numbers)
    return numbers if count <= MOST_TRIANGLES else []


class MergedTree:
    """The triangles of the instances with these `numbers`, in the model's space."""

    def __init__(self, instances: Sequence[Any], numbers: list[int]) -> None:
        self.numbers, tables = numbers, []
        for each in (instances[number] for number in numbers):
            matrix = each.transform.array() @ each.shape.transform.array()
            triangles = each.shape.triangles
            vertices = triangles.vertices @ matrix[:3, :3].T + matrix[:3, 3]
            tables.append(vertices.astype(np.float32)[triangles.faces])
        counts = [len(table) for table in tables]
        self.owners = read_only(np.repeat(numbers, counts), np.int32)
        self.parts = read_only(np.concatenate([*map(np.arange, counts)]), np.int32)
        self.tree = TriangleTree(np.concatenate(tables), instances[numbers[0]].shape._hit_triangle)


class ModelTree:
    """Searches the `merged` instances, and then the rest."""

    def __init__(
        self, instances: Sequence[Any], boxes: np.ndarray, merged: MergedTree | None
    ) -> None:
        rest = np.setdiff1d(np.arange(len(instances)), merged.numbers if merged else [])
        self.merged, self.rest = merged, InstanceTree(instances, rest, boxes) if len(rest) else None

    def search(self, ray: Any, limit: float, any_hit: bool) -> tuple[float, int, int, int]:
        """As `Tree.search`, with an instance's number as the item."""
        t, instance, part, tests, merged = limit, -1, 0, 0, self.merged
        if merged is not None:
            t, found, _, tests = merged.tree.search(ray, limit, any_hit)
            if found >= 0:
                instance, part = int(merged.owners[found]), int(merged.parts[found])
        if self.rest is not None and not (any_hit and instance >= 0):
            nearer, other, other_part, more = self.rest.search(ray, t, any_hit)
            tests += more
            if other >= 0:
                return nearer, other, other_part, tests
        return t, instance, part, tests
