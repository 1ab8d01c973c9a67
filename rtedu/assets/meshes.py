"""Closed meshes with texture coordinates, to give to `Mesh`. More `detail` is more triangles."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rtedu.files.triangles import Triangles

remembered = lru_cache(maxsize=4)
TURN = 2 * np.pi


def surface(
    place: Callable[[np.ndarray, np.ndarray], ArrayLike], columns: int, rows: int
) -> Triangles:
    """A grid over the points `place(u, v)`, which gives arrays (x, y, z) for u and v in [0, 1].

    Seen from outside, u runs to the right and v upwards. Edges that meet are joined.
    """
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    points = np.stack(np.broadcast_arrays(*place(u, v)), axis=-1).reshape(-1, 3)  # type: ignore[misc]
    low = np.arange(u.size).reshape(u.shape)[:-1, :-1].reshape(-1, 1)
    faces = (low + np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])).reshape(-1, 3)
    keys = np.rint(points * 2**30).astype(np.int64).view("V24").ravel()
    _, first, joined = np.unique(keys, return_index=True, return_inverse=True)
    uvs = np.column_stack([u.ravel(), v.ravel()])[faces]
    return Triangles(points.round(12) + 0.0, first[joined][faces], uvs)


def lathe(outline: ArrayLike, sides: int = 64) -> Triangles:
    """Turn a line of (radius, height) points about y. It runs from the bottom, up the outside."""
    radii, heights = np.transpose(outline)
    steps = np.linspace(0, 1, len(radii))

    def place(u: np.ndarray, v: np.ndarray) -> ArrayLike:
        radius = np.interp(v, steps, radii)
        return -radius * np.sin(TURN * u), np.interp(v, steps, heights), -radius * np.cos(TURN * u)

    return surface(place, sides, len(radii) - 1)


@remembered
def box() -> Triangles:
    """The cube from -0.5 to 0.5, with a whole picture on each side."""
    vertices = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    sides = [(0, 1, 3, 2), (5, 4, 6, 7), (0, 4, 5, 1), (3, 7, 6, 2), (4, 0, 2, 6), (1, 5, 7, 3)]
    halves = [[0, 1, 2], [0, 2, 3]]
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])[halves]
    return Triangles(vertices, np.array(sides)[:, halves].reshape(-1, 3), np.tile(uvs, (6, 1, 1)))


@remembered
def ball(detail: int = 16) -> Triangles:
    """A globe of radius 1, with `detail` bands of latitude."""
    angles = np.linspace(0, np.pi, detail + 1)
    return lathe(np.column_stack([np.sin(angles), -np.cos(angles)]), 2 * detail)


@remembered
def torus(detail: int = 24, thickness: float = 0.4) -> Triangles:
    """A ring of radius 1 that lies flat."""
    angles = np.linspace(-np.pi, np.pi, detail + 1)
    outline = [1 + thickness * np.cos(angles), thickness * np.sin(angles)]
    return lathe(np.transpose(outline), 2 * detail)


@remembered
def knot(detail: int = 24, p: int = 2, q: int = 3, thickness: float = 0.2) -> Triangles:
    """A tube of 20 × detail² triangles that winds p times round z and q times through a ring."""

    def spine(u: np.ndarray) -> np.ndarray:
        radius = 0.7 + 0.3 * np.sin(q * TURN * u)
        x, y = radius * np.sin(p * TURN * u), radius * np.cos(p * TURN * u)
        return np.array([x, y, 0.34 * np.cos(q * TURN * u)])

    def place(u: np.ndarray, v: np.ndarray) -> ArrayLike:
        u, v = u[:1] % 1, v[:, :1] % 1
        along, middle = spine(u + 1e-4) - spine(u - 1e-4), spine(u)
        side = np.cross(along, middle * np.array([1, 1, 0])[:, None, None], axis=0)
        up = np.cross(side, along, axis=0)
        side, up = (axis / np.linalg.norm(axis, axis=0) for axis in (side, up))
        return middle + thickness * (np.cos(TURN * v) * side + np.sin(TURN * v) * up)

    return surface(place, 10 * detail, detail)


@remembered
def vase(detail: int = 48) -> Triangles:
    """A hollow vase that stands on the origin and is 1 high."""
    outside = [(0, 0), (0.13, 0), (0.15, 0), (0.14, 0.04), (0.24, 0.2), (0.33, 0.42), (0.26, 0.62)]
    neck = [(0.08, 0.72), (0.08, 0.88), (0.17, 1), (0.14, 1.008), (0.055, 0.88), (0.06, 0.7)]
    outline = np.array([*outside, *neck, (0.23, 0.6), (0.3, 0.42), (0.12, 0.05), (0, 0.05)])
    for _ in range(2 if detail < 32 else 3):  # cutting off the corners rounds the line
        a, b = outline[:-1], outline[1:]
        cut = np.stack([0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b], axis=1).reshape(-1, 2)
        outline = np.vstack([outline[:1], cut, outline[-1:]])
    return lathe(outline / [1, outline[:, 1].max()], detail)


@remembered
def gem(sides: int = 10) -> Triangles:
    """A cut stone of radius 1, with its point down."""
    rings = [(0.55, -0.42, 0), (1, 0, 0.5), (1, 0.05, 0), (0.84, 0.23, 0.5), (0.58, 0.36, 0)]
    vertices, faces = [(0.0, -0.85, 0.0), (0.0, 0.36, 0.0)], []
    for radius, height, shift in rings:
        angles = TURN * (np.arange(sides) + shift) / sides
        vertices += [(radius * np.sin(angle), height, radius * np.cos(angle)) for angle in angles]
    for k in range(sides):
        here, after = (2 + sides * np.arange(len(rings)) + step % sides for step in (k, k + 1))
        faces += [(0, after[0], here[0]), (1, here[-1], after[-1])]
        for low in range(len(rings) - 1):
            a, b, c, d = here[low], after[low], after[low + 1], here[low + 1]
            faces += [(a, b, c), (a, c, d)] if low % 2 else [(a, b, d), (b, c, d)]
    return Triangles(vertices, faces)


@remembered
def rock(detail: int = 24, seed: int = 0) -> Triangles:
    """A lumpy stone of radius about 1."""
    globe, rng = ball(detail), np.random.default_rng(seed)
    radius = np.ones(len(globe.vertices))
    for waves in np.geomspace(1.5, 24, 40):
        direction = rng.normal(size=3) / np.sqrt(3)
        radius += 0.1 / waves * np.sin(waves * globe.vertices @ direction + rng.uniform(0, TURN))
    return Triangles(globe.vertices * radius[:, None], globe.faces, globe.uvs)
