"""Diagrams of looking a picture up, and of drawing from one."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREY, INK, ORANGE, RED, SKY, diagram


def four_texels(values: ArrayLike, x: float, y: float) -> Picture:
    """A small grey picture, and the texels whose centres surround the place (x, y) in it."""
    grid = np.asarray(values)
    rows, columns = grid.shape
    figure = Figure(figsize=(5.6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(grid, cmap="Blues_r", vmin=-1.2, vmax=1, extent=(0, columns, rows, 0))
    for (row, column), value in np.ndenumerate(grid):
        axes.plot(column + 0.5, row + 0.5, "o", color=INK, markersize=4)
        axes.text(column + 0.42, row + 0.4, f"{value:g}", ha="right", fontsize=12)
    left, top = np.floor(x - 0.5) + 0.5, np.floor(y - 0.5) + 0.5
    axes.fill(left + np.array([0, 1, 1, 0]), top + np.array([0, 0, 1, 1]), fill=False, ec=INK)
    axes.plot([x, x], [top, top + 1], "--s", color=RED, markersize=5)
    axes.plot(x, y, "*", color=RED, markersize=17, markeredgecolor="white")
    axes.set(xticks=range(columns + 1), yticks=range(rows + 1))
    axes.set(xlabel=tr("x, in texels from the left"), ylabel=tr("y, in texels from the top"))
    return diagram(figure, tr("A grid of texels, with a star between the centres of four of them"))


def sky_map() -> Picture:
    figure = Figure(figsize=(7.6, 2.9), layout="constrained")
    flat, globe = figure.subplots(1, 2, width_ratios=(2, 1.1))
    flat.set(xlim=(-180, 180), ylim=(180, 0), aspect="equal", title=tr("the picture"))
    flat.set(xticks=range(-180, 181, 90), yticks=range(0, 181, 90))
    flat.set(xlabel=tr("$\\phi$, degrees around"), ylabel=tr("$\\theta$, degrees from straight up"))
    globe.set(aspect="equal", title=tr("the directions"))
    globe.set_axis_off()

    def seen(phi: np.ndarray, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where directions are on a globe that leans towards us. Its far side is NaN."""
        phi, theta, lean = np.radians(phi), np.radians(theta), 0.5
        x, y, z = np.sin(theta) * np.sin(phi), np.cos(theta), np.sin(theta) * np.cos(phi)
        hidden = z * np.cos(lean) + y * np.sin(lean) < 0
        return np.where(hidden, np.nan, x), y * np.cos(lean) - z * np.sin(lean)

    steps = np.linspace(0, 1, 200)
    lines = [(phi + 0 * steps, 180 * steps) for phi in range(-180, 181, 30)]
    lines += [(360 * steps - 180, theta + 0 * steps) for theta in range(30, 180, 30)]
    for line in lines:
        flat.plot(*line, color=GREY, lw=0.7)
        globe.plot(*seen(*line), color=GREY, lw=0.7)
    globe.plot(np.cos(2 * np.pi * steps), np.sin(2 * np.pi * steps), color=GREY)
    for top, color in (0, ORANGE), (60, BLUE):
        phi = 30 * np.concatenate([steps, 1 + 0 * steps, 1 - steps, 0 * steps])
        theta = top + 30 * np.concatenate([0 * steps, steps, 1 + 0 * steps, 1 - steps])
        flat.fill(phi, theta, color=color)
        globe.fill(*seen(phi, theta), color=color)
    return diagram(
        figure, tr("Two equal cells of a picture. On a globe, the one at the pole is small")
    )


def running_sums(weights: ArrayLike, u: float) -> Picture:
    """The chances of a table's cells, and the same bars stacked, with the one that `u` picks."""
    chances = np.asarray(weights) / np.sum(weights)
    sums, cells = np.cumsum(chances), np.arange(len(chances))
    figure = Figure(figsize=(7.6, 2.9), layout="constrained")
    plain, stacked = figure.subplots(1, 2, sharey=True)
    picked = int(np.searchsorted(sums, u, side="right"))
    colors = [ORANGE if cell == picked else SKY for cell in cells]
    plain.bar(cells, chances, color=colors, ec=INK)
    stacked.bar(cells, chances, bottom=sums - chances, color=colors, ec=INK)
    stacked.plot([-0.6, picked], [u, u], color=INK, linestyle="--")
    stacked.text(-0.45, u + 0.03, f"u = {u:g}", fontsize=12)
    plain.set(
        title=tr("each cell's chance"), xlabel=tr("cell"), ylabel=tr("chance"), ylim=(0, 1.03)
    )
    stacked.set(
        title=tr("each on top of the last"), xlabel=tr("cell"), xlim=(-0.6, len(cells) - 0.4)
    )
    return diagram(
        figure, tr("Bars stacked like stairs. A level line at u meets exactly one of them")
    )
