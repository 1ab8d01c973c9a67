"""Turn a picture in memory into an array of levels, and levels into light or data."""

import warnings
from typing import Any

import numpy as np
import PIL.Image

from rtedu.engine.arrays import read_only
from rtedu.engine.language import tr
from rtedu.engine.map_choice import is_image_texture
from rtedu.engine.map_keys import decoding
from rtedu.files.reading import SceneError

MAX_PIXELS = 16384 * 8192
_REC709 = np.array([(0.64, 0.33), (0.3, 0.6), (0.15, 0.06), (0.3127, 0.329)])
_BRADFORD = np.array(
    [(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)]
)


def check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise SceneError(
            tr("the picture is over the limit, {max_pixels:,} pixels", max_pixels=MAX_PIXELS)
        )


def pixels_of(source: Any) -> np.ndarray:
    """The numbers in a picture or an array, with alpha as the last channel if there is any."""
    if isinstance(source, PIL.Image.Image):
        return _of_pillow(source)
    pixels = np.asarray(source.pixels if is_image_texture(source) else source)
    if pixels.dtype.kind not in "fiub" or pixels.ndim == 0:
        raise ValueError(
            tr(
                "a picture must be a file name, an Image or an array, not {source!r:.60}",
                source=source,
            )
        )
    is_levels = pixels.dtype in (np.uint8, np.uint16)
    if pixels.dtype.kind in "iu" and not is_levels and pixels.max(initial=0) > 1:
        raise SceneError(
            tr(
                "a picture of whole numbers could mean two things: use .astype(np.uint8) for "
                "0-255 colours, or .astype(float) for linear light"
            )
        )
    alpha = getattr(source, "alpha", None)
    return pixels if alpha is None else np.dstack([pixels, alpha])


def _of_pillow(picture: PIL.Image.Image) -> np.ndarray:
    if picture.mode == "F":
        return np.asarray(picture)
    if picture.mode.startswith("I"):
        return np.asarray(picture).clip(0, 65535).astype(np.uint16)
    has_alpha = picture.mode[-1] in "Aa" and picture.mode != "LAB" or "transparency" in picture.info
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(picture.convert("RGBA" if has_alpha else "RGB"))


def light_in(source: Any) -> np.ndarray:
    """The light in a picture or an array. Bytes and 16-bit numbers have their gamma undone."""
    pixels = pixels_of(source)
    if not isinstance(source, np.ndarray) and pixels.ndim == 3:
        pixels = pixels[..., :3]
    is_levels = pixels.dtype in (np.uint8, np.uint16)
    return decoding(pixels.dtype, "gamma")[pixels] if is_levels else pixels


def as_levels(pixels: np.ndarray) -> np.ndarray:
    """Shape (height, width, channels), with no alpha unless some of it is transparent.

    Among floats, negative and NaN become 0, and infinity the brightest of the rest.
    """
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise SceneError(
            tr("a picture has the shape (height, width, 3), not {shape}", shape=pixels.shape)
        )
    is_levels = pixels.dtype in (np.uint8, np.uint16)
    if pixels.shape[2] in (2, 4):
        if pixels[..., -1].min() >= (np.iinfo(pixels.dtype).max if is_levels else 1):
            pixels = pixels[..., :-1]
    if is_levels:
        return np.ascontiguousarray(pixels)
    floats = np.empty(pixels.shape, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        np.fmax(pixels, 0, out=floats)
    if (infinite := np.isinf(floats)).any():
        floats[infinite] = floats.max(where=~infinite, initial=1)
    return floats


def as_light(levels: np.ndarray, encoding: str = "gamma") -> np.ndarray:
    """32-bit floats of shape (height, width, 3)."""
    color = levels[..., :3] if levels.shape[2] > 2 else levels[..., :1].repeat(3, axis=2)
    if levels.dtype.kind == "u":
        return decoding(levels.dtype, encoding)[color]
    return np.ascontiguousarray(color)


def alpha_of(levels: np.ndarray) -> np.ndarray | None:
    """How opaque each pixel is, from 0 to 1, or None if all are."""
    if levels.shape[2] not in (2, 4):
        return None
    last = levels[..., -1]
    return read_only(
        decoding(last.dtype, "linear")[last] if last.dtype.kind == "u" else last.clip(0, 1)
    )


def no_rgb(names: list[str]) -> SceneError:
    return SceneError(
        tr("the picture has no R, G and B channels, only {channels}", channels=", ".join(names))
    )


def in_rec709(pixels: np.ndarray, chromaticities: Any) -> np.ndarray:
    """Colours whose red, green, blue and white are at these x and y, in the primaries of sRGB."""
    given = np.array(chromaticities, float).reshape(4, 2)
    if not (abs(given) < 100).all():
        raise _no_space()
    if abs(given - _REC709).max() < 1e-3:
        return pixels
    own, ours = _to_xyz(given), _to_xyz(_REC709)
    # White stays white, by Bradford's adaptation. A picture of X, Y and Z themselves has no white.
    is_xyz = np.allclose(given[:3], [(1, 0), (0, 1), (0, 0)])
    gains = np.ones(3) if is_xyz else (_BRADFORD @ ours.sum(1)) / (_BRADFORD @ own.sum(1))
    matrix = np.linalg.solve(_BRADFORD @ ours, gains[:, None] * _BRADFORD @ own)
    return as_levels(np.clip(pixels, -1e30, 1e30) @ matrix.T.astype(np.float32))


def _no_space() -> SceneError:
    return SceneError(tr("the picture's chromaticities describe no colour space"))


def _to_xyz(chromaticities: np.ndarray) -> np.ndarray:
    xyz = np.column_stack([chromaticities, 1 - chromaticities.sum(axis=1)]).T
    if not (abs(np.linalg.det(xyz[:, :3])) > 1e-6 and xyz[1, 3] > 0):
        raise _no_space()
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / xyz[1, 3])
