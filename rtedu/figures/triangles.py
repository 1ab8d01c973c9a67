"""Diagrams of flat shapes, their normals, and boxes around them."""

import numpy as np
from matplotlib.patches import Polygon, Rectangle

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    Sketch,
    diagram,
    panels,
    unit,
)


def _fill(s: Sketch, corners: list[complex], color: str = PALE, alpha: float = 1) -> None:
    s.axes.add_patch(Polygon([(p.real, p.imag) for p in corners], fc=color, ec=GREY, alpha=alpha))


def plane_and_quad() -> Picture:
    figure, side, top = panels(
        -2.2 - 0.6j, 2.2 + 2.3j, tr("a plane, from the side"), tr("a quad in it")
    )
    side.ground()
    origin, hit, anchor = -1.6 + 1.7j, 0.4 + 0j, 1.5 + 0j
    side.arrow(origin, hit, ORANGE)
    side.arrow(origin, origin + 1.6, GREY)
    side.text(origin + 1.75, tr("parallel"), GREY, "left")
    side.line(origin, origin.real, linestyle=":")
    side.arrow(anchor, anchor + 1j, GREEN)
    side.text(anchor + 1.2j, r"$\mathbf{n}$", GREEN)
    for point, name, shift in (origin, "o", 0.25j), (hit, "p", -0.3j), (anchor, "q", -0.3j):
        side.dot(point)
        side.text(point + shift, rf"$\mathbf{{{name}}}$")
    side.text(-0.2 + 0.95j, r"$t\,\mathbf{d}$", RED)

    corner, u, v = -1.8 + 0j, 2.8 + 0j, 1 + 1.9j
    inside = corner + 0.7 * u + 0.6 * v
    _fill(top, [corner, corner + u, corner + u + v, corner + v])
    top.arrow(corner, corner + u, BLUE)
    top.arrow(corner, corner + v, RED)
    top.line(corner + 0.7 * u, inside, corner + 0.6 * v, linestyle="--")
    top.dot(inside)
    top.text(inside - 0.4 + 0.3j, r"$\mathbf{q} + 0.7\,\mathbf{u} + 0.6\,\mathbf{v}$")
    top.text(corner - 0.3j, r"$\mathbf{q}$")
    top.text(corner + u - 0.3j, r"$\mathbf{u}$", BLUE)
    top.text(corner + v - 0.3, r"$\mathbf{v}$", RED)
    return diagram(
        figure, tr("A ray meets a plane, and two edges measure where in a quad it lands")
    )


def blended_normals() -> Picture:
    titles = tr("flat: one normal for each face"), tr("smooth: a blend of the corners' normals")
    figure, flat, smooth = panels(-2.9 + 0.6j, 2.9 + 3.2j, *titles)
    normals = [unit(degrees) for degrees in (155, 90, 25)]
    for s in flat, smooth:
        _fill(s, [2 * normal for normal in normals])
    for first, second in zip(normals, normals[1:], strict=False):
        for share in 0.25, 0.5, 0.75:
            blend, middle = first + share * (second - first), first + second
            flat.arrow(2 * blend, 2 * blend + middle / abs(middle), BLUE, 1.5)
            smooth.arrow(2 * blend, 3 * blend, BLUE, 1.5)
    for normal in normals:
        smooth.arrow(2 * normal, 3 * normal, RED)
        smooth.dot(2 * normal, RED)
    return diagram(figure, tr("Flat normals jump at a corner, and blended ones turn gradually"))


def lamp_patch() -> Picture:
    figure, s = panels(-1.6 - 0.35j, 5.4 + 2.6j, width=7)
    s.ground()
    target, normal = 3.2 + 1.75j, unit(255)
    along, back = 1j * normal, -target / abs(target)
    s.line(target - 1.5 * along, target + 1.5 * along, color=ORANGE, lw=4)
    _fill(s, [0, target - 0.35 * along, target + 0.35 * along], ORANGE, 0.3)
    s.line(target - 0.35 * along, target + 0.35 * along, color=RED, lw=6, solid_capstyle="butt")
    s.line(0, target, color=INK, lw=1)
    s.arrow(target, target + 1.1 * normal, GREEN)
    s.arrow(0, 1.1j, GREEN)
    s.angle(target, float(np.angle(back, deg=True)) % 360, 255, r"$\theta_l$", 0.6)
    s.angle(0, float(np.angle(target, deg=True)), 90, r"$\theta$", 0.5)
    s.text(target + 0.1 + 0.32j, "$dA$", RED)
    s.text(1.5 + 1.2j, "$d$")
    s.text(1.25 + 0.35j, r"$d\omega$")
    s.text(target + 1.1 * normal + 0.15, tr("the lamp's normal"), GREEN, "left")
    s.text(-0.15 + 1j, tr("normal"), GREEN, "right")
    s.dot(0)
    return diagram(
        figure, tr("A patch of a slanted lamp, and the thin wedge that it fills from afar")
    )


def splits() -> Picture:
    titles = tr("as they come"), tr("across the short side"), tr("across the long side")
    figure, *row = panels(-0.5 - 0.5j, 5.5 + 3.1j, *titles)
    rng = np.random.default_rng(4)
    centers = np.linspace(0, 5, 16) + 1j * np.linspace(0, 2.6, 16)[7 * np.arange(16) % 16]
    turns = rng.uniform(0, 120, (16, 1)) + [0, 120, 240]
    corners = centers[:, None] + 0.3 * np.exp(1j * np.radians(turns))
    orders = 3 * np.arange(16) % 16, np.argsort(centers.imag), np.argsort(centers.real)
    for s, order in zip(row, orders, strict=True):
        for half, color, dashes in (order[:8], BLUE, "-"), (order[8:], ORANGE, "--"):
            for triangle in corners[half]:
                _fill(s, list(triangle), color)
            x, y = corners[half].real, corners[half].imag
            box = Rectangle((x.min(), y.min()), np.ptp(x), np.ptp(y), fill=False, lw=2)
            box.set(edgecolor=color, linestyle=dashes)
            s.axes.add_patch(box)
    return diagram(
        figure, tr("Sixteen triangles halved in three ways, with a box around each half")
    )
