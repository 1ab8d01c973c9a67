"""What a notebook shows besides a bare image: captioned pictures, diagrams and listings."""

import base64
import html
import inspect
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import Markdown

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

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        data = base64.b64encode(self.png).decode()
        tag = (
            f'<img src="data:image/png;base64,{data}" alt="{html.escape(self.alt)}" '
            f'width="{self.width}" style="max-width:100%;height:auto">'
        )
        return {"text/html": tag, "image/png": data}

    def __repr__(self) -> str:
        return f"<Picture: {self.alt}>"


def picture(figure: "Figure", alt: str) -> Picture:
    """Draw a matplotlib figure, at 100 pixels to its inch."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100 * SHARPNESS, facecolor="white")
    return Picture(file.getvalue(), alt, round(100 * figure.get_figwidth()))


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
    panels = {k: v if isinstance(v, Image) else Image(v) for k, v in captioned.items()}
    alt = alt or "; ".join(map(str, panels)) or "A rendered picture"
    first = next(iter(panels.values()))
    if list(panels) == [""] and zoom == 1:
        return Picture(first.png(gamma), alt, first.width)

    from matplotlib.figure import Figure  # slow to load, and a bare image has no need of it

    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    gap, caption = 8, 26 if any(panels) else 0
    width = min(first.width * zoom, (PAGE_WIDTH + gap) // columns - gap)
    height = width * first.height / first.width
    page = np.array([columns * (width + gap) - gap, rows * (height + caption)])
    figure = Figure(figsize=tuple(page / 100))
    for place, (title, image) in enumerate(panels.items()):
        row, column = divmod(place, columns)
        left, bottom = column * (width + gap), (rows - 1 - row) * (height + caption)
        axes = figure.add_axes(tuple(np.array([left, bottom, width, height]) / np.tile(page, 2)))
        axes.imshow(image.encode(gamma), interpolation="nearest" if zoom > 1 else "antialiased")
        axes.set_title(title, fontsize=10, pad=4)
        axes.set_axis_off()
    return picture(figure, alt)


def listing(*things: Any) -> Markdown:
    """The real source of functions, classes or modules, with syntax colouring."""
    source = "\n\n".join(inspect.getsource(thing) for thing in things)
    return Markdown(f"```python\n{source}```")
