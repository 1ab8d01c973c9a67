"""OpenEXR pictures."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.files.pixels import check_size, in_rec709, no_rgb
from rtedu.files.reading import SceneError, cut_short

MAX_VALUES = 2**30  # in all the channels of all the parts, which the library decodes together
_WINDOWS = "dataWindow", "displayWindow"
_MAIN_LAYERS = "combined", "beauty", "rgba", "rgb"


def read_exr(path: Path) -> np.ndarray:
    """What the display window shows, in the primaries of sRGB."""
    exr = import_module("OpenEXR")
    with _muted():
        headers = [part.header for part in exr.File(str(path), header_only=True).parts]
        names = [channel.name for header in headers for channel in header["channels"]]
        _check(headers, names)
        parts = exr.File(str(path), separate_channels=True).parts
    owners = {name: part for part in parts[::-1] for name in part.channels}
    if not names or not owners.keys() >= set(names):
        raise cut_short()
    chosen = _chosen(sorted(owners))
    part, alpha = owners[chosen[0]], chosen[0][:-1] + ("a" if chosen[0][-1] == "r" else "A")
    pixels = np.dstack([owners[name].channels[name].pixels for name in chosen]).astype(np.float32)
    if len(chosen) == 3 and "chromaticities" in part.header:
        pixels = in_rec709(pixels, part.header["chromaticities"])
    if alpha in part.channels and alpha not in chosen:
        pixels = np.dstack([pixels, part.channels[alpha].pixels])
    return _displayed(pixels, part.header)


def _size(window: Any) -> list[int]:
    return [int(high) - int(low) + 1 for low, high in zip(*window, strict=True)]


def _check(headers: list[dict[str, Any]], names: list[str]) -> None:
    """Refuse what can be told without decoding."""
    values = 0
    for header in headers:
        if "deep" in str(header.get("type")).lower():
            raise SceneError(tr("this is a deep picture, with many samples to a pixel: flatten it"))
        check_size(*_size(header["displayWindow"]))
        width, height = _size(header["dataWindow"])
        check_size(width, height)
        values += width * height * len(header["channels"])
        if any(each.xSampling * each.ySampling != 1 for each in header["channels"]):
            raise no_rgb(names)  # as when its colour has fewer pixels than its brightness
    if values > MAX_VALUES:
        raise SceneError(
            tr("the picture's layers are over the limit, {most:,} values", most=MAX_VALUES)
        )


def _displayed(pixels: np.ndarray, header: dict[str, Any]) -> np.ndarray:
    """Data outside the display window is cut off, and the rest of that window is black."""
    width, height = _size(header["displayWindow"])
    x, y = (int(a) - int(b) for a, b in zip(*(header[w][0] for w in _WINDOWS), strict=True))
    if (x, y, height, width) == (0, 0, *pixels.shape[:2]):
        return pixels
    shown = np.zeros((height, width, pixels.shape[2]), np.float32)
    inside = pixels[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    shown[max(y, 0) :, max(x, 0) :][: len(inside), : inside.shape[1]] = inside
    return shown


def _chosen(names: list[str]) -> list[str]:
    """The channels of an EXR that hold the picture itself, among a renderer's other passes."""
    layers = {
        name[:-1].removesuffix("."): [name[:-1] + letter for letter in letters]
        for letters in ("rgb", "RGB")
        for name in names
        if name.rpartition(".")[2] == letters[0] and all(name[:-1] + c in names for c in letters)
    }
    main = [name for name in layers if name.rpartition(".")[2].lower() in _MAIN_LAYERS]
    if len(choices := [""] if "" in layers else main or list(layers)) == 1:
        return layers[choices[0]]
    if choices:
        raise SceneError(
            tr(
                "the picture has several layers, so save one of them alone: {layers}",
                layers=", ".join(choices),
            )
        )
    if len(names) == 1 or ("Y" in names and set(names) <= {"Y", "A", "Z"}):
        return ["Y" if "Y" in names else names[0]]
    raise no_rgb(names)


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
