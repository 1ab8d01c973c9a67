"""Diagrams of what light does at a surface."""

import math

import numpy as np
from matplotlib.figure import Figure

from rtedu import Vec3
from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, diagram, panels, unit


def color_filter(light: Vec3, surface: Vec3) -> Picture:
    figure = Figure(figsize=(7, 2.3), layout="constrained")
    steps = {
        tr("light arriving"): light,
        tr("× surface colour"): surface,
        tr("= light leaving"): light * surface,
    }
    row = figure.subplots(1, 3, sharey=True)
    for axes, (title, color) in zip(row, steps.items(), strict=True):
        bars = axes.bar([tr("red"), tr("green"), tr("blue")], list(color), color=[RED, GREEN, BLUE])
        axes.bar_label(bars, fmt="%.2g")
        axes.set(title=title, ylim=(0, 1.15))
        axes.spines[["top", "right"]].set_visible(False)
    row[0].set_ylabel(tr("amount"))
    return diagram(
        figure,
        tr("Bars of red, green and blue: {light} times {surface}", light=light, surface=surface),
    )


def lambert() -> Picture:
    figure, *row = panels(-1.5 - 0.5j, 2 + 1.6j, tr("head on"), tr("at a slant"))
    for s, theta in zip(row, (0, 55), strict=True):
        s.ground()
        towards, half = unit(90 - theta), 0.5 / math.cos(math.radians(theta))
        for across in (-0.5, -0.25, 0.25, 0.5):
            s.arrow(1.5 * towards - 1j * across * towards, 2 * half * across, ORANGE, 1.5)
        s.line(-half, half, color=RED, lw=5, solid_capstyle="butt")
        s.text(-0.27j, tr("lit width $1/\\cos\\theta$") if theta else tr("lit width 1"), RED)
        s.arrow(0, 1j, GREEN)
        s.text(1.15j, r"$\mathbf{n}$", GREEN)
        if theta:
            s.arrow(0, towards)
            s.text(1.15 * towards, r"$\mathbf{l}$")
            s.angle(0, 90 - theta, 90, r"$\theta$")
    return diagram(
        figure, tr("The same beam covers more of the surface when it arrives at a slant")
    )


def shadow_ray() -> Picture:
    figure, s, close = panels(
        -2 - 0.6j, 2.2 + 2.1j, tr("shadow rays"), tr("one hit, hugely magnified")
    )
    s.ground()
    s.ball(-0.3 + 0.75j, 0.5)
    s.arrow(-1.05, -0.3 + 0.75j - 0.5 * unit(45), RED)
    s.arrow(0.5, 0.5 + 2.2 * unit(45), ORANGE)
    for point, label in (-1.05, tr("blocked")), (0.5, tr("lit")):
        s.dot(point)
        s.text(point - 0.3j, label)
    s.text(1.3 + 1.85j, tr("to the light"))
    close.ground()
    close.arrow(-1.6 - 0.3j, -1.3, RED)
    close.dot(-1.6 - 0.3j)
    close.text(-1.3 + 0.5j, tr("strikes its\nown surface"), RED)
    close.dot(0.3 - 0.3j)
    close.arrow(0.3 - 0.3j, 0.3 + 0.6j, GREEN)
    close.text(0.42 + 0.25j, r"$0.001\,\mathbf{n}$", GREEN, "left")
    close.arrow(0.3 + 0.6j, 0.3 + 0.6j + 1.8 * unit(45), ORANGE)
    alt = tr(
        "One shadow ray is blocked and one is not; up close, an offset lifts a ray off its surface"
    )
    return diagram(figure, alt)


def reflection() -> Picture:
    figure, s = panels(-1.5 - 0.95j, 2.1 + 1.1j, width=5.4)
    s.ground()
    d = 1.1 * unit(-40)
    r = d.conjugate()
    s.arrow(-d, 0, BLUE)
    s.line(0, d, color=BLUE, ls=":")
    s.arrow(0, r, RED)
    s.arrow(0, 0.9j, GREEN)
    s.arrow(d, d.real, GREY, 1.5)
    s.arrow(d.real, r, GREY, 1.5)
    for height in (-0.35j, 0.35j):
        s.text(d.real + 0.08 + height, r"$-(\mathbf{d}\cdot\mathbf{n})\,\mathbf{n}$", INK, "left")
    s.text(-1.1 * d, r"$\mathbf{d}$", BLUE)
    s.text(0.45 * d - 0.17j, r"$\mathbf{d}$", BLUE)
    s.text(1.1 * r, r"$\mathbf{r}$", RED)
    s.text(1j, r"$\mathbf{n}$", GREEN)
    s.angle(0, 40, 90, r"$\theta$", 0.3)
    s.angle(0, 90, 140, r"$\theta$", 0.3)
    return diagram(figure, tr("Carry d on through the mirror, then lift it along n twice to get r"))


