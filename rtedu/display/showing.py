"""What a notebook shows besides a bare image: captioned pictures, diagrams and listings."""

import base64
import inspect
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import Markdown

from rtedu.display import fonts, sheets
from rtedu.engine import validation
from rtedu.engine.language import tr, translated
from rtedu.engine.pieces import translate_code
from rtedu.image import GAMMA, Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE_WIDTH = 780  # pixels that a notebook's output has room for
SHARPNESS = 2  # figures are drawn at twice their size, for fine screens and projectors


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished PNG, with a description for readers who cannot see it."""

    png: bytes
    alt: str
    width: int
    markup: str = ""  # the same as HTML, where there is more to it than the PNG

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        markup = self.markup or sheets.image_tag(self.png, self.alt, self.width)
        return {"text/html": markup, "image/png": base64.b64encode(self.png).decode()}

    def __repr__(self) -> str:
        return f"<Picture: {self.alt}>"


def smallest_text(figure: "Figure") -> float:
    """The size of the smallest lettering in a drawn figure, in pixels at 100 to the inch."""
    from matplotlib.text import Text

    undrawn = (axis for axes in figure.axes if not axes.axison for axis in (axes.xaxis, axes.yaxis))
    ticks = {text for axis in undrawn for text in axis.findobj(Text)}
    sizes = [
        float(text.get_fontsize()) * (0.7 if re.search(r"\$.*[_^].*\$", text.get_text()) else 1)
        for text in figure.findobj(Text)
        if text.get_visible() and text.get_text() and text not in ticks
    ]  # matplotlib sets a subscript or an exponent at 70%
    return round(min(sizes, default=0) * 100 / 72, 1)


def picture(figure: "Figure", alt: str) -> Picture:
    """Draw a matplotlib figure, at 100 pixels to its inch."""
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        if fonts.is_wide(text.get_text()):  # as it may be in the English edition too
            text.set_fontfamily(fonts.japanese_first(text.get_fontfamily()))
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100 * SHARPNESS, facecolor="white")
    png, width = file.getvalue(), round(100 * figure.get_figwidth())
    return Picture(png, alt, width, sheets.image_tag(png, alt, width, smallest_text(figure)))


def show(
    images: Image | np.ndarray | Mapping[str, Image | np.ndarray],
    alt: str = "",
    *,
    gamma: float = GAMMA,
    zoom: float = 1,
    columns: int = 4,
) -> Picture:
    """Show one image, or a dict of {caption: image} side by side, with `alt` as its description.

    `zoom` enlarges the pixels without smoothing them. `gamma=1` shows the numbers as they are.
    """
    captioned = images if isinstance(images, Mapping) else {"": images}
    if not captioned:
        raise ValueError(tr("There is nothing to show: the dict of pictures is empty."))
    panels = {str(k): v if isinstance(v, Image) else Image(v) for k, v in captioned.items()}
    alt = alt or "; ".join(panels) or tr("A rendered picture")
    first = next(iter(panels.values()))
    if list(panels) == [""] and zoom == 1:
        return Picture(first.png(gamma), alt, first.width)

    columns = min(validation.whole("columns", columns, 1, 100), len(panels))
    room = (PAGE_WIDTH + sheets.GAP) // columns - sheets.GAP
    width = max(1, round(min(first.width * validation.positive("zoom", zoom), room)))
    pictures = {caption: image.encode(gamma) for caption, image in panels.items()}
    sheet = sheets.Sheet(pictures, width, columns, blocky=zoom > 1)
    return Picture(sheet.png(SHARPNESS), alt, sheet.page_width, sheet.html(alt))


def listing(*things: Any) -> Markdown:
    """The real source of functions, classes or modules, with its comments in your language."""
    source = "\n\n".join(inspect.getsource(thing) for thing in things)
    source = translate_code(source, lambda piece: translated(piece.text), strings=False)
    return Markdown(f"```python\n{source}```")
