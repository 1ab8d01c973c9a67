"""Lesson 15: a point is inside a triangle when none of its three weights is negative."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rtedu import Vec3
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, RED
from rtedu.geometry import barycentric
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

CORNERS = np.array([(0, 0), (4, 0), (1, 3)])
COLORS = BLUE, RED, GREEN


def triangle_weights() -> Plot:
    """A point cuts a triangle into three, and each piece weighs the corner that it faces."""
    figure = Figure(figsize=(7.4, 3.3))
    plane = figure.add_axes((0.07, 0.16, 0.52, 0.82), xlim=(-1, 5), ylim=(-1, 3.6), aspect="equal")
    bars = figure.add_axes((0.71, 0.16, 0.27, 0.82), xlim=(-0.6, 2.6), ylim=(-1, 1.6))
    plane.fill(*CORNERS.T, fill=False, linewidth=2)
    for name, corner, color in zip("abc", CORNERS, COLORS, strict=True):
        x, y = corner + 0.16 * (corner - CORNERS.mean(axis=0))
        plane.text(x, y, name, color=color, size=14, weight="bold", ha="center", va="center")
    plane.set_xlabel("x", size=12, labelpad=1)
    plane.set_ylabel("y", size=12)
    bars.set_xticks(range(3), [tr("α, of a"), tr("β, of b"), tr("γ, of c")])
    bars.set_ylabel(tr("weight"), size=12)
    bars.axhline(0, color="black", linewidth=1)
    for axes in plane, bars:
        axes.tick_params(labelsize=11)

    def draw(x: float, y: float) -> str:
        weights = barycentric(Vec3(x, y, 0), *(Vec3(p, q, 0) for p, q in CORNERS))
        for k, (weight, color) in enumerate(zip(weights, COLORS, strict=True)):
            hatch = "//" if weight < 0 else ""
            look: dict[str, Any] = {"fc": color, "ec": "black", "alpha": 0.55, "hatch": hatch}
            plane.fill(*np.array([(x, y), CORNERS[k - 1], CORNERS[k - 2]]).T, **look)
            bars.fill([k - 0.4, k + 0.4, k + 0.4, k - 0.4], [0, 0, weight, weight], **look)
        plane.plot(x, y, "o", color="black")
        numbers = "α = {:.2f}, β = {:.2f}, γ = {:.2f}".format(*weights).replace("-", "−")
        if min(weights) < -1e-9:
            return tr("{numbers}. The point is outside.", numbers=numbers)
        return tr("{numbers}. The point is inside.", numbers=numbers)

    controls = {"x": slider("x", 2, -0.5, 4.5, 0.1), "y": slider("y", 0.6, -0.5, 3.2, 0.1)}
    alt = tr(
        "A triangle cut into three coloured pieces by a point, and a bar for each piece's area"
    )
    return Plot(figure, draw, controls, alt)
