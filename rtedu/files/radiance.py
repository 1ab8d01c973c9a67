"""Radiance HDR pictures."""

import math
import re
from pathlib import Path

import numpy as np

from rtedu.engine.language import tr
from rtedu.files.pixels import check_size, in_rec709, no_rgb
from rtedu.files.reading import SceneError, cut_short


def read_radiance(path: Path) -> np.ndarray:
    """Each pixel is three bytes and the power of two that they share."""
    data = path.read_bytes()
    size = re.search(rb"\n\r?\n([-+])Y (\d+) \+X (\d+)\r?\n", data[:65536])
    if size is None:
        raise SceneError(tr("this HDR picture does not state its size as -Y height +X width"))
    if b"FORMAT=32-bit_rle_xyze" in data[: size.start()]:
        raise no_rgb(["X", "Y", "Z"])
    height, width, at = int(size[2]), int(size[3]), size.end()
    check_size(width, height)
    if len(data) - at < height * (4 + width // 16):  # less than the longest runs would take
        raise cut_short()
    rgbe = np.empty((height, width, 4), np.uint8)
    for row in rgbe:
        if data[at : at + 4] == bytes([2, 2, width >> 8 & 255, width & 255]):
            planes, at = _unpack_runs(data, at + 4, 4 * width)
            row[:] = np.frombuffer(planes, np.uint8).reshape(4, width).T
        else:
            row[:] = np.frombuffer(data, np.uint8, 4 * width, at).reshape(width, 4)
            at += 4 * width
    scales = np.ldexp(np.float32(1), np.arange(256) - 136) * (np.arange(256) > 0)
    pixels = (rgbe[..., :3] * scales[rgbe[..., 3:]])[:: -1 if size[1] == b"+" else 1]
    return _as_measured(pixels, data[: size.start()])


def _as_measured(pixels: np.ndarray, header: bytes) -> np.ndarray:
    """Undo the factors that the header says have been applied, and convert its primaries."""

    def settings(name: bytes) -> list[np.ndarray]:
        lines = re.findall(rb"(?m)^" + name + rb"=(.*)", header)
        return [np.array([float(word) for word in line.split()], np.float32) for line in lines]

    for factor in settings(b"EXPOSURE") + settings(b"COLORCORR"):
        if not (len(factor) in (1, 3) and 0 < factor.min() <= factor.max() < math.inf):
            raise SceneError(tr("this HDR picture's EXPOSURE or COLORCORR is not above 0"))
        with np.errstate(over="ignore"):
            pixels = pixels / factor
    # Some programs write eight zeros for primaries that they do not know.
    primaries = [each for each in settings(b"PRIMARIES") if each.any()]
    return in_rec709(pixels, primaries[-1]) if primaries else pixels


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