def random_paths() -> Picture:
    figure, s = panels(-3.8 - 0.3j, 3.6 + 2.9j, width=7)
    s.ground()
    s.ball(1.4 + 1j, 1, "#9ADBC5")
    s.axes.axhspan(2.5, 2.9, color="#DDEFFA")
    s.text(-2.6 + 2.7j, tr("white sky"))
    s.dot(eye := -3.3 + 1.6j)
    s.text(eye + 0.25j, tr("eye"))
    s.arrow(eye, point := -0.5 + 0j)
    first, second = 1.4 + 1j + unit(160), 1.4 + 1j + unit(215)
    paths = {BLUE: [-1.3 + 2.5j], GREEN: [first, 0.2 + 2.5j], RED: [second, 0.35, -0.6 + 2.5j]}
    for color, stops in paths.items():
        for start, end in zip([point, *stops], stops, strict=False):
            s.arrow(start, end, color, 1.6)
    s.dot(point)
    return diagram(
        figure, tr("Three paths from one floor point reach the sky, two by way of a ball")
    )


def reflection_terms() -> Picture:
    figure, s = panels(-1.7 - 0.25j, 1.7 + 1.3j, width=6)
    s.ground()
    s.line(*(unit(degrees) for degrees in range(181)), ls=":")
    wedge = np.array([0, *(unit(degrees) for degrees in range(42, 55))])
    s.axes.fill(wedge.real, wedge.imag, color=ORANGE, alpha=0.35, lw=0)
    s.arrow(0, unit(48), RED)
    s.arrow(0, unit(145), BLUE)
    s.arrow(0, 1j, GREEN)
    s.text(1.17 * unit(48), tr("$\\omega_i$: $L_i$ comes from here"), RED, "left")
    s.text(1.12 * unit(145), tr("$\\omega_o$: $L_o$\nleaves this way"), BLUE, "right")
    s.text(1.12j, r"$\mathbf{n}$", GREEN)
    s.text(0.85 * unit(31), r"$d\omega_i$")
    s.text(1.13 * unit(12), r"$\Omega$", GREY)
    s.angle(0, 48, 90, r"$\theta$", 0.3)
    s.dot(0)
    return diagram(
        figure, tr("Light arrives through a small wedge of the hemisphere, and some leaves")
    )


def refraction() -> Picture:
    titles = (
        tr("into glass: $\\eta=1/1.5$"),
        tr("out of glass: $\\eta=1.5$"),
        tr("too flat to get out"),
    )
    figure, *row = panels(-1.1 - 1.1j, 1.1 + 1.1j, *titles)
    for s, (degrees, eta) in zip(row, ((50, 1 / 1.5), (32, 1.5), (50, 1.5)), strict=True):
        s.axes.axhspan(0, -1.1 if eta < 1 else 1.1, color=SKY, alpha=0.3)
        s.line(-1j, 1j, ls=":")
        sine = eta * math.sin(math.radians(degrees))
        s.arrow(unit(90 + degrees), 0, BLUE)
        s.arrow(0, unit(90 - degrees), RED, 1 if sine < 1 else 2)
        s.angle(0, 90, 90 + degrees, r"$\theta_1$", 0.5)
        if sine < 1:
            out = math.degrees(math.asin(sine))
            s.arrow(0, unit(out - 90), GREEN)
            s.angle(0, -90, out - 90, r"$\theta_2$", 0.5)
    alt = tr(
        "A ray bends towards the normal entering glass, away leaving it, or is wholly reflected"
    )
    return diagram(figure, alt)


def lamp_cone() -> Picture:
    figure, s = panels(-1.3 - 0.25j, 3.9 + 2.5j, width=5.6)
    s.ground()
    center, half = 2.8 * unit(35), 17
    edges = [abs(center) * math.cos(math.radians(half)) * unit(35 + k * half) for k in (-1, 1)]
    wedge = np.array([0, *edges])
    s.axes.fill(wedge.real, wedge.imag, color=ORANGE, alpha=0.25, lw=0)
    s.ball(center, abs(center - edges[1]), "#FFE9A8")
    s.line(*(unit(degrees) for degrees in range(181)), ls=":")
    s.line(0, center, edges[1], 0, color=INK, lw=1)
    s.angle(0, 35, 35 + half, r"$\alpha$", 1)
    s.text(0.62 * center - 0.2j, "$D$")
    s.text((center + edges[1]) / 2 + 0.15 + 0.1j, "$r$")
    s.arrow(0, 1j, GREEN)
    s.text(1.17j, r"$\mathbf{n}$", GREEN)
    return diagram(
        figure, tr("A lamp of radius r at a distance D fills a cone of half angle alpha")
    )
