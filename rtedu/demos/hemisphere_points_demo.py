"""Lesson 05: even angles are not even directions."""

import math

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from rtedu import Vec3
from rtedu.demos.sketch import SpaceSketch
from rtedu.engine.language import later, tr, tr_n, translated
from rtedu.figures.sketch import BLUE, GREY, RED
from rtedu.sampling import direction_about
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

MOST = 2000
CAP = math.radians(30)
# How each sampler turns a uniform u into cos(theta).
SAMPLERS = {
    later("Uniform: cos θ = u"): lambda u: u,
    later("θ uniform: θ = u π/2"): lambda u: np.cos(u * np.pi / 2),
}


def hemisphere_points() -> Plot:
    """Random directions round a normal that tilts, from a right and from a wrong sampler."""
    figure = Figure(figsize=(4.8, 3.5))
    sketch = SpaceSketch(
        figure.add_axes((0, 0, 1, 1)), (-1.68, 1.68), (-1.05, 1.4), turn=0, rise=25
    )
    u, v = np.random.default_rng(0).random((2, MOST))

    def draw(sampler: str, tilt: int, count: int) -> str:
        normal = Vec3(math.sin(math.radians(tilt)), math.cos(math.radians(tilt)), 0)

        def ring(theta: float) -> np.ndarray:
            turns = np.linspace(0, 2 * math.pi, 65)
            return np.array([direction_about(normal, math.cos(theta), phi) for phi in turns])

        cosines = SAMPLERS[sampler](u[:count])
        sines, phi = np.sqrt(1 - cosines**2), 2 * np.pi * v[:count]
        across, along = (direction_about(normal, 0, angle) for angle in (0, math.pi / 2))
        local = np.column_stack([sines * np.cos(phi), cosines, sines * np.sin(phi)])
        x, y, near = sketch.project(local @ np.array([across, normal, along]))

        sketch.patch(ring(math.pi / 2), GREY, 0.15)
        sketch.line(ring(math.pi / 2))
        sketch.axes.plot(x[near < 0], y[near < 0], ".", color=BLUE, markersize=3, alpha=0.3)
        sketch.axes.plot(x[near >= 0], y[near >= 0], ".", color=BLUE, markersize=4)
        sketch.line(ring(CAP), RED, 2)
        sketch.arrow((0, 0, 0), 1.3 * normal, "black", 2)
        sketch.label(1.4 * normal, "n")
        return tr(
            "The outlined cap has {cap:.0%} of the hemisphere's area,\nand {share:.0%} "
            "of these {count:,} points.",
            cap=1 - math.cos(CAP),
            share=np.mean(cosines > math.cos(CAP)),
            count=count,
        )

    options = [(translated(name), name) for name in SAMPLERS]
    label = tr_n("Point", "Points", MOST)  # a plain "Points" is translated as those of a grade
    controls = {
        "sampler": ipywidgets.Dropdown(options=options, description=tr("Sampler")),
        "tilt": slider(tr("Tilt of the normal (degrees)"), 20, -90, 90, 5),
        "count": slider(label, 1200, 50, MOST, 50),
    }
    alt = tr("Random points on the hemisphere round a tilted normal")
    return Plot(figure, draw, controls, alt, sketch.drag)
