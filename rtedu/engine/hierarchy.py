"""A bounding volume hierarchy: boxes within boxes, so that a ray can pass by most spheres.

Spheres are tested in groups of eight, and each node holds the boxes of eight children, because
a processor can test eight of either at once. Node k's children are 8k + 1 to 8k + 8, and the
children of the lowest nodes are the groups.
"""

import math
from collections.abc import Sequence

import numpy as np

from rtedu.geometry import Ray, Sphere, hit_sphere
from rtedu.vector import Vec3

WIDE = 8
ALL = 2**WIDE - 1  # a set of a node's children has one bit for each
# Boxes have 32-bit numbers, of which a processor takes twice as many at once. They are made larger
# by this share, so that rounding cannot cut a sliver off a sphere.
PADDING = 5e-7


class Hierarchy:
    """The spheres of a scene, arranged for search."""

    def __init__(self, spheres: Sequence[Sphere]) -> None:
        self.spheres = spheres
        balls = np.array([(*s.center, s.radius) for s in spheres], float).reshape(-1, 4)
        # Group 0 is outside the tree. It takes the giants, such as a floor, whose boxes would
        # swallow all the others.
        by_size = np.argsort(-balls[:, 3], kind="stable")
        outside = len(balls)
        if outside > WIDE:
            outside = int(np.sum(balls[by_size[:WIDE], 3] > 3 * balls[by_size[WIDE], 3]))
        groups = np.vstack([_fill(np.sort(by_size[:outside])), _split(balls, by_size[outside:])])

        # An empty place holds -1, and so picks the last row: a sphere that nothing can hit.
        rows = np.vstack([balls, np.full(4, np.nan)])[groups]
        self.members = groups.ravel()  # [group][place]: an index into spheres
        self.balls = rows.transpose(0, 2, 1).ravel()  # [group][x, y, z, radius][place]
        self.boxes = _enclose(rows[1:]).ravel()  # [node][low, high][axis][child]
        self.first_group = len(self.boxes) // (6 * WIDE)  # group 1's number as a child

    def search(self, ray: Ray) -> tuple[float, int, int]:
        """The nearest sphere's distance and index, or inf and -1, and how many tests that took."""
        best, tests = self.test_group(0, ray), WIDE
        if not self.first_group:
            return best[0], best[1], tests
        d = ray.direction
        inverse_direction = Vec3(_reciprocal(d.x), _reciprocal(d.y), _reciprocal(d.z))
        node, untried = 0, ALL  # `untried` stacks a set of children for each level above too
        while untried:
            child, others = -1, 0
            if untried & ALL:
                child, others = self.test_boxes(
                    node, untried & ALL, ray.origin, inverse_direction, best[0]
                )
                tests += WIDE
            if child < 0:
                node, untried = (node - 1) // WIDE, untried >> WIDE
                continue
            untried = untried & ~ALL | others
            child += WIDE * node + 1
            if child < self.first_group:
                node, untried = child, untried << WIDE | ALL
            else:
                found = self.test_group(child - self.first_group + 1, ray)
                tests += WIDE
                if found[0] < best[0] or (found[0] == best[0] and found[1] < best[1]):
                    best = found
        return best[0], best[1], tests

    # rtedu.engine.jit has a twin of each of the next two, which tests all eight at once.

    def test_group(self, group: int, ray: Ray) -> tuple[float, int]:
        """The distance to the nearest sphere of a group and its index, or (inf, -1)."""
        best = math.inf, -1
        for index in self.members[WIDE * group : WIDE * (group + 1)].tolist():
            if index >= 0:
                sphere = self.spheres[index]
                best = min(best, (hit_sphere(ray, sphere.center, sphere.radius), index))
        return best

    def test_boxes(
        self, node: int, children: int, origin: Vec3, inverse_direction: Vec3, limit: float
    ) -> tuple[int, int]:
        """Of the `children` whose boxes a ray enters by `limit`: the first, or -1, and the rest."""
        low, high = self.boxes.reshape(-1, 2, 3, WIDE)[node]
        start, scale = np.array(origin)[:, None], np.array(inverse_direction)[:, None]
        # Along each axis the ray is between two walls for a while. It is in the box when all agree.
        enter = ((np.where(scale < 0, high, low) - start) * scale).max(axis=0, initial=0)
        leave = ((np.where(scale < 0, low, high) - start) * scale).min(axis=0, initial=limit)
        entered = [k for k in range(WIDE) if children >> k & 1 and enter[k] <= leave[k]]
        first = min(entered, key=enter.__getitem__, default=-1)
        return first, sum(1 << k for k in entered if k != first)


def _reciprocal(x: float) -> float:
    return 1 / x if abs(x) > 1e-25 else 1e25


def _fill(indices: np.ndarray) -> np.ndarray:
    return np.pad(indices, (0, WIDE - len(indices)), constant_values=-1)


def _split(balls: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Halve the spheres across their widest spread, again and again, down to groups."""
    count = len(order)
    if count == 0:
        return np.empty((0, WIDE), int)
    parts = 1
    while True:
        starts = np.arange(parts) * count // parts
        part = np.repeat(np.arange(parts), np.diff(starts, append=count))
        if count <= WIDE * parts:
            break
        centers = balls[order, :3]
        low = np.minimum.reduceat(centers, starts)
        spread = np.maximum.reduceat(centers, starts) - low
        axis = spread.argmax(axis=1)[part]
        along = (centers[np.arange(count), axis] - low[part, axis]) / (spread[part, axis] + 1e-300)
        order = order[np.argsort(2 * part + along)]  # sorts every part at once
        parts *= 2
    groups = np.full((parts, WIDE), -1)
    # In the order of the scene, so that the first of two equal spheres is the one that is hit.
    groups[part, np.arange(count) - starts[part]] = order[np.lexsort((order, part))]
    return groups


def _enclose(groups: np.ndarray) -> np.ndarray:
    """The nodes over these groups of (x, y, z, radius), from the root down."""
    centers, radii = groups[..., :3], groups[..., 3:]
    reach = radii + PADDING * (radii + abs(centers))
    boxes = np.stack([np.fmin.reduce(centers - reach, 1), np.fmax.reduce(centers + reach, 1)], 1)
    empty = np.array([[np.inf] * 3, [-np.inf] * 3])
    levels: list[np.ndarray] = []
    while len(boxes) > 1 or (len(boxes) and not levels):
        boxes = np.concatenate([boxes, np.broadcast_to(empty, (-len(boxes) % WIDE, 2, 3))])
        nodes = boxes.reshape(-1, WIDE, 2, 3).transpose(0, 2, 3, 1)
        levels.insert(0, nodes)
        boxes = np.stack([nodes[:, 0].min(axis=2), nodes[:, 1].max(axis=2)], 1)
    table = np.zeros(((WIDE ** len(levels) - 1) // (WIDE - 1), 2, 3, WIDE), np.float32)
    for depth, nodes in enumerate(levels):
        first = (WIDE**depth - 1) // (WIDE - 1)
        table[first : first + len(nodes)] = nodes
    return table
