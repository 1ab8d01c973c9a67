"""Lesson 00: which way does a pixel look?"""

import numpy as np
from matplotlib.figure import Figure

from rtedu import Camera, Vec3
from rtedu.demos.sketch import SpaceSketch
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREY, RED
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

WIDTH, HEIGHT = 8, 6
EYE = Vec3(0, 0, 0)


def _numbers(vector: Vec3) -> str:
    return "({:+.3f}, {:+.3f}, {:+.3f})".format(*vector).replace("-", "−")


def pixel_ray() -> Plot:
    """The eye, an image plane of 8 by 6 pixels, and the ray through one of them."""
    figure = Figure(figsize=(5.2, 3.5))
    sketch = SpaceSketch(figure.add_axes((0, 0, 1, 1)), (-1, 2.79), (-1.27, 1.28), turn=52, rise=16)

    def draw(x: int, y: int, fov: int) -> str:
        camera = Camera(fov=fov)
        viewport = camera.viewport(WIDTH, HEIGHT)

        def at(column: float, row: float) -> np.ndarray:
            return np.array(viewport.corner + column * viewport.across + row * viewport.down)

        corners = [at(0, 0), at(WIDTH, 0), at(WIDTH, HEIGHT), at(0, HEIGHT)]
        sketch.patch(corners, BLUE, 0.1)
        sketch.patch([at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)], RED, 0.55)
        gap = np.full(3, np.nan)  # lifts the pen, so that many lines are drawn as one
        columns = [p for i in range(WIDTH + 1) for p in (at(i, 0), at(i, HEIGHT), gap)]
        rows = [p for j in range(HEIGHT + 1) for p in (at(0, j), at(WIDTH, j), gap)]
        sketch.line(columns + rows, BLUE, 0.8)
        sketch.line([p for corner in corners for p in (np.array(EYE), corner, gap)], GREY, 0.6)
        sketch.line([EYE, (0, 0, -1)], GREY, linestyle="--")
        for name, axis in {"x": Vec3(1, 0, 0), "y": Vec3(0, 1, 0), "z": Vec3(0, 0, 1)}.items():
            sketch.arrow(EYE, 0.4 * axis, GREY, 1)
            sketch.label(0.48 * axis, name, GREY)

        through = at(x + 0.5, y + 0.5)
        direction = camera.ray(x, y, WIDTH, HEIGHT).direction
        sketch.arrow(EYE, through + 0.6 * np.array(direction), RED)
        sketch.line([EYE, through], "black", 0, marker="o", markersize=5, zorder=4)
        sketch.label((-0.17, 0.06, 0.1), tr("eye"))
        sketch.label(at(WIDTH / 2, HEIGHT) - (0, 0.4, 0), tr("image plane, z = −1"), BLUE)
        return tr(
            "Pixel ({x}, {y}) has its centre at {center}.\nNormalised, the direction is "
            "{direction}.",
            x=x,
            y=y,
            center=_numbers(Vec3(*through)),
            direction=_numbers(direction),
        )

    controls = {
        "x": slider(tr("Column x"), 6, 0, WIDTH - 1),
        "y": slider(tr("Row y"), 1, 0, HEIGHT - 1),
        "fov": slider(tr("Field of view (degrees)"), 60, 10, 80),
    }
    alt = tr("A ray from the eye through one pixel of the image plane")
    return Plot(figure, draw, controls, alt, sketch.drag)
