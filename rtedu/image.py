"""A picture in linear light, and its way to a screen or a file."""

import io
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from rtedu.engine import validation

GAMMA = 2.2
NAN_COLOR = (255, 0, 255)  # magenta, so that a broken pixel cannot pass for a dark one
FORMATS = (".png", ".ppm", ".npy")


def gamma_correct(pixels: ArrayLike, gamma: float = GAMMA) -> np.ndarray:
    """Turn linear values of any range into display values in [0, 1]."""
    return np.clip(np.asarray(pixels, dtype=float), 0, 1) ** (1 / gamma)


def image_path(path: str | PathLike[str]) -> Path:
    """`path`, if an image can be saved there."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    if path.is_dir():
        raise IsADirectoryError(f"{path}: this is a folder")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {path.parent}")
    return path


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    """Linear floats of shape (height, width, 3), with row 0 on top. It displays itself."""

    pixels: np.ndarray

    def __post_init__(self) -> None:
        validation.settle(self, pixels=np.asarray(self.pixels, dtype=float))
        if self.pixels.ndim != 3 or self.pixels.shape[2] != 3:
            raise ValueError(f"pixels must have shape (height, width, 3), not {self.pixels.shape}")

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    @property
    def height(self) -> int:
        return self.pixels.shape[0]

    def encode(self, gamma: float = GAMMA) -> np.ndarray:
        """The bytes that a screen is sent: clamped, gamma-corrected, rounded. NaN is magenta."""
        display = gamma_correct(self.pixels, validation.positive("gamma", gamma))
        display *= 255
        if not np.isfinite(self.pixels).all():
            display[~np.isfinite(self.pixels).all(axis=2)] = NAN_COLOR
        return np.rint(display, out=display).astype(np.uint8)

    def png(self, gamma: float = GAMMA) -> bytes:
        """The contents of a PNG file."""
        file = io.BytesIO()
        PIL.Image.fromarray(self.encode(gamma)).save(file, "png", compress_level=1)
        return file.getvalue()

    def save(self, path: str | PathLike[str], gamma: float = GAMMA) -> None:
        """Write a .png or .ppm file with `gamma`, or the linear floats as .npy."""
        path = image_path(path)
        if path.suffix.lower() == ".npy":
            with path.open("wb") as file:
                np.save(file, self.pixels)
        else:
            PIL.Image.fromarray(self.encode(gamma)).save(path)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Image {self.width}×{self.height}>"
