"""Plots of curves and of Monte Carlo estimates."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, INK, ORANGE, RED, SKY, diagram


def curves(x: ArrayLike, lines: Mapping[str, ArrayLike], alt: str, **settings: Any) -> Picture:
    """Plot each of {label: y} against x. `settings` are matplotlib's: xlabel, yscale and so on."""
    figure = Figure(figsize=(6.4, 3.3), layout="constrained")
    axes = figure.subplots()
    pens = cycle([(BLUE, "-"), (RED, "--"), (GREEN, "-."), (INK, ":")])
    for (label, y), (color, dashes) in zip(lines.items(), pens, strict=False):
        axes.plot(x, y, dashes, color=color, lw=2, label=label)
    axes.set(**settings)
    axes.grid(alpha=0.3)
    axes.tick_params(which="both", labelsize=12)
    axes.legend()
    return diagram(figure, alt)


def riemann_and_random(f: Callable[[np.ndarray], np.ndarray], points: np.ndarray) -> Picture:
    """`f` on [0, 1], sampled at evenly spaced points and at as many given ones."""
    figure = Figure(figsize=(7.6, 2.9), layout="constrained")
    grid, random = figure.subplots(1, 2, sharey=True)
    middles, fine = (np.arange(len(points)) + 0.5) / len(points), np.linspace(0, 1, 200)
    grid.bar(middles, f(middles), 1 / len(points), color=SKY, alpha=0.5, ec="white")
    random.axhspan(0, f(points).mean(), color=ORANGE, alpha=0.3)
    for axes, name, x in (grid, tr("Riemann sum"), middles), (random, tr("Monte Carlo"), points):
        axes.plot(fine, f(fine), color=INK)
        axes.vlines(x, 0, f(x), color=BLUE, lw=1)
        axes.plot(x, f(x), "o", color=BLUE)
        axes.set(title=f"{name}: {f(x).mean():.3f}", xlabel="x", xlim=(0, 1))
    grid.set_ylabel("f(x)")
    return diagram(figure, tr("One curve, with evenly spaced samples and with random samples"))


def convergence(estimator: Callable[[int, np.random.Generator], float], exact: float) -> Picture:
    """Thirty runs of `estimator(n, rng)` at each of several n, round the exact value."""
    rng, sizes = np.random.default_rng(0), np.repeat(4 ** np.arange(2, 8), 30)
    figure = Figure(figsize=(6.4, 3), layout="constrained")
    axes = figure.subplots()
    values = [estimator(int(n), rng) for n in sizes]
    axes.scatter(sizes * rng.uniform(0.9, 1.1, len(sizes)), values, 12, BLUE, label=tr("one run"))
    axes.axhline(exact, color=RED, label=tr("exact, {exact:.5g}", exact=exact))
    axes.set(xscale="log", xlabel=tr("samples, n"), ylabel=tr("estimate"))
    axes.legend()
    return diagram(
        figure, tr("Repeated estimates against the number of samples, and the exact value")
    )


def points(sets: Mapping[str, ArrayLike], cells: int = 1) -> Picture:
    """Each of {title: (x, y) pairs} in the unit square, over a grid of `cells` by `cells`."""
    figure = Figure(figsize=(min(7.6, 3 * len(sets)), 2.9), layout="constrained")
    row = figure.subplots(1, len(sets), squeeze=False, sharey=True)[0]
    for axes, (title, pairs) in zip(row, sets.items(), strict=True):
        x, y = np.asarray(pairs, dtype=float).T
        axes.scatter(x, y, 120 / len(x) ** 0.5, BLUE, lw=0, zorder=2)
        axes.set(title=title, xlim=(0, 1), ylim=(0, 1), xlabel="x", aspect="equal")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_ticks([0, 1])
            axis.set_ticks(np.linspace(0, 1, cells + 1), minor=True)
        axes.grid(which="minor", alpha=0.5)
    row[0].set_ylabel("y")
    return diagram(figure, tr("Points in the unit square: {sets}", sets="; ".join(sets)))
