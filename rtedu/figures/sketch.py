"""Pen strokes for flat diagrams. A point is a complex number, so that it adds and turns."""

import cmath
import math
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle

from rtedu.display.showing import Picture, picture

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9"
INK, GREY, PALE = "#222222", "#808080", "#E8E8E8"


def diagram(figure: Figure, alt: str) -> Picture:
    """A figure that a dark theme shows light on dark, unless it holds an image."""
    drawn = picture(figure, alt)
    if any(axes.images for axes in figure.axes):
        return drawn
    return replace(drawn, markup=f'<div class="rtedu-line-art">{drawn.markup}</div>')


def unit(degrees: float) -> complex:
    """The unit vector at this angle, anticlockwise from the right."""
    return cmath.rect(1, math.radians(degrees))


class Sketch:
    """One panel, with equal scales and no axes."""

    def __init__(self, axes: Axes, low: complex, high: complex, title: str) -> None:
        self.axes, self.low, self.high = axes, low, high
        axes.set(xlim=(low.real, high.real), ylim=(low.imag, high.imag), aspect="equal")
        axes.set_title(title, fontsize=11)
        axes.set_axis_off()

    def line(self, *points: complex, color: str = GREY, **style: Any) -> None:
        self.axes.plot([p.real for p in points], [p.imag for p in points], color=color, **style)

    def dot(self, point: complex, color: str = INK, **style: Any) -> None:
        self.line(point, color=color, marker="o", zorder=5, **style)

    def arrow(self, start: complex, end: complex, color: str = INK, width: float = 2) -> None:
        pen = {"arrowstyle": "-|>", "color": color, "lw": width, "shrinkA": 0, "shrinkB": 0}
        self.axes.annotate("", (end.real, end.imag), (start.real, start.imag), arrowprops=pen)

    def text(self, point: complex, text: str, color: str = INK, ha: str = "center") -> None:
        self.axes.text(point.real, point.imag, text, color=color, ha=ha, va="center", fontsize=12)

    def ball(self, center: complex, radius: float, color: str = PALE) -> None:
        self.axes.add_patch(Circle((center.real, center.imag), radius, fc=color, ec=GREY))

    def ground(self, color: str = PALE) -> None:
        """A surface along y = 0."""
        self.axes.axhspan(self.low.imag, 0, color=color)
        self.axes.axhline(0, color=GREY)

    def angle(self, at: complex, start: float, end: float, text: str, radius: float = 0.4) -> None:
        size = 2 * radius
        self.axes.add_patch(Arc((at.real, at.imag), size, size, theta1=start, theta2=end, ec=INK))
        self.text(at + 1.35 * radius * unit((start + end) / 2), text)


def panels(low: complex, high: complex, *titles: str, width: float = 7.6) -> tuple[Any, ...]:
    """A figure, and a row of sketches that each span from corner `low` to corner `high`."""
    titles, span = titles or ("",), high - low
    height = width / len(titles) * span.imag / span.real + 0.45 * any(titles)
    figure = Figure(figsize=(width, height), layout="constrained")
    row = figure.subplots(1, len(titles), squeeze=False)[0]
    return figure, *(Sketch(axes, low, high, t) for axes, t in zip(row, titles, strict=True))
