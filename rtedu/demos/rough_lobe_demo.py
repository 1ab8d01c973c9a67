"""Lesson 17: the shape of a rough mirror's BRDF."""

import math

import numpy as np
from matplotlib.figure import Figure

from rtedu import Hit, Sphere, Vec3
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREY, ORANGE, Sketch, unit
from rtedu.materials import RoughMirror
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot


def rough_lobe() -> Plot:
    """The BRDF for each direction of the lamp, in the plane of the eye and the normal."""
    figure = Figure(figsize=(7, 3.3))
    sketch = Sketch(figure.add_axes((0, 0, 1, 1)), -1.4 - 0.1j, 1.4 + 1.22j, "")
    sketch.ground()
    hit = Hit(1, Vec3(0, 0, 0), Vec3(0, 1, 0), False, Sphere(Vec3(0, -1, 0), 1), 0)
    degrees = np.linspace(-89.9, 89.9, 500)
    lamps = np.array([unit(90 - angle) for angle in degrees])

    def draw(roughness: float, angle: float) -> str:
        eye, mirror = unit(90 + angle), unit(90 - angle)
        material, outgoing = RoughMirror(roughness), Vec3(eye.real, eye.imag, 0)
        f = np.array([material.evaluate(hit, outgoing, Vec3(d.real, d.imag, 0)).x for d in lamps])
        outline = np.append(lamps * f / f.max(), 0)
        sketch.axes.fill(outline.real, outline.imag, color=ORANGE, alpha=0.6)
        sketch.line(0, 1.05 * mirror, color=GREY, linestyle="--")
        sketch.text(1.18 * mirror + 0.03, tr("mirrored"))
        sketch.arrow(0, eye, BLUE)
        sketch.text(1.12 * eye, tr("eye"), BLUE)
        peak = math.floor(degrees[f.argmax()] + 0.5)
        return tr(
            "The lobe is drawn to fit. Its peak is f = {height:.3g}, for a lamp at {peak}°.",
            height=f.max(),
            peak=peak,
        )

    controls = {
        "roughness": slider(tr("Roughness α"), 0.1, 0.02, 0.8, 0.02),
        "angle": slider(tr("Eye's angle (°)"), 45, 10, 85, 5),
    }
    return Plot(figure, draw, controls, tr("A lobe of reflected light around the mirror direction"))
