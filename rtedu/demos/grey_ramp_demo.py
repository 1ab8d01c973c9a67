"""Lesson 04: which byte gives half of white's light?"""

import numpy as np

from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.frame import Frame
from rtedu.widgets.panel import Panel

WIDTH, HEIGHT = 512, 336  # two columns for each byte


def grey_ramp() -> Panel:
    """An adjustable grey and a ramp of all greys, set into a black and white checkerboard."""
    grey = slider(tr("Grey (byte)"), 128, 0, 255)
    square = slider(tr("Squares (pixels)"), 2, 1, 8)

    def paint() -> Frame:
        rows, columns = np.indices((HEIGHT, WIDTH))
        picture = 255 * ((rows // square.value + columns // square.value) % 2)
        picture[48:192, 160:352] = grey.value
        picture[240:288] = columns[240:288] // 2
        picture = np.dstack([picture.astype(np.uint8)] * 3)
        # An arrowhead under the ramp, at the chosen grey.
        picture[(2 * abs(columns - 2 * grey.value) <= rows - 288) & (rows < 312)] = (230, 100, 0)
        return Frame({"": picture}, tr("The squares give 50% of white's light."))

    alt = tr("A grey patch and a ramp of greys against a fine black and white checkerboard")
    # A browser that blended the squares would average their bytes, and show the wrong grey.
    return Panel(paint, [grey, square], width=WIDTH, height=HEIGHT, alt=alt, exact=True)
