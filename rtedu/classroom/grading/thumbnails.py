"""A picture at the three sizes that the reports show."""

import base64
import io
import math
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps
import PIL.ImageSequence

from rtedu.checks.projects import PICTURE_FORMATS
from rtedu.rendering.settings import MAX_SIDE

PREVIEW, THUMBNAIL = 1024, 400  # the longer side, in pixels
MAX_ANIMATION = 10**8  # pixels in all frames; of a longer one, the first frame is shown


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
    count = getattr(picture, "n_frames", 1)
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
    page, upright = PIL.Image.new("RGB", upright.size, "white"), upright.convert("RGBA")
    page.paste(upright, mask=upright)
    return page


def _base64(picture: PIL.Image.Image, kind: str, **options: Any) -> str:
    picture.save(file := io.BytesIO(), kind, **options)
    return base64.b64encode(file.getvalue()).decode()
