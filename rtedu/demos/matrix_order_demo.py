"""Lesson 20: a turn and a move, in either order."""

from matplotlib.figure import Figure

from rtedu.engine.language import tr
from rtedu.figures.matrices import LETTER, draw_axes, draw_shape, moved
from rtedu.figures.sketch import BLUE, PALE, SKY, Sketch
from rtedu.transform import rotation, translation
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot


def matrix_order() -> Plot:
    """The letter F at the start, after the matrix on the right, and after both."""
    figure = Figure(figsize=(7.4, 2.9))
    titles = tr("turn, then move"), tr("move, then turn")
    sketches = [
        Sketch(figure.add_axes((0.5 * k + 0.01, 0, 0.48, 0.88)), -3.3 - 1.3j, 3.3 + 3.3j, title)
        for k, title in enumerate(titles)
    ]
    for sketch in sketches:
        draw_axes(sketch)
        draw_shape(sketch, LETTER, PALE)

    def draw(angle: int, distance: float) -> str:
        turn, move, feet = rotation((0, 0, angle)), translation((distance, 0, 0)), []
        for sketch, (second, first) in zip(sketches, [(move, turn), (turn, move)], strict=True):
            draw_shape(sketch, moved(first, LETTER), SKY, 0.4)
            draw_shape(sketch, moved(second @ first, LETTER), BLUE)
            feet.append("({:.1f}, {:.1f})".format(*(second @ first)[:2, 3]))
        return tr("The letter's foot ends at {left}, or at {right}.", left=feet[0], right=feet[1])

    controls = {
        "angle": slider(tr("Turn about z (°)"), 0, 0, 180, 10),
        "distance": slider(tr("Move along x"), 1.5, 0, 2, 0.25),
    }
    alt = tr("A letter that is turned and then moved, beside one that is moved and then turned")
    return Plot(figure, draw, controls, alt)
