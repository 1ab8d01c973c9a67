"""What a canvas shows at one moment, and the same as one still for readers with no kernel."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

GAP, LINE, FONT_SIZE = 8, 20, 14  # a still's layout, in pixels


@dataclass(frozen=True)
class Frame:
    """Pictures side by side, by caption, as bytes of shape (height, width, 3)."""

    pictures: Mapping[str, np.ndarray] = field(default_factory=dict)
    status: str = ""
    notice: str = ""
    failed: bool = False  # the notice is an error, and the pictures are out of date
    next_in: float | None = None  # seconds until a better frame is worth asking for, if one is
    paused: bool = False
    outline: Sequence[tuple[float, float]] = ()  # a line on top, in fractions of the picture


def encode(picture: np.ndarray, *, lossless: bool = True) -> bytes:
    """A PNG file, or a JPEG, which is far quicker for a frame that will soon be replaced."""
    file = io.BytesIO()
    if lossless:
        PIL.Image.fromarray(picture).save(file, "png", compress_level=1)
    else:
        PIL.Image.fromarray(picture).save(file, "jpeg", quality=92, subsampling=0)
    return file.getvalue()


def still(frame: Frame, width: int, height: int, zoom: int = 1) -> np.ndarray:
    """The frame on one page, with its captions and text. Each picture is `width` by `height`."""
    import matplotlib  # for its font, which has Greek letters on every system

    font_file = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    font = ImageFont.truetype(font_file, FONT_SIZE * zoom)
    across = max(max(len(frame.pictures), 1) * (width + GAP) - GAP, 20 * FONT_SIZE)
    lines = [
        part
        for line in f"{frame.status}\n{frame.notice}".splitlines()
        for part in textwrap.wrap(line, round(across / (0.58 * FONT_SIZE)))
    ]
    top = LINE if any(frame.pictures) else 0
    bottom = top + (height if frame.pictures else 0) + 4
    page = PIL.Image.new("RGB", (across * zoom, (bottom + LINE * len(lines)) * zoom), "white")
    pen = ImageDraw.Draw(page)
    for place, (caption, picture) in enumerate(frame.pictures.items()):
        left = place * (width + GAP) * zoom
        pen.text((left, 0), caption, "black", font)
        sized = PIL.Image.fromarray(picture).resize((width * zoom, height * zoom))
        page.paste(sized, (left, top * zoom))
    for row, line in enumerate(lines):
        pen.text((0, (bottom + row * LINE) * zoom), line, "black", font)
    return np.asarray(page)
