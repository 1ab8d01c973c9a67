"""Lesson 16's pictures that hold data: roughness, heights, normals and alpha."""

import numpy as np

from rtedu.assets.pictures import texel_centers


def _bytes(*channels: np.ndarray) -> np.ndarray:
    return np.rint(255 * np.dstack(channels).clip(0, 1)).astype(np.uint8)


def stripes(size: int = 256) -> np.ndarray:
    """A roughness map of slanting stripes, as bytes."""
    x, y = texel_centers(size, size)
    grey = np.where((6 * x + 4 * y) % 1 < 0.5, 0.03, 0.8)
    return _bytes(grey, grey, grey)


def brick_heights(size: int = 256) -> np.ndarray:
    """Eight rows of bricks with rounded edges. A height of 1 is the width of a texel."""
    x, y = texel_centers(size, size)
    along, down = (4 * x + np.floor(8 * y) / 2) % 1, 8 * y % 1
    from_joint = np.minimum(2 * np.minimum(along, 1 - along), np.minimum(down, 1 - down))
    rise = ((from_joint - 0.04) / 0.2).clip(0, 1)
    return size / 64 * rise * rise * (3 - 2 * rise)


def brick_normals(size: int = 256) -> np.ndarray:
    """The normal map of those bricks, as bytes."""
    down, right = np.gradient(brick_heights(size))
    normals = np.array([-right, down, np.ones_like(down)])
    return _bytes(*(normals / np.linalg.norm(normals, axis=0) + 1) / 2)


def leaf(size: int = 256) -> np.ndarray:
    """A leaf as bytes of red, green, blue and alpha. It is black where its alpha is 0."""
    x, y = texel_centers(size, size)
    side, up = abs(x - 0.5), (0.86 - y) / 0.84
    ribs = (7 * (up - 1.1 * side)) % 1
    width = 0.3 * np.sin(np.pi * up.clip(0, 1) ** 0.75) * (1 - 0.1 * ribs)
    vein = (side < 0.011) & (y > 0.1) & (y < 0.98)
    there, pale = (side < width) | vein, vein | (ribs < 0.07)
    red, green, blue = (np.where(pale, *pair) for pair in ((0.6, 0.25), (0.72, 0.52), (0.3, 0.14)))
    return _bytes(red * there, green * there, blue * there, there)
