"""The textures of glTF's older material, as those of the nearest metal or plastic at each texel."""

from typing import Any

import numpy as np

from rtedu.engine.map_keys import decoding


def converted(
    diffuse: np.ndarray, specular: np.ndarray, diffuse_factor: Any, specular_factor: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Two pictures of bytes: the base colour with its alpha, and the metal with the roughness.

    Each factor has four numbers. The specular picture's alpha is its glossiness.
    """
    shape = max(diffuse.shape[:2], specular.shape[:2], key=np.prod)
    color, shine = (
        _scaled(diffuse, diffuse_factor, shape),
        _scaled(specular, specular_factor, shape),
    )
    is_metal = shine[..., :3].max(axis=2) > color[..., :3].max(axis=2)
    np.copyto(color[..., :3], shine[..., :3], where=is_metal[..., None])
    metal = is_metal * np.uint8(255)
    return color, np.dstack([metal, 255 - shine[..., 3], metal])


def _scaled(levels: np.ndarray, factor: Any, shape: tuple[int, ...]) -> np.ndarray:
    """RGBA bytes of this height and width, whose linear values are multiplied by `factor`."""
    if levels.dtype != np.uint8:
        most = 65535 if levels.dtype == np.uint16 else 1
        levels = np.rint(levels.clip(0, most) * np.float32(255 / most)).astype(np.uint8)
    rows, columns = (np.arange(n) * m // n for n, m in zip(shape, levels.shape, strict=False))
    levels, count = levels[rows][:, columns], levels.shape[2]
    channels = [levels[..., k if count > 2 else 0] for k in range(3)]
    channels.append(levels[..., -1] if count in (2, 4) else np.full(shape, 255, np.uint8))
    curves = [decoding(np.uint8, name) for name in ("srgb", "srgb", "srgb", "linear")]
    tables = (
        np.rint(np.interp(curve * each, curve, np.arange(256))).astype(np.uint8)
        for curve, each in zip(curves, factor, strict=True)
    )
    return np.dstack([table[channel] for table, channel in zip(tables, channels, strict=True)])
