"""Pictures in rows under their captions: as HTML with real text, and as one PNG."""

import base64
import html
import io
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from rtedu.display.fonts import font_file, is_wide

GAP, LINE, FONT_SIZE = 8, 20, 14  # in pixels


def encode(picture: np.ndarray, *, lossless: bool = True) -> bytes:
    """A PNG file, or a JPEG, which is far quicker for a frame that will soon be replaced."""
    file = io.BytesIO()
    if lossless:
        PIL.Image.fromarray(picture).save(file, "png", compress_level=1)
    else:
        PIL.Image.fromarray(picture).save(file, "jpeg", quality=92, subsampling=0)
    return file.getvalue()


def image_tag(png: bytes, alt: str, width: int, lettering: float = 0, style: str = "") -> str:
    """An <img>. `lettering` is the size of the smallest text in it, for pages that scale it."""
    sizes = f' data-lettering="{lettering:g}"' if lettering else ""
    return (
        f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" '
        f'alt="{html.escape(alt)}" width="{width}"{sizes} '
        f'style="max-width:100%;height:auto;{style}">'
    )


@dataclass(frozen=True)
class Sheet:
    """`pictures` are bytes of shape (height, width, 3), by caption. Each is shown `width` wide."""

    pictures: Mapping[str, np.ndarray]
    width: int
    columns: int
    blocky: bool = False  # enlarge pixels as squares, and do not smooth them
    lettering: float = 0

    @property
    def page_width(self) -> int:
        return self.columns * (self.width + GAP) - GAP

    def html(self, alt: str) -> str:
        """A slide enlarges it by setting --rtedu-pixel and --rtedu-caption."""
        style = "display:block;margin:0;width:100%;" + (
            "image-rendering:pixelated" if self.blocky else ""
        )
        figures: list[str] = []
        for caption, picture in self.pictures.items():
            described = caption if figures else alt
            tag = image_tag(encode(picture), described, self.width, self.lettering, style)
            figures.append(
                '<figure style="margin:0"><figcaption style="text-align:center;line-height:1.3;'
                f'font-size:var(--rtedu-caption,1em)">{html.escape(caption)}</figcaption>'
                f"{tag}</figure>"
            )
        column = f"minmax(0,calc({self.width}*var(--rtedu-pixel,1px)))"
        return (
            f'<div class="rtedu-sheet" style="display:grid;gap:{GAP}px;align-items:end;'
            f'grid-template-columns:repeat({self.columns},{column})">{"".join(figures)}</div>'
        )

    def png(self, zoom: int = 1, text: str = "") -> bytes:
        """For viewers that show no HTML, with `text` underneath."""
        across = max(self.page_width, 20 * FONT_SIZE) if text else self.page_width
        lines = [part for line in text.splitlines() for part in _wrap(line, across)]
        heights = [max(1, self.width * len(p) // p.shape[1]) for p in self.pictures.values()]
        top = LINE if any(self.pictures) else 0
        pitch = top + max(heights, default=0) + GAP
        bottom = pitch * -(-len(heights) // self.columns)
        down = max(1, bottom + LINE * len(lines) if lines else bottom - GAP)
        page = PIL.Image.new("RGB", (across * zoom, down * zoom), "white")
        pen = ImageDraw.Draw(page)
        filter = PIL.Image.Resampling.NEAREST if self.blocky else None
        for place, (caption, picture) in enumerate(self.pictures.items()):
            row, column = divmod(place, self.columns)
            x, y = column * (self.width + GAP) * zoom, row * pitch * zoom
            pen.text((x, y), caption, "black", _font(caption, zoom))
            size = self.width * zoom, heights[place] * zoom
            page.paste(PIL.Image.fromarray(picture).resize(size, filter), (x, y + top * zoom))
        for row, line in enumerate(lines):
            pen.text((0, (bottom + row * LINE) * zoom), line, "black", _font(line, zoom))
        return encode(np.asarray(page))


def _font(text: str, zoom: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(font_file(text)), FONT_SIZE * zoom)


def _wrap(line: str, pixels: int) -> list[str]:
    return textwrap.wrap(line, max(1, round(pixels / FONT_SIZE / (1 if is_wide(line) else 0.58))))
