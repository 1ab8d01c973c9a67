"""A picture at the three sizes that the reports show."""

import base64
import io
import json
import math
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps
import PIL.ImageSequence

from rtedu.checks.projects import PICTURE_FORMATS
from rtedu.classroom.grading.confinement import probe, starting
from rtedu.classroom.grading.confinement.entering import confine
from rtedu.rendering.settings import MAX_SIDE

PREVIEW, THUMBNAIL = 1024, 400  # the longer side, in pixels
MAX_ANIMATION = 10**8  # pixels in all frames; of a longer one, the first frame is shown


def encoded_apart(contents: bytes) -> tuple[bool, str, str, str]:
    """`encoded`, for a file that was handed in. Raises an error unless the gallery can show it.

    The decoders are C libraries, so each file gets a process that is confined as a notebook is.
    """
    main = "serve" if probe.findings().failure else "serve_confined"
    with (
        starting.own_folder() as folder,
        starting.running(f"{__name__}:{main}", folder, stdout=PIPE, stderr=DEVNULL) as process,
    ):
        said, _ = process.communicate(contents, probe.PATIENCE)
    is_jpeg, full, preview, thumbnail = json.loads(said)
    for picture in full, preview, thumbnail:
        base64.b64decode(picture, validate=True)
    return is_jpeg is True, full, preview, thumbnail


def serve_confined() -> None:
    confine(Path.cwd())
    serve()


def serve() -> None:
    json.dump(encoded(opened(sys.stdin.buffer.read())), sys.stdout)


def opened(contents: bytes) -> PIL.Image.Image:
    """Raises an error unless this is a whole picture that the gallery can show."""
    picture = PIL.Image.open(io.BytesIO(contents), formats=PICTURE_FORMATS)
    if max(picture.size) > MAX_SIDE:
        raise ValueError(picture.size)
    picture.load()
    return picture


def encoded(picture: PIL.Image.Image) -> tuple[bool, str, str, str]:
    """The last fields of a `Portrait`. Only pixels are kept, since metadata may name the author."""
    still, is_jpeg = _pixels(picture), picture.format in ("JPEG", "MPO")
    # The later pages of a TIFF are layers or thumbnails, and no animation.
    count = 1 if picture.format == "TIFF" else getattr(picture, "n_frames", 1)
    if is_jpeg:
        full = _base64(still, "jpeg", quality=95)
    elif 1 < count <= MAX_ANIMATION / math.prod(picture.size):
        frames = [(_pixels(f), f.info.get("duration")) for f in PIL.ImageSequence.Iterator(picture)]
        later, durations = [f for f, _ in frames[1:]], [d or 100 for _, d in frames]
        full = _base64(still, "png", save_all=True, append_images=later, duration=durations)
    else:
        full = _base64(still, "png", compress_level=3)
    smaller = []
    for side in PREVIEW, THUMBNAIL:
        still.thumbnail((side, side))
        smaller.append(_base64(still, "jpeg", quality=88))
    return is_jpeg, full, smaller[0], smaller[1]


def _pixels(picture: PIL.Image.Image) -> PIL.Image.Image:
    """As a browser shows it on a white page, in 8-bit colour."""
    upright = PIL.ImageOps.exif_transpose(picture) or picture
    if upright.mode.startswith("I"):  # Pillow would clip 16-bit grey to 255, and not scale it
        upright = PIL.Image.fromarray(np.rint(np.asarray(upright) / 257).astype(np.uint8))
    elif upright.mode == "F":  # a TIFF of floats holds linear light
        light = np.nan_to_num(np.asarray(upright)).clip(0, 1)
        upright = PIL.Image.fromarray(np.rint(255 * light ** (1 / 2.2)).astype(np.uint8))
    page, upright = PIL.Image.new("RGB", upright.size, "white"), upright.convert("RGBA")
    page.paste(upright, mask=upright)
    return page


def _base64(picture: PIL.Image.Image, kind: str, **options: Any) -> str:
    picture.save(file := io.BytesIO(), kind, **options)
    return base64.b64encode(file.getvalue()).decode()
