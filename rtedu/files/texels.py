"""A texture's pixels as an array, and the file that they came from.

Shapes that are given the same file, or equal pixels, share one array.
"""

import hashlib
from collections.abc import Callable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary, finalize

import numpy as np

from rtedu.engine.arrays import read_only
from rtedu.files.picture_reader import read_levels
from rtedu.files.pixels import alpha_of, as_levels, as_light, pixels_of
from rtedu.files.reading import shared

_in_use: WeakValueDictionary[tuple[Any, ...], np.ndarray] = WeakValueDictionary()
_facts: dict[int, dict[str, Any]] = {}  # about the arrays that are in use, by their ids


class Texels:
    """Linear floats, of shape (height, width, 3)."""

    alpha: np.ndarray | None = None  # (height, width), if any of the picture is transparent

    def __init__(self, source: Any) -> None:
        self.pixels, self.path = _one_copy(source, _light, _read_light)
        self.height, self.width = self.pixels.shape[:2]
        if (alpha := _about(self.pixels).get("alpha")) is not None:
            self.alpha = alpha

    @property
    def brightest(self) -> float:
        facts = _about(self.pixels)
        if "brightest" not in facts:
            facts["brightest"] = float(self.pixels.max())
        return facts["brightest"]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Texels)
            and _same(self.pixels, other.pixels)
            and _same(self.alpha, other.alpha)
        )

    def __hash__(self) -> int:
        return hash(self.pixels.shape)

    def __repr__(self) -> str:
        return f"<ImageTexture {self.width}×{self.height}>"


class Levels:
    """A picture as it is stored: bytes, 16-bit numbers or floats, in one to four channels."""

    def __init__(self, levels: np.ndarray, path: Path | None = None) -> None:
        self.levels, self.path = read_only(levels), path
        self.has_alpha = levels.shape[2] in (2, 4)

    @cached_property
    def opaque(self) -> "Levels":
        """The same array, whose alpha is not to be used."""
        made = Levels(self.levels)
        made.has_alpha = False
        return made

    @property
    def brightest(self) -> float:
        return float(self.levels.max()) if self.levels.dtype.kind == "f" else 1.0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Levels) and _same(self.levels, other.levels)

    def __hash__(self) -> int:
        return hash(self.levels.shape)

    def __repr__(self) -> str:
        return f"<picture {self.levels.shape[1]}×{self.levels.shape[0]}>"


def levels_from(source: Any) -> Levels:
    """Levels as they are, or those of a file, an Image or an array."""
    if isinstance(source, Levels):
        return source
    return Levels(*_one_copy(source, _levels, read_levels))


def _one_copy(
    source: Any, convert: Callable[[np.ndarray], np.ndarray], read: Callable[[Path], np.ndarray]
) -> tuple[np.ndarray, Path | None]:
    if isinstance(source, str | PathLike):
        return read_only(shared(read, source)), Path(source).expanduser().resolve()
    # The key is the contents, since an Image's pixels may be changed between one use and the next.
    pixels = np.ascontiguousarray(pixels_of(source))
    key = convert, pixels.shape, pixels.dtype, hashlib.sha256(pixels.data).digest()
    if (made := _in_use.get(key)) is None:
        _in_use[key] = made = read_only(convert(pixels))
    return made, None


def _levels(pixels: np.ndarray) -> np.ndarray:
    return as_levels(pixels).copy()


def _light(pixels: np.ndarray) -> np.ndarray:
    levels = as_levels(pixels)
    light = as_light(levels)
    _about(light)["alpha"] = alpha_of(levels)
    return light


def _read_light(path: Path) -> np.ndarray:
    return _light(read_levels(path))


def _about(array: np.ndarray) -> dict[str, Any]:
    """What has been worked out from a shared array, for as long as it lives."""
    if id(array) not in _facts:
        _facts[id(array)] = {}
        finalize(array, _facts.pop, id(array))
    return _facts[id(array)]


def _same(a: Any, b: Any) -> bool:
    return a is b or np.array_equal(a, b)
