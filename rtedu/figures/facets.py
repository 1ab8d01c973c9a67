"""Lesson 17: a rough surface, close up."""

import cmath
import math
from itertools import pairwise

import numpy as np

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

TILTS = [25, -35, 40, -15, 10, -45, 30, 5, -15, -40, 45, -25, 20, -15, 35, -30]  # in degrees


def _surface(sketch: Sketch, step: float) -> list[complex]:
    """Draw the facets from edge to edge, and return their corners."""
    heights = np.cumsum([0, *(step * math.tan(math.radians(tilt)) for tilt in TILTS)])
    corners = [complex(sketch.low.real + k * step, y) for k, y in enumerate(heights)]
    sketch.axes.fill_between([c.real for c in corners], heights, sketch.low.imag, color=PALE)
    sketch.line(*corners)
    return corners


def microfacets() -> Picture:
    figure, sketch = panels(-4 - 0.6j, 4 + 2.15j)
    corners, chosen = _surface(sketch, 0.5), -15
    eye, half, lamp = (unit(90 + chosen + turn) for turn in (48, 0, -48))
    facets = [ends for ends, tilt in zip(pairwise(corners), TILTS, strict=True) if tilt == chosen]
    for a, b in facets:
        sketch.line(a, b, color=GREEN, lw=5)
        sketch.arrow((a + b) / 2, (a + b) / 2 + 0.6 * half, GREEN)
    at = sum(facets[1]) / 2
    arrows = [(eye, BLUE, tr("$\\omega_o$, to the eye")), (half, GREEN, r"$\mathbf{h}$")]
    for direction, color, label in [*arrows, (lamp, ORANGE, tr("$\\omega_i$, to the lamp"))]:
        sketch.arrow(at, at + 1.6 * direction, color)
        sketch.text(at + 1.7 * direction + 0.15j + 0.4 * (color == ORANGE), label, color)
    sketch.arrow(-3.6 + 0.7j, -3.6 + 1.7j, GREY)
    sketch.text(-3.6 + 1.9j, r"$\mathbf{n}$", INK)
    return diagram(figure, tr("A jagged surface. Three facets face halfway between eye and lamp"))


def masking() -> Picture:
    figure, *sketches = panels(-0.4j, 4 + 1.6j, tr("From above: all in view"), tr("From low down"))
    for sketch, towards_eye in zip(sketches, (unit(100), unit(168)), strict=True):
        corners = _surface(sketch, 0.25)
        points = np.concatenate([np.linspace(a, b, 30) for a, b in pairwise(corners)])
        # Across the line of sight, a point is in view if it is higher than all that are nearer.
        across = (points * cmath.rect(1, math.pi - cmath.phase(towards_eye))).imag
        seen = across >= np.maximum.accumulate(across)
        sketch.axes.plot(points.real, np.where(seen, points.imag, np.nan), color=BLUE, lw=4)
        for x in 1.3, 2.5, 3.7:
            sketch.arrow(complex(x, 0.6) + 0.9 * towards_eye, complex(x, 0.6), BLUE, 1.5)
    return diagram(figure, tr("From above every facet is seen. From low down, only the peaks are"))


def plastic_and_metal() -> Picture:
    figure, plastic, metal = panels(-2 - 0.85j, 2 + 1.65j, tr("Plastic"), tr("Metal"))
    for sketch in plastic, metal:
        sketch.ground()
        sketch.arrow(-0.6 + 1.5 * unit(130), -0.6, INK, 3)
        sketch.text(-1.35 + 1.4j, tr("white light"))
    metal.arrow(-0.6, -0.6 + 1.5 * unit(50), RED, 3)
    metal.text(0.75 + 1.4j, tr("coloured gloss, $F$"), RED)
    metal.text(-0.45j, tr("the rest is absorbed"), GREY)
    plastic.arrow(-0.6, -0.6 + 1.5 * unit(50), INK, 1)
    plastic.text(0.75 + 1.4j, tr("white gloss, $F$"))
    pigment = np.random.default_rng(3).uniform((-2, -0.85), (2, -0.08), (90, 2))
    plastic.axes.scatter(*pigment.T, 9, RED, lw=0, alpha=0.5)
    plastic.line(-0.6, -0.3 - 0.55j, color=INK, lw=2.5)
    plastic.line(-0.3 - 0.55j, 0.2 - 0.25j, 0.55 - 0.65j, 1.15, color=RED, lw=2.5)
    for degrees in 25, 57, 90, 123, 155:
        plastic.arrow(1.15, 1.15 + 0.6 * unit(degrees), RED)
    plastic.text(1.25 + 0.8j, tr("diffuse, $1 - F$"), RED)
    alt = tr("Plastic reflects a little light, and colours the rest inside. Metal only reflects")
    return diagram(figure, alt)
