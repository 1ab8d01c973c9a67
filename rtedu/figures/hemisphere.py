"""Diagrams of directions and of the hemisphere."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from rtedu import Vec3
from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, GREY, ORANGE, PALE, RED, SKY, diagram, panels, unit


def equal_slices() -> Picture:
    figure, s, one = panels(
        -1.3 - 0.2j, 1.3 + 1.2j, tr("equal heights, equal areas"), tr("one direction")
    )
    for level in range(5):
        heights = np.linspace(level / 5, (level + 1) / 5, 40)
        radii = np.sqrt(1 - heights**2)
        s.axes.fill_betweenx(heights, -radii, radii, color=(SKY, PALE)[level % 2], lw=0)
    for panel in s, one:
        panel.line(-1, *(unit(degrees) for degrees in range(181)))
    tip = unit(40)
    one.arrow(0, 1j, GREEN)
    one.text(1.1j, tr("$y$ axis"), GREEN)
    one.arrow(0, tip, BLUE)
    one.line(tip.real, tip, color=RED, ls="--")
    one.text(tip.real - 0.04 + 0.18j, "$y=u$", RED, "right")
    one.text(tip.real / 2 - 0.13j, r"$\sqrt{1-u^2}$")
    one.line(0, tip.real, color=ORANGE, lw=4)
    one.angle(0, 40, 90, r"$\theta$", 0.25)
    return diagram(
        figure, tr("A dome cut into slices of equal height, and a direction at height u")
    )


def basis() -> Picture:
    figure, s = panels(-0.7 - 0.7j, 2.3 + 1.05j, width=5.4)
    normal = unit(58)
    along = normal.real * normal
    rest = 1 - along
    s.line(-0.7 * rest / abs(rest), 1.2 * rest / abs(rest), lw=5, color=PALE)
    s.arrow(0, normal, GREEN)
    s.text(1.12 * normal, r"$\mathbf{n}$", GREEN)
    s.arrow(0, 1, BLUE)
    s.text(1.05 + 0.06j, r"$\mathbf{a}=(1,0,0)$", BLUE, "left")
    s.arrow(1, rest, GREY, 1.5)
    s.text(0.95 - 0.25j, r"$-(\mathbf{a}\cdot\mathbf{n})\,\mathbf{n}$", ha="left")
    s.arrow(0, rest, RED)
    s.text(0.35 - 0.45j, tr("what is left"), RED, "right")
    return diagram(figure, tr("Taking from the x axis its part along the normal leaves a tangent"))


def solid_angle() -> Picture:
    figure, s = panels(-1.15 - 0.35j, 2.1 + 1.15j, width=6.4)

    def seen(theta: np.ndarray | float, phi: np.ndarray | float) -> np.ndarray:
        """Where a direction falls on the page, looking from a little above."""
        theta, phi = np.radians(theta), np.radians(phi)
        return np.sin(theta) * (np.sin(phi) - 0.3j * np.cos(phi)) + 0.954j * np.cos(theta)

    for theta in range(15, 91, 15):
        s.line(*seen(theta, np.linspace(-90, 90)), lw=0.7)
    for phi in range(-90, 91, 20):
        s.line(*seen(np.linspace(0, 90), phi), lw=0.7)
    small, large = tr("$\\sin\\theta$ is small"), tr("$\\sin\\theta$ is large")
    for top, color, label in (15, ORANGE, small), (60, BLUE, large):
        sweep = np.linspace(10, 30, 10)
        outline = np.concatenate([seen(top, sweep), seen(top + 15, sweep[::-1])])
        s.axes.fill(outline.real, outline.imag, color=color)
        middle = complex(outline.mean())
        s.line(middle, 1.1 + 1j * middle.imag, color=color)
        s.text(1.13 + 1j * middle.imag, label, ha="left")
    s.text(1.07j, r"$\theta=0$")
    s.text(1.13 - 0.12j, tr("each cell: $\\sin\\theta\\,d\\theta\\,d\\varphi$"), ha="left")
    return diagram(
        figure, tr("A dome ruled in equal steps of angle has smaller cells near its pole")
    )


def directions(sets: Mapping[str, Sequence[Vec3]]) -> Picture:
    """Each set of directions as points, seen from +z."""
    figure = Figure(figsize=(min(7.6, 3.2 * len(sets)), 3.2), layout="constrained")
    row = figure.subplots(1, len(sets), squeeze=False, sharey=True)[0]
    for axes, (title, vectors) in zip(row, sets.items(), strict=True):
        x, y, _ = np.array(vectors, dtype=float).T
        axes.scatter(x, y, s=60 / math.sqrt(len(x)) + 1, color=BLUE, lw=0)
        axes.set(title=title, xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), xlabel="x", aspect="equal")
    row[0].set_ylabel("y")
    return diagram(
        figure, tr("Directions as points on the unit sphere: {sets}", sets="; ".join(sets))
    )
