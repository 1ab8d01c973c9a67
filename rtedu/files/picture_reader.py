"""Read a picture: whatever Pillow opens, OpenEXR, Radiance HDR and .npy."""

import io
import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps

from rtedu.engine.language import tr
from rtedu.files.exr import read_exr
from rtedu.files.pixels import as_levels, check_size, pixels_of
from rtedu.files.radiance import read_radiance
from rtedu.files.reading import SceneError, reading

_LOW_BYTES = {
    "RGB;16B": ("RGB;16L", [0, 1, 2]),
    "RGBA;16B": ("RGBA;16L", [0, 1, 2, 3]),
    "LA;16B": ("RGBA", [1, 1, 1, 3]),
}


def read_levels(name: str | PathLike[str], upright: bool = True) -> np.ndarray:
    """A picture as it is stored, in the form that `as_levels` gives."""
    with reading(name) as path:
        with path.open("rb") as file:
            start = file.read(2)
        read = {b"v/": read_exr, b"#?": read_radiance, b"\x93N": _npy}.get(start)
        return as_levels(read(path) if read else decode(path, upright))


def _open(source: Path | bytes) -> Any:
    return PIL.Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)


def decode(source: Path | bytes, upright: bool = True) -> np.ndarray:
    """The pixels of a file that Pillow opens. `upright` turns a photograph as its EXIF says."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of a size that is within our own limit
            with _open(source) as unread:
                check_size(*unread.size)
                unread.verify()  # a PNG's checksums, which decoding ignores
            picture = _open(source)
    except PIL.UnidentifiedImageError:
        raise SceneError(
            tr("this is not a picture, or it is cut short: use a whole PNG, JPEG, EXR or HDR")
        ) from None
    except PIL.Image.DecompressionBombError:
        check_size(np.inf, np.inf)
    with picture:
        tiles = list(picture.tile)
        if upright:
            PIL.ImageOps.exif_transpose(picture, in_place=True)
        if picture.format == "PNG" and tiles[0][3] in _LOW_BYTES:
            return np.asarray(picture).astype(np.uint16) << 8 | _low_bytes(
                source, tiles[0], upright
            )
        return pixels_of(picture)


def _low_bytes(source: Path | bytes, tile: Any, upright: bool) -> np.ndarray:
    """Pillow keeps only the high bytes of 16-bit colour, so it is told of another byte order."""
    order, channels = _LOW_BYTES[tile[3]]
    with _open(source) as picture:
        make: Any = getattr(tile, "_make", tuple)  # a plain tuple in Pillow 10
        picture.tile = [make([*tile[:3], order])]
        if upright:
            PIL.ImageOps.exif_transpose(picture, in_place=True)
        return np.asarray(picture)[..., channels]


def _npy(path: Path) -> np.ndarray:
    # No variable holds the mapping, since Windows cannot rewrite a file while a traceback does.
    check_size(*np.load(path, mmap_mode="r").shape[:2])
    return np.asarray(pixels_of(np.load(path)))
