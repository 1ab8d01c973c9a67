"""Build a bounding volume hierarchy with NumPy, a whole level at a time.

Items are halved again and again where the surface-area heuristic says, and that binary tree is
then folded into one with eight children to a node.
"""

import numpy as np

from rtedu.engine.arrays import aligned
from rtedu.engine.store import stored

WIDE = 8
# Boxes have 32-bit numbers, of which a processor takes twice as many at once. They are made larger
# by this share, so that rounding cannot cut a sliver off a shape.
PADDING = 5e-7
SAMPLE = 2**16  # the heuristic looks at about this many of the items on each level
HEURISTIC_LEVELS = 40  # below these, items are cut in equal halves, which bounds the depth
MANY = 1000  # A tree of more items than this is kept on disk.
DEEPEST = HEURISTIC_LEVELS + 24


def build(
    low: np.ndarray, high: np.ndarray, leaf_size: int, few: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `boxes`, `children` and `members` of a Tree over items with these corners.

    If there are no more than `few` items, they get leaves and no boxes.
    """
    count = len(low)
    if count <= few:
        places = np.arange(max(count + -count % leaf_size, leaf_size)).reshape(-1, leaf_size)
        members = np.where(places < count, places, -1)
        boxes, children = np.zeros((0, 6, WIDE)), np.zeros((0, WIDE))
    else:
        # With the high corner negated, the box round several boxes is their minimum.
        walls = np.ascontiguousarray(np.hstack([low, -high]), np.float32)
        make = stored(_hierarchy) if count > MANY else _hierarchy
        boxes, children, members = make(walls, leaf_size)
    return aligned(boxes, np.float32), aligned(children, np.int32), aligned(members, np.int32)


def _hierarchy(walls: np.ndarray, leaf_size: int) -> list[np.ndarray]:
    count = len(walls)
    order, starts, sizes, lefts, levels = _split(walls, leaf_size)
    leaves = np.flatnonzero(lefts < 0)
    leaves = leaves[np.argsort(starts[leaves])]
    places = starts[leaves, None] + np.arange(leaf_size)
    filled = np.arange(leaf_size) < sizes[leaves, None]
    # In their first order, so that the first of two equal shapes is the one that is hit.
    members = np.sort(np.where(filled, order[places.clip(max=count - 1)], count), axis=1)
    members[~filled] = -1

    bounds = np.empty((len(lefts), 6), np.float32)
    bounds[leaves] = np.minimum.reduceat(walls.take(order, axis=0), starts[leaves])
    for inner in reversed(levels):
        bounds[inner] = np.minimum(bounds[lefts[inner]], bounds[lefts[inner] + 1])
    shares = _share_out(_half_area(bounds), lefts, levels)
    boxes, children = _widen(bounds, lefts, leaves, shares)
    return [boxes.astype(np.float32), children.astype(np.int32), members.astype(np.int32)]


def _half_area(walls: np.ndarray) -> np.ndarray:
    x, y, z = (walls[..., axis] + walls[..., axis + 3] for axis in range(3))
    return x * y + y * z + z * x


def _split(
    walls: np.ndarray, leaf_size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, list[np.ndarray]]:
    """A binary tree, in which each node holds a run of the items in a new order.

    Returns that order; each node's start, size and left child (the right is the next, and a leaf
    has -1); and the inner nodes of each level.
    """
    # Size is a fourth axis to split along. It parts a floor from the things that stand on it.
    sides = -(walls[:, :3] + walls[:, 3:]).T
    keys = np.vstack([(walls[:, :3] - walls[:, 3:]).T, sides[0] + sides[1] + sides[2]])
    ranks = _sortable(keys)
    order = np.argsort(keys[3])  # so that the largest item is in the first sample
    starts, sizes = [np.array([0])], [np.array([len(walls)])]
    lefts, levels, first = [], [], 0
    while True:
        inner = np.flatnonzero(sizes[-1] > leaf_size)
        lefts.append(np.full(len(sizes[-1]), -1))
        lefts[-1][inner] = first + len(sizes[-1]) + 2 * np.arange(len(inner))
        levels.append(first + inner)
        first += len(sizes[-1])
        if not len(inner):
            return order, *map(np.concatenate, (starts, sizes, lefts)), levels  # type: ignore[return-value]
        start, size = starts[-1][inner], sizes[-1][inner]
        axis, cut, pivot = _choose(walls, ranks, order, start, size, leaf_size)

        # One sort orders the items of every node along that node's own axis.
        offset = np.cumsum(size) - size
        places = np.repeat(start - offset, size) + np.arange(size.sum())
        items = order.take(places)
        along = ranks.ravel().take(np.repeat(axis * len(walls), size) + items)
        tags = np.arange(len(inner), dtype=np.int64) << 32
        tagged = np.repeat(tags, size) | along
        by_axis = np.argsort(tagged)
        order[places] = items.take(by_axis)

        # Where only a sample was seen, cut at the plane that it chose.
        at_plane = np.searchsorted(tagged.take(by_axis), tags | pivot) - offset
        cut = np.where((pivot > 0) & (at_plane > 0), at_plane, cut)
        if len(levels) > HEURISTIC_LEVELS:
            cut = size // 2
        starts.append(np.column_stack([start, start + cut]).ravel())
        sizes.append(np.column_stack([cut, size - cut]).ravel())


def _sortable(values: np.ndarray) -> np.ndarray:
    """Unsigned whole numbers that are in the same order as these 32-bit floats."""
    bits = np.ascontiguousarray(values).view(np.uint32)
    return np.where(bits >> 31, ~bits, bits | np.uint32(2**31))


def _choose(
    walls: np.ndarray,
    ranks: np.ndarray,
    order: np.ndarray,
    start: np.ndarray,
    size: np.ndarray,
    leaf_size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's best axis, how many items go left, and the first rank on the right, or 0.

    A ray enters a box with a chance in proportion to its area, so a cut costs each side's area
    times the leaves that it will need.
    """
    count = int(min(size.max(), max(WIDE, SAMPLE // len(size))))
    steps = np.arange(count)[:, None]
    sample = order.take(start + (steps * (size - 1) + (count - 1) // 2) // (count - 1))
    going_left = (steps[1:] * size // count).clip(1, size - 1)
    sampled = size > 8 * leaf_size
    # A small node is cut so that its leaves come out full.
    if count < size.max():
        full = (np.rint(going_left / leaf_size).clip(1, (size - 1) // leaf_size)) * leaf_size
        going_left = np.where(sampled | (size <= count), going_left, full.astype(int))
    left_leaves = np.ceil(going_left / leaf_size, dtype=np.float32)
    right_leaves = np.ceil((size - going_left) / leaf_size, dtype=np.float32)
    evenness = 1 + 1e-3 * np.abs(2 * going_left / size - 1, dtype=np.float32)  # settles ties

    nodes = np.arange(len(size))
    costs, cuts, pivots = [], [], []
    for along in ranks:
        packed = np.sort((along.take(sample).astype(np.uint64) << 32 | sample.view(np.uint64)).T).T
        ordered = walls.take(packed.view(np.int64) & 2**32 - 1, axis=0)
        left, right = _half_area(_sweep(ordered[:-1])), _half_area(_sweep(ordered[:0:-1]))[::-1]
        cost = (left * left_leaves + right * right_leaves + 1e-30) * evenness
        best = cost.argmin(axis=0)
        costs.append(cost[best, nodes])
        cuts.append(going_left[best, nodes])
        pivots.append((packed[best + 1, nodes] >> 32).astype(np.int64))
    axis = np.argmin(costs, axis=0)
    pivot = np.where(sampled & (size > count), np.array(pivots)[axis, nodes], 0)
    return axis, np.array(cuts)[axis, nodes], pivot


def _sweep(walls: np.ndarray) -> np.ndarray:
    """The box round the first item, the first two, and so on, for every node at once."""
    if len(walls) > walls.shape[1]:
        return np.minimum.accumulate(walls)
    swept = walls.copy()  # `accumulate` is slow over many short runs
    for k in range(1, len(swept)):
        np.minimum(swept[k - 1], swept[k], out=swept[k])
    return swept


def _share_out(areas: np.ndarray, lefts: np.ndarray, levels: list[np.ndarray]) -> np.ndarray:
    """[node, k]: of k + 1 slots in a wide node, how many go left, or 0 if it takes one itself.

    This makes the wide nodes' total area, and so the number that a ray opens, as small as it can
    be. The method is Ylitie, Karras and Laine's (2017).
    """
    costs, shares = np.zeros((len(lefts), WIDE)), np.zeros((len(lefts), WIDE), np.int8)
    for inner in reversed(levels):
        left, right = costs[lefts[inner]], costs[lefts[inner] + 1]
        cost, share = np.empty_like(left), np.zeros(left.shape, np.int8)
        for k in range(1, WIDE):
            ways = left[:, :k] + right[:, k - 1 :: -1]
            cost[:, k], share[:, k] = ways.min(axis=1), ways.argmin(axis=1) + 1
        cost[:, 0] = cost[:, -1] + areas[inner]
        share[cost > cost[:, :1]] = 0
        costs[inner], shares[inner] = np.minimum(cost, cost[:, :1]), share
    return shares


def _widen(
    bounds: np.ndarray, lefts: np.ndarray, leaves: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fold a binary tree into nodes of eight."""
    number = np.full(len(lefts) + 1, -1)  # as a child in the wide tree; -1 is a harmless leaf
    levels, tops, made = [], np.array([0]), 0
    while len(tops):
        number[tops] = made + np.arange(len(tops))
        made += len(tops)
        # Each binary node has a run of slots, which it keeps or divides between its children.
        slots = np.full(len(tops) * WIDE, -1)
        nodes, starts, runs = tops, np.arange(len(tops)) * WIDE, np.full(len(tops), WIDE)
        while len(nodes):
            slots[starts], share = nodes, shares[nodes, runs - 1]
            left, starts, runs, share = (x[share > 0] for x in (lefts[nodes], starts, runs, share))
            nodes, runs = np.append(left, left + 1), np.append(share, runs - share)
            starts = np.append(starts, starts + share)
        levels.append(slots)
        tops = slots[(slots >= 0) & (lefts[slots] >= 0)]
    wide = np.concatenate(levels).reshape(-1, WIDE)
    number[leaves] = ~np.arange(len(leaves))
    reach = np.maximum(abs(bounds[:, :3]), abs(bounds[:, 3:]))
    padded = np.vstack([bounds - PADDING * np.tile(reach, 2) - 1e-30, np.full(6, np.inf)])
    return (padded[wide] * [1, 1, 1, -1, -1, -1]).transpose(0, 2, 1), number[wide]
