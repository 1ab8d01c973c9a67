"""Lesson 20: normals do not follow the matrix that moves the points."""

import numpy as np
from matplotlib.figure import Figure

from rtedu.engine.language import tr
from rtedu.figures.matrices import CIRCLE, draw_shape, moved
from rtedu.figures.sketch import BLUE, PALE, RED, Sketch
from rtedu.transform import rotation, scaling
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

NORMALS = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))  # of the unit circle


def squashed_normals() -> Plot:
    """A ball's normals, moved by its matrix and by the inverse transpose."""
    figure = Figure(figsize=(7, 3.5))
    titles = tr("by the matrix"), tr("by the inverse transpose")
    sketches = [
        Sketch(figure.add_axes((0.5 * k, 0, 0.5, 0.9)), -1.6 - 1.45j, 1.6 + 1.45j, title)
        for k, title in enumerate(titles)
    ]

    def draw(height: float, angle: int) -> str:
        matrix = (rotation((0, 0, angle)) @ scaling((1, height, 1)))[:3, :3]
        feet, along, errors = moved(matrix, NORMALS), moved(matrix, 1j * NORMALS), []
        rules = matrix, np.linalg.inv(matrix).T
        for sketch, rule, color in zip(sketches, rules, (RED, BLUE), strict=True):
            normals = moved(rule, NORMALS)
            draw_shape(sketch, moved(matrix, CIRCLE), PALE)
            for foot, normal in zip(feet, normals, strict=True):
                sketch.arrow(foot, foot + 0.4 * normal / abs(normal), color, 1.3)
            errors.append(abs(np.angle(along / normals, deg=True) - 90).max())
        return tr(
            "The worst normal is off by {left:.0f}° on the left, and by {right:.0f}° on the right.",
            left=errors[0],
            right=errors[1],
        )

    controls = {
        "height": slider(tr("Scale along y"), 0.8, 0.1, 1, 0.1),
        "angle": slider(tr("Turn about z (°)"), 0, 0, 180, 10),
    }
    alt = tr("Two squashed balls. Only the second has normals at right angles to its surface")
    return Plot(figure, draw, controls, alt)
