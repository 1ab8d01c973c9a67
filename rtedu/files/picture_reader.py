"""Read a picture as linear light: whatever Pillow opens, OpenEXR, Radiance HDR and .npy."""

import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps

from rtedu.engine.arrays import read_only
from rtedu.engine.language import tr
from rtedu.files.reading import SceneError, reading, shared

MAX_PIXELS = 16384 * 8192


def read_picture(name: str | PathLike[str]) -> np.ndarray:
    """32-bit floats of shape (height, width, 3), finite and not negative. Alpha is left out."""
    with reading(name) as path:
        with path.open("rb") as file:
            start = file.read(2)
        read = {b"v/": _exr, b"#?": _radiance, b"\x93N": _npy}.get(start, _pillow)
        return as_texels(read(path))


def texels_from(source: Any) -> tuple[np.ndarray, Path | None]:
    """The locked texels of a file, an Image or an array, and the file if there is one."""
    if isinstance(source, str | PathLike):
        return read_only(shared(read_picture, source)), Path(source).expanduser().resolve()
    pixels = np.asarray(source)
    if pixels.dtype.kind not in "fiub" or pixels.ndim == 0:
        raise ValueError(
            tr(
                "a picture must be a file name, an Image or an array, not {source!r:.60}",
                source=source,
            )
        )
    is_encoded = pixels.dtype in (np.uint8, np.uint16)
    return read_only(as_texels(undo_gamma(pixels) if is_encoded else pixels)), None


def as_texels(pixels: np.ndarray) -> np.ndarray:
    """A grey or coloured picture, with negative and NaN as 0, and infinity as its brightest."""
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise SceneError(
            tr("a picture has the shape (height, width, 3), not {shape}", shape=pixels.shape)
        )
    texels = np.empty((*pixels.shape[:2], 3), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        np.fmax(pixels[..., :3], 0, out=texels)
    if (infinite := np.isinf(texels)).any():
        texels[infinite] = texels.max(where=~infinite, initial=1)
    return texels


def undo_gamma(levels: np.ndarray) -> np.ndarray:
    """Linear light from unsigned whole numbers of 8 or 16 bits."""
    table = np.linspace(0, 1, np.iinfo(levels.dtype).max + 1) ** 2.2
    return table.astype(np.float32)[levels]


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise SceneError(
            tr("the picture is over the limit, {max_pixels:,} pixels", max_pixels=MAX_PIXELS)
        )


def _pillow(path: Path) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore"):  # of a size that is within our own limit
            picture = PIL.Image.open(path)
    except PIL.UnidentifiedImageError:
        raise SceneError(tr("this is not a picture: use PNG, JPEG, EXR or HDR")) from None
    except PIL.Image.DecompressionBombError:
        _check_size(np.inf, np.inf)
    with picture:
        _check_size(*picture.size)
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode == "F":
            return np.asarray(picture)
        if picture.mode.startswith("I"):
            return undo_gamma(np.asarray(picture).clip(0, 65535).astype(np.uint16))
        picture.info.pop("transparency", None)
        return undo_gamma(np.asarray(picture.convert("RGB")))


def _npy(path: Path) -> np.ndarray:
    pixels = np.load(path, mmap_mode="r")
    _check_size(*pixels.shape[:2])
    return pixels


def _exr(path: Path) -> np.ndarray:
    exr = import_module("OpenEXR")
    with _muted():
        with closing(exr.InputFile(str(path))) as file:
            window = file.header()["dataWindow"]
        _check_size(window.max.x - window.min.x + 1, window.max.y - window.min.y + 1)
        channels = exr.File(str(path), separate_channels=True).channels()
    for red in sorted((name for name in channels if name.rpartition(".")[2] == "R"), key=len):
        if all(red[:-1] + letter in channels for letter in "GB"):
            return np.dstack([channels[red[:-1] + letter].pixels for letter in "RGB"])
    if "Y" not in channels and len(channels) != 1:
        raise SceneError(
            tr(
                "the picture has no R, G and B channels, only {channels}",
                channels=", ".join(channels),
            )
        )
    return channels["Y" if "Y" in channels else min(channels)].pixels


@contextmanager
def _muted() -> Iterator[None]:
    """OpenEXR prints lines of its own about a damaged file, as well as raising."""
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        with open(os.devnull, "wb") as nowhere, redirect_stdout(io.StringIO()):
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
            yield
    finally:
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)


def _radiance(path: Path) -> np.ndarray:
    """Each pixel is three bytes and the power of two that they share."""
    data = path.read_bytes()
    size = re.search(rb"\n\r?\n([-+])Y (\d+) \+X (\d+)\r?\n", data[:65536])
    if size is None:
        raise SceneError(tr("this HDR picture does not state its size as -Y height +X width"))
    height, width, at = int(size[2]), int(size[3]), size.end()
    _check_size(width, height)
    rgbe = np.empty((height, width, 4), np.uint8)
    for row in rgbe:
        if data[at : at + 4] == bytes([2, 2, width >> 8 & 255, width & 255]):
            planes, at = _unpack_runs(data, at + 4, 4 * width)
            row[:] = np.frombuffer(planes, np.uint8).reshape(4, width).T
        else:
            row[:] = np.frombuffer(data, np.uint8, 4 * width, at).reshape(width, 4)
            at += 4 * width
    scales = np.ldexp(np.float32(1), np.arange(256) - 136) * (np.arange(256) > 0)
    return (rgbe[..., :3] * scales[rgbe[..., 3:]])[:: -1 if size[1] == b"+" else 1]


def _unpack_runs(data: bytes, at: int, length: int) -> tuple[bytearray, int]:
    """`length` bytes from the run-length code at `at`, and where that code ends."""
    unpacked = bytearray()
    while len(unpacked) < length:
        count = data[at]
        if count > 128:
            unpacked += data[at + 1 : at + 2] * (count - 128)
            at += 2
        else:
            unpacked += data[at + 1 : at + 1 + count]
            at += 1 + count
    return unpacked, at
