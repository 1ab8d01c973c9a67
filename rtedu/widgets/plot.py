"""A matplotlib diagram that follows its controls, redrawing only the parts that move."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import PIL.Image
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rtedu.display.showing import smallest_text
from rtedu.widgets.canvas import Event
from rtedu.widgets.controls import value_of
from rtedu.widgets.frame import Frame
from rtedu.widgets.panel import Panel


class Plot(Panel):
    """`figure` is the fixed background, at 100 pixels to its inch.

    `draw` gets the controls' values by name, adds to the figure's axes, and returns a line of
    status. What it adds lasts for one frame. `on_drag(dx, dy)` may change what it draws next.
    """

    sharpness = 2

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        controls: Mapping[str, Any],
        alt: str,
        on_drag: Callable[[float, float], Any] | None = None,
    ) -> None:
        width, height = (round(100 * inches) for inches in figure.get_size_inches())
        figure.set(dpi=100 * self.sharpness, facecolor="white")
        paper: Any = FigureCanvasAgg(figure)
        paper.draw()
        background = paper.copy_from_bbox(figure.bbox)
        fixed = {artist for axes in figure.axes for artist in axes.get_children()}
        for axes in figure.axes:
            axes.set_autoscale_on(False)

        def added() -> list[Any]:
            artists = (artist for axes in figure.axes for artist in axes.get_children())
            return sorted((a for a in artists if a not in fixed), key=lambda a: a.get_zorder())

        def paint() -> Frame:
            for artist in added():
                artist.remove()
            status = draw(**{name: value_of(control) for name, control in controls.items()})
            if not any(axes.images for axes in figure.axes):  # which the dark theme may invert
                self.add_class("rtedu-line-art")
            paper.restore_region(background)
            for artist in added():
                figure.draw_artist(artist)
            self.canvas.lettering = self.canvas.lettering or smallest_text(figure)
            drawn = PIL.Image.fromarray(np.asarray(paper.buffer_rgba()))
            return Frame({"": np.asarray(drawn.convert("RGB"))}, status)

        def handle(event: Event) -> None:
            if on_drag is not None:
                on_drag(event["dx"], event["dy"])

        super().__init__(
            paint, controls.values(), handle,
            width=width, height=height, alt=alt, listens=["drag"] if on_drag else [],
        )  # fmt: skip
