"""Colours that vary over a surface.

A texture is any class with a method `color_at(u, v, point)`. It may go by the surface's own
coordinates (u, v), or by the point in space, as if the shape were carved from a block.
"""

import math
from dataclasses import dataclass
from typing import Any

from rtedu.engine import validation
from rtedu.files.texels import Texels
from rtedu.vector import Vec3


class ImageTexture(Texels):
    """A picture that repeats, with (0, 0) at its bottom left. Give a file, an Image or an array."""

    def color_at(self, u: float, v: float, point: Vec3) -> Vec3:
        return self.bilinear(u * self.width, (1 - v) * self.height)

    def bilinear(self, x: float, y: float) -> Vec3:
        """Blend the four texels round (x, y), which counts texels from the top left."""
        x, y = x - 0.5, y - 0.5  # a texel's centre is at a half
        column, row = math.floor(x), math.floor(y)
        across, down = x - column, y - row
        left, top = _wrap(column, self.width), _wrap(row, self.height)
        right, bottom = _wrap(left + 1, self.width), _wrap(top + 1, self.height)
        upper = mix(self.texel(left, top), self.texel(right, top), across)
        lower = mix(self.texel(left, bottom), self.texel(right, bottom), across)
        return mix(upper, lower, down)

    def texel(self, column: int, row: int) -> Vec3:
        pixels = self.pixels
        return Vec3(pixels[row, column, 0], pixels[row, column, 1], pixels[row, column, 2])


def _wrap(place: int, count: int) -> int:
    return place if 0 <= place < count else place % count  # dividing is slow, and seldom needed


@dataclass(frozen=True)
class Checker:
    """A chessboard, with `squares` along each of u and v."""

    squares: float = 8
    dark: Vec3 = Vec3(0.1, 0.1, 0.1)

    def __post_init__(self) -> None:
        squares = validation.positive("squares", self.squares)
        validation.set_fields(self, squares=squares, dark=validation.color("dark", self.dark))

    def color_at(self, u: float, v: float, point: Vec3) -> Vec3:
        square = math.floor(u * self.squares) + math.floor(v * self.squares)
        return self.dark if square % 2 == 0 else Vec3(1, 1, 1)


def mix(a: Any, b: Any, share: float) -> Any:
    """The number or colour that is the fraction `share` of the way from `a` to `b`."""
    return a + (b - a) * share


def noise(point: Vec3) -> float:
    """Value noise: a smooth, random-looking number from 0 to 1. Its hills are one unit wide."""
    i, j, k = math.floor(point.x), math.floor(point.y), math.floor(point.z)
    x, y, z = _ease(point.x - i), _ease(point.y - j), _ease(point.z - k)

    def along_x(j: int, k: int) -> float:
        return mix(_lattice(i, j, k), _lattice(i + 1, j, k), x)

    near = mix(along_x(j, k), along_x(j + 1, k), y)
    far = mix(along_x(j, k + 1), along_x(j + 1, k + 1), y)
    return mix(near, far, z)


def _ease(t: float) -> float:
    return t * t * (3 - 2 * t)


def _lattice(i: int, j: int, k: int) -> float:
    """A number from [0, 1) that looks random, but is always the same for the same corner."""
    bits = (i * 73_856_093 ^ j * 19_349_663 ^ k * 83_492_791) & 0xFFFFFFFF
    for _ in range(2):
        bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits / 2**32
