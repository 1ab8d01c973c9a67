"""Lesson 16: directions drawn from a sky's table go where its light is."""

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from rtedu import Environment, Rng, assets
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

COUNT = 400


def sky_samples() -> Plot:
    """A picture of the sky, with a dot for each direction that is drawn from it."""
    figure = Figure(figsize=(5.9, 3.2))
    axes = figure.add_axes((0.12, 0.16, 0.85, 0.8), xlim=(-180, 180), ylim=(180, 0))
    axes.set(xticks=range(-180, 181, 90), yticks=range(0, 181, 90))
    axes.set_xlabel(tr("φ, degrees around"), size=12, labelpad=1)
    axes.set_ylabel(tr("θ, degrees down"), size=12)
    axes.tick_params(labelsize=11)

    def draw(sun: float, elevation: int) -> str:
        image = assets.sky(elevation, sun=sun, width=256)
        sky, rng = Environment(image), Rng(1)
        axes.imshow(image.tone_mapped().encode(), extent=(-180, 180, 180, 0), aspect="auto")
        x, y = np.transpose([sky.place(sky.sample(rng)[0]) for _ in range(COUNT)])
        phi, theta = 360 * x - 180, 180 * y
        axes.plot(phi, theta, "o", color="black", markeredgecolor="white", markersize=4, mew=0.6)
        near = np.count_nonzero((abs(phi) < 10) & (abs(theta - 90 + elevation) < 5))
        return tr(
            "{near} of the {count} directions are on the sun, or right beside it.",
            near=near,
            count=COUNT,
        )

    strengths = [0, 0.1, 0.3, 1, 3, 10]
    controls = {
        "sun": ipywidgets.SelectionSlider(options=strengths, value=0.1, description=tr("Sun")),
        "elevation": slider(tr("Its height (degrees)"), 35, 5, 70, 5),
    }
    return Plot(figure, draw, controls, tr("A sky with dots, which crowd together at the sun"))
