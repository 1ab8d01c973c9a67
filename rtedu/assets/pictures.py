"""Textures that repeat with no seam, and skies to give to `Environment`."""

import math
import operator

import numpy as np
from numpy.typing import ArrayLike

from rtedu.engine.store import stored
from rtedu.image import Image

SUN_RADIUS = 1.5  # degrees: some times the real one, so that a small picture can hold it


def texel_centers(width: int, height: int) -> list[np.ndarray]:
    """Each texel's centre, as shares of the width and the height from the top left."""
    return list(np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height))


def _clouds(size: int, seed: int, roughness: float = 1.8, stretch: float = 1) -> np.ndarray:
    """Noise that repeats, with mean 0 and deviation 1, whose small waves are the weaker."""
    waves = np.hypot(np.fft.fftfreq(size)[:, None], stretch * np.fft.rfftfreq(size)) * size
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=(size, size)))
    field = np.fft.irfft2(spectrum * (waves > 0) / (waves + 2) ** roughness, (size, size))
    return field / field.std()


def _blend(a: ArrayLike, b: ArrayLike, share: np.ndarray) -> np.ndarray:
    a, b, share = np.asarray(a), np.asarray(b), share.clip(0, 1)
    # NumPy is slow along an axis of three, so each channel is blended by itself.
    return np.stack([a[..., k] + (b[..., k] - a[..., k]) * share for k in range(3)], axis=-1)


def uv_grid(size: int = 256) -> Image:
    """Squares that grow redder along u and greener along v, under an arrow that points up."""
    u, y = texel_centers(size, size)
    column, row = np.floor(8 * u), np.floor(8 * (1 - y))
    colors = np.dstack([0.05 + 0.8 * (column / 7) ** 2, 0.05 + 0.7 * (row / 7) ** 2, 0.25 + 0 * u])
    colors *= np.where((column + row) % 2, 1, 0.55)[..., None]
    head = (abs(u - 0.5) < y - 0.2) & (y < 0.42)
    colors[head | ((abs(u - 0.5) < 0.07) & (0.4 < y) & (y < 0.8))] = 0.9
    return Image(colors)


def wood(size: int = 512, planks: int = 4) -> Image:
    """Boards whose grain runs along u."""
    _, y = texel_centers(size, size)
    plank = np.floor(planks * y)
    rings = (24 * y + 0.8 * _clouds(size, 1, 2.6, stretch=5) + 0.37 * plank) % 1
    fibres = _clouds(size, 2, 0.6, stretch=40)
    colors = _blend((0.42, 0.22, 0.09), (0.17, 0.07, 0.025), 0.15 + 0.55 * rings**3 + 0.12 * fibres)
    gap = np.minimum(1, 90 * (0.5 - abs(planks * y % 1 - 0.5)))
    return Image(colors * ((0.85 + 0.15 * np.sin(5 * plank)) * gap)[..., None])


def marble(
    size: int = 512,
    stone: ArrayLike = (0.82, 0.8, 0.76),
    vein: ArrayLike = (0.16, 0.17, 0.2),
    seed: int = 0,
) -> Image:
    """Stone with wandering veins."""
    x, y = texel_centers(size, size)
    broad = abs(np.sin(np.pi * (2 * x + 3 * y) + 1.6 * _clouds(size, seed, 2.0)))
    fine = abs(np.sin(np.pi * (5 * x - 2 * y) + 2.5 * _clouds(size, seed + 1, 1.9)))
    veins = 0.6 * np.exp(-9 * broad) + 0.22 * np.exp(-2 * broad) + 0.3 * np.exp(-12 * fine)
    return Image(_blend(stone, vein, veins))


def tiles(size: int = 1024, count: int = 8) -> Image:
    """A chessboard of pale and dark marble, with `count` tiles along each side."""
    return Image(*_tiles(operator.index(size), float(count)))


