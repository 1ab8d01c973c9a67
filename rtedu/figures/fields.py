"""Lesson 19: a distance field, as a map of contours."""

import numpy as np
from matplotlib.figure import Figure

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, INK, RED, diagram


def ring_field() -> Picture:
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    x, y = np.meshgrid(np.linspace(-4, 4, 200), np.linspace(-1.7, 1.7, 100))
    distance = np.minimum(abs(x + 1j * y - 2), abs(x + 1j * y + 2)) - 0.75
    levels, colors = [-0.4, 0, 0.5, 1, 1.5], [RED, INK, BLUE, BLUE, BLUE]
    lines = axes.contour(x, y, distance, levels, colors=colors, linewidths=[1, 3, 1, 1, 1])
    axes.clabel(lines, fontsize=10)
    axes.set(xlabel="x", ylabel="y", aspect="equal", title=tr("radius 2, thickness 0.75, at z = 0"))
    return diagram(
        figure, tr("The target: two sets of circles, where the cut passes through the ring")
    )
