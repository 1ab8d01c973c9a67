"""Lesson 16: value noise beside gradient noise."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rtedu.assets.noises import blend_weight
from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, RED, diagram


def two_noises(table: Sequence[float]) -> Picture:
    """Both noises along a line, with these numbers as the values and as the slopes."""
    figure = Figure(figsize=(7.6, 2.9), layout="constrained")
    values, slopes = figure.subplots(1, 2, sharey=True)
    whole, x = np.arange(len(table)), np.linspace(0, len(table) - 1, 300)
    offsets, near = x[:, None] - whole, np.array([-0.35, 0.35])
    values.plot(x, blend_weight(offsets) @ table, color=BLUE, lw=2)
    values.plot(whole, table, "o", color=RED)
    slopes.plot(x, (blend_weight(offsets) * offsets) @ table, color=BLUE, lw=2)
    for point, slope in enumerate(table):
        slopes.plot(point + near, slope * near, "--", color=RED)
        slopes.plot(point, 0, "o", color=RED)
    for axes, title in (values, tr("value noise")), (slopes, tr("gradient noise")):
        axes.set(title=title, xlabel="x", xticks=whole)
        axes.grid(alpha=0.3)
    values.set_ylabel(tr("noise"))
    alt = tr("A curve through random heights, and one that crosses zero at random slopes")
    return diagram(figure, alt)
