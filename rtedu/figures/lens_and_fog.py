"""Lesson 18: rays through a lens, points on it, and rays through fog."""

from collections.abc import Mapping

import numpy as np
from matplotlib.patches import Circle, Ellipse
from numpy.typing import ArrayLike

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, GREY, INK, PALE, RED, SKY, diagram, panels, unit


def thin_lens() -> Picture:
    figure, sketch = panels(-0.9 - 1.5j, 8.6 + 1.85j)
    sharp = 4.6 + 0.35j
    sketch.axes.add_patch(Ellipse((0, 0), 0.25, 2, fc=SKY, ec=GREY, alpha=0.6))
    for height in -0.9, -0.45, 0.45, 0.9:
        sketch.arrow(height * 1j, height * 1j + 1.75 * (sharp - height * 1j), BLUE, 1.2)
    sketch.arrow(0, 1.75 * sharp, INK)
    sketch.line(sharp.real - 0.9j, sharp.real + 1.4j, color=GREEN, linestyle="--")
    sketch.dot(sharp, GREEN)
    for share in 0.4, 1.6:
        middle, spread = share * sharp, 0.9j * abs(1 - share)
        sketch.line(middle - spread, middle + spread, color=RED, lw=4)
        sketch.text(middle + spread + 0.3j, tr("blurred"), RED)
    sketch.text(sharp.real + 1.6j, tr("plane of focus: sharp"), GREEN)
    sketch.text(1.25j, tr("lens"))
    sketch.line(-0.35, -0.35 + 1j, marker="_")
    sketch.text(-0.6 + 0.5j, "$a$")
    sketch.line(-1.15j, sharp.real - 1.15j, marker="|")
    sketch.text(sharp.real / 2 - 1.35j, "$s$")
    return diagram(
        figure, tr("Rays from all over a lens meet on the plane of focus, and part again")
    )


def discs(sets: Mapping[str, ArrayLike]) -> Picture:
    """Each of {title: (x, y) pairs} on the unit disc, with the share that is near the middle."""
    points = [np.asarray(pairs, dtype=float).T for pairs in sets.values()]
    shares = (np.mean(np.hypot(*xy) < 0.5) for xy in points)
    titles = (
        tr("{name}: {share:.0%} inside", name=name, share=share)
        for name, share in zip(sets, shares, strict=True)
    )
    figure, *sketches = panels(-1.05 - 1.05j, 1.05 + 1.05j, *titles, width=2.9 * len(sets))
    for sketch, xy in zip(sketches, points, strict=True):
        sketch.ball(0, 1, "white")
        sketch.axes.scatter(*xy, 7, BLUE, lw=0)
        sketch.axes.add_patch(Circle((0, 0), 0.5, fill=False, ec=RED, lw=2, linestyle="--"))
    return diagram(
        figure,
        tr("Points on a disc, and a circle of half its radius: {sets}", sets="; ".join(sets)),
    )


def fog_paths() -> Picture:
    figure, sketch = panels(-1.3 - 1.5j, 7.5 + 1.5j)
    sketch.axes.axvspan(0, 5, color=PALE)
    droplets = np.random.default_rng(4).uniform((0, -1.5), (5, 1.5), (260, 2))
    sketch.axes.scatter(*droplets.T, 5, GREY, lw=0)
    sketch.arrow(-1.2 + 1.1j, 5.6 + 1.1j, BLUE)
    sketch.text(5.7 + 1.1j, tr("gets through"), BLUE, "left")
    walk = [-1.2 + 0.2j, 1.5 + 0.2j, 2.1 - 0.6j, 2.6 + 0.6j, 3.9 + 0.35j, 3.6 - 0.4j]
    sketch.line(*walk, color=GREEN, lw=2)
    sketch.arrow(walk[-1], walk[-1] + 2 * unit(4), GREEN)
    sketch.text(5.7 - 0.25j, tr("scattered"), GREEN, "left")
    for corner in walk[1:]:
        sketch.dot(corner, GREEN)
    sketch.line(-1.2 - 1.05j, 2.9 - 1.05j, color=RED, lw=2)
    sketch.dot(2.9 - 1.05j, RED)
    sketch.text(3.1 - 1.05j, tr("absorbed"), RED, "left")
    return diagram(
        figure, tr("Three rays enter fog: one crosses, one zigzags, and one is absorbed")
    )