@stored
def _tiles(size: int, count: float) -> list[np.ndarray]:
    x, y = (count * share for share in texel_centers(size, size))
    pale, dark = (
        marble(size).pixels,
        marble(size, (0.02, 0.035, 0.045), (0.3, 0.34, 0.33), 2).pixels,
    )
    colors = _blend(pale, dark, (np.floor(x) + np.floor(y)) % 2)
    edge = 0.5 - np.maximum(abs(x % 1 - 0.5), abs(y % 1 - 0.5))
    return [_blend((0.12, 0.1, 0.08), colors, 120 * edge - 0.5)]


def _directions(width: int) -> np.ndarray:
    x, y = texel_centers(width, width // 2)
    phi, theta = 2 * np.pi * (x - 0.5), np.pi * y
    return np.dstack([np.sin(theta) * np.sin(phi), np.cos(theta), -np.sin(theta) * np.cos(phi)])


def sky(elevation: float = 35, clouds: float = 0.4, sun: float = 1, width: int = 512) -> Image:
    """A sky whose sun is `elevation` degrees above -z. A low sun makes a sunset.

    `clouds` is about the share that is covered, and `sun` scales the sun's own light.
    """
    return Image(*_sky(float(elevation), float(clouds), float(sun), operator.index(width)))


@stored
def _sky(elevation: float, clouds: float, sun: float, width: int) -> list[np.ndarray]:
    directions = _directions(width)
    height = directions[..., 1].clip(0, 1)
    rise = math.radians(elevation)
    angle = np.arccos((directions @ (0, math.sin(rise), -math.cos(rise))).clip(-1, 1))
    dusk = np.array(math.exp(-max(elevation, 0) / 14))
    sunlight = np.exp(-np.array([0.03, 0.11, 0.26]) / (max(math.sin(rise), 0) + 0.04))

    zenith = _blend((0.06, 0.17, 0.5), (0.04, 0.13, 0.36), dusk)
    glow = _blend((0.7, 0.42, 0.36), (1.7, 0.55, 0.1), np.exp(-angle / 1.3))
    horizon = _blend((0.5, 0.62, 0.75), glow, 1.6 * dusk)
    colors = _blend(zenith, horizon, np.exp(-(5 + 5 * dusk) * height))
    colors += sunlight * (0.3 * np.exp(-angle / 0.5) + 1.5 * np.exp(-angle / 0.08))[..., None]

    # The clouds lie on a ceiling, so they crowd together towards the horizon.
    field = _clouds(512, 3)
    spots = np.rint(90 * directions[..., ::2] / (height[..., None] + 0.12)).astype(int) % 512
    thickness = field[spots[..., 0], spots[..., 1]] - np.quantile(field, 1 - min(max(clouds, 0), 1))
    lit = 0.3 * zenith + 0.1 + sunlight * (0.6 + 1.6 * np.exp(-angle / 0.5))[..., None]
    cloud = _blend(lit, 0.5 * zenith + 0.12 * lit, 0.7 * thickness)
    colors = _blend(colors, cloud, (1.5 * thickness).clip(0, 1) * (16 * height).clip(0, 1))
    colors = _blend(colors, 0.35 * colors, -12 * directions[..., 1])

    # However few texels the sun covers, it gives the same light.
    texel = 2 * np.pi / width
    disc = ((max(math.radians(SUN_RADIUS), texel) - angle) / texel + 0.5).clip(0, 1)
    solid_angle = (disc * np.sqrt(1 - directions[..., 1] ** 2)).sum() * texel**2
    return [colors + 4 * sun / solid_angle * disc[..., None] * sunlight]


def studio(width: int = 256) -> Image:
    """A dim room with three soft lamps: warm on the left, cool on the right, and white above."""
    x, y = texel_centers(width, width // 2)
    colors = _blend((0.12, 0.13, 0.15), (0.03, 0.03, 0.03), y)
    lamps = [(0.1, 0.32, (9, 7.5, 6)), (0.74, 0.4, (2, 2.8, 4)), (0.5, 0.13, (4, 4, 4))]
    for column, row, radiance in lamps:
        edge = np.minimum(0.06 - abs(x - column), (0.09 - abs(y - row)) / 2)
        colors = _blend(colors, radiance, 150 * edge)
    return Image(colors)
