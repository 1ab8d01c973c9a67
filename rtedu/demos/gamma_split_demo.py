"""Lesson 04: the same numbers, sent to the screen with and without gamma."""

from rtedu import load_scene, render, tracers
from rtedu.engine.language import tr
from rtedu.image import GAMMA
from rtedu.widgets.controls import slider
from rtedu.widgets.frame import Frame
from rtedu.widgets.panel import Panel


def gamma_split() -> Panel:
    """The still life: as it is left of a movable line, and gamma-corrected right of it."""
    image = render(load_scene("still_life"), tracers.mirror, samples=8)
    plain = image.encode(gamma=1)
    split = slider(tr("Split (% from the left)"), 32, 0, 100)
    gamma = slider(tr("Gamma"), GAMMA, 1, 4, 0.1)

    def paint() -> Frame:
        column = round(image.width * split.value / 100)
        picture = image.encode(gamma.value)
        picture[:, :column] = plain[:, :column]
        picture[:, max(column - 1, 0) : column + 1] = 255
        status = tr("Left: uncorrected. Right: corrected for gamma {gamma:.1f}.", gamma=gamma.value)
        return Frame({"": picture}, status)

    alt = tr("One picture, dark without gamma on the left and corrected on the right")
    return Panel(paint, [split, gamma], width=image.width, height=image.height, alt=alt)
