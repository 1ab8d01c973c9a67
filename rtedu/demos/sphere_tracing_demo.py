"""Lesson 19: a ray steps by the distance to the nearest surface."""

from matplotlib.figure import Figure
from matplotlib.patches import Circle

from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREY, RED, Sketch, unit
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

BALLS = [(3 + 1.25j, 0.8), (4.6 - 1.2j, 0.7)]
WALL, HEIGHT, THICKNESS = 6.8, 1.2, 0.04
FAR, CLOSE = 9, 0.01


def _distance(point: complex) -> float:
    on_wall = complex(WALL, min(max(point.imag, -HEIGHT), HEIGHT))
    return min(abs(point - center) - radius for center, radius in [*BALLS, (on_wall, THICKNESS)])


def sphere_tracing() -> Plot:
    """Each circle is the room that the field promises, in a flat world of two balls and a wall."""
    figure = Figure(figsize=(7.4, 3.5))
    sketch = Sketch(figure.add_axes((0, 0, 1, 1)), -0.4 - 2.1j, 8.6 + 2.15j, "")
    for center, radius in BALLS:
        sketch.ball(center, radius, "#c8c8c8")
    sketch.line(WALL - HEIGHT * 1j, WALL + HEIGHT * 1j, color=GREY, lw=5)

    def draw(angle: float, stride: float) -> str:
        points = [0j]
        while (room := _distance(points[-1])) > CLOSE and abs(points[-1]) < FAR:
            sketch.axes.add_patch(
                Circle((points[-1].real, points[-1].imag), room, fill=False, ec=BLUE, alpha=0.5)
            )
            points.append(points[-1] + stride * room * unit(angle))
        sketch.line(*points, color=RED, marker="o", markersize=4)
        steps = len(points) - 1
        if room > CLOSE:
            return tr("It finds nothing. Steps: {steps}.", steps=steps)
        if room < -CLOSE:
            return tr(
                "It lands {depth:.2f} inside a shape. Steps: {steps}.", depth=-room, steps=steps
            )
        return tr(
            "It finds a surface at t = {t:.2f}. Steps: {steps}.",
            t=abs(points[-1]),
            steps=steps,
        )

    controls = {
        "angle": slider(tr("Ray's angle (°)"), 4, -25, 25),
        "stride": slider(tr("Step ÷ distance"), 1, 0.5, 2, 0.1),
    }
    return Plot(
        figure, draw, controls, tr("A ray crosses a chain of circles that each touch a shape")
    )
