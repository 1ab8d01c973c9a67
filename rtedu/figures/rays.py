"""Diagrams of the camera, and of rays that meet spheres."""

import math

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    Sketch,
    diagram,
    panels,
    unit,
)


def camera() -> Picture:
    figure, s = panels(-0.45 - 0.6j, 2.4 + 0.62j, width=6.6)
    half = math.tan(math.radians(25))
    for sign in (1, -1):
        s.line(0, 1.25 + 1.25j * sign * half, lw=1)
    s.line(0, 2.3, ls=":")
    s.text(2.3 - 0.08j, "$-z$", GREY)
    s.line(*(1 + 1j * half * (1 - row / 3) for row in range(7)), color=INK, marker="_", ms=10)
    s.line(1 + 1j * half / 3, 1 + 2j * half / 3, color=ORANGE, lw=7, solid_capstyle="butt")
    s.arrow(0, 1.75 + 0.875j * half, BLUE)
    s.text(1.8 + 0.875j * half, tr("ray of row 1"), BLUE, "left")
    s.dot(0)
    s.text(-0.08, tr("eye"), ha="right")
    s.angle(0, -25, 0, "fov/2", 0.45)
    s.text(0.98 + 0.55j, tr("image plane, $z=-1$"), ha="right")
    s.arrow(1.12, 1.12 - 1j * half, GREEN, 1.5)
    s.text(1.17 - 0.5j * half, "tan(fov/2)", GREEN, "left")
    return diagram(
        figure, tr("From the side: the eye, a plane of six rows one unit away, and a ray")
    )


def ray_and_sphere() -> Picture:
    cases = {
        tr("no root: a miss"): -2 + 1.25j,
        tr("both ahead"): -2 + 0.4j,
        tr("starts inside"): -0.2 + 0.4j,
        tr("both behind"): 1.25 + 0.4j,
    }
    figure, *row = panels(-2.2 - 1.1j, 2.2 + 1.6j, *cases)
    for s, origin in zip(row, cases.values(), strict=True):
        s.ball(0, 1)
        s.line(-2.1 + 1j * origin.imag, origin, ls=":")
        s.arrow(origin, 2.1 + 1j * origin.imag, BLUE)
        s.dot(origin, BLUE)
        if origin.imag < 1:
            roots = [sign * math.sqrt(1 - origin.imag**2) for sign in (-1, 1)]
            first = next((x for x in roots if x > origin.real), None)
            for x in roots:
                s.dot(x + 1j * origin.imag, RED if x == first else GREY, ms=10 if x == first else 5)
    return diagram(figure, tr("Four rays: passing a sphere, entering it, inside it, and beyond it"))


def nearest_hit() -> Picture:
    figure, s = panels(-0.5 - 1.25j, 8 + 1.45j, width=7)
    s.ball(3 - 0.3j, 0.9, "#F5D9A0")
    s.ball(6.2 + 0.1j, 1.1, SKY)
    position = 3 - math.sqrt(0.9**2 - 0.3**2)
    s.line(position, 7.9, ls=":")
    s.arrow(0, position, BLUE)
    s.dot(0, BLUE)
    s.dot(position, RED, ms=9)
    s.arrow(position, position + unit(160.5), GREEN)
    s.text(0.9 - 0.22j, "hit.t", BLUE)
    s.text(0.8 + 0.58j, "hit.normal", GREEN)
    s.line(position, 2.2 + 0.95j, color=RED, lw=1)
    s.text(2.2 + 1.15j, "hit.position", RED)
    s.text(3.1 - 0.45j, "hit.sphere")
    s.text(6.2 - 0.35j, tr("hidden"))
    return diagram(
        figure, tr("A ray stops at the nearer of two spheres, and the hit records where")
    )


def boxes() -> Picture:
    figure, tree, s = panels(-0.3 - 0.4j, 6 + 3.9j, tr("boxes within boxes"), tr("one box"))

    def frame(panel: Sketch, low: complex, high: complex, color: str, width: float) -> None:
        corners = low, complex(high.real, low.imag), high, complex(low.real, high.imag), low
        panel.line(*corners, color=color, lw=width)

    pairs = [
        (0.6 + 2.2j, 1.1 + 3j),
        (1.9 + 3j, 2.2 + 2j),
        (3.7 + 0.6j, 4 + 1.5j),
        (4.9 + 1j, 5.3 + 3j),
    ]
    for size, margin, color in (1, 0.33, GREEN), (2, 0.45, ORANGE), (4, 0.57, GREY):
        for first in range(0, 4, size):
            inside = [center for pair in pairs[first : first + size] for center in pair]
            xs, ys = [c.real for c in inside], [c.imag for c in inside]
            pad = margin * (1 + 1j)
            frame(
                tree, complex(min(xs), min(ys)) - pad, complex(max(xs), max(ys)) + pad, color, 1.3
            )
    for pair in pairs:
        for center in pair:
            tree.ball(center, 0.3)
    tree.arrow(-0.2 + 0.2j, 3.4 + 0.58j, BLUE)

    s.axes.axvspan(2, 4.4, color=SKY, alpha=0.25, lw=0)
    s.axes.axhspan(1.6, 2.8, color=ORANGE, alpha=0.2, lw=0)
    frame(s, 2 + 1.6j, 4.4 + 2.8j, INK, 1.5)
    s.arrow(0j, 5.8 + 3.48j, BLUE)
    for x in 2, 4.4, 1.6 / 0.6, 2.8 / 0.6:
        s.dot(x + 0.6j * x, RED if 2 < x < 4.5 else GREY)
    s.text(3.3 + 1.25j, tr("last in"), RED)
    s.text(3.6 + 3.1j, tr("first out"), RED)
    return diagram(
        figure, tr("Eight spheres in nested boxes, and a ray that crosses a box's two slabs")
    )
