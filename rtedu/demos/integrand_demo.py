"""Lesson 06: outgoing light is the sum of a product, over the hemisphere."""

import math

import numpy as np
from matplotlib.figure import Figure

from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot

SKY, SUN = 1.0, 10.0  # radiances
SUN_RADIUS = math.radians(15)
CELLS = 300

# The hemisphere from above, flattened so that equal areas are equal solid angles: the direction
# at theta lies at a radius of sqrt(1 - cos(theta)).
_X, _Y = np.meshgrid(*[(np.arange(CELLS) + 0.5) * 2 / CELLS - 1] * 2)
_COSINE = np.ma.masked_less(1 - _X**2 - _Y**2, 0)


def incoming(theta: float, phi: float) -> np.ndarray:
    """L_i over the flattened hemisphere, with the sun's centre at these angles."""
    sideways = np.sqrt(1 + _COSINE) * (_X * math.cos(phi) + _Y * math.sin(phi))
    towards_sun = sideways * math.sin(theta) + _COSINE * math.cos(theta)
    return SKY + (SUN - SKY) * (towards_sun > math.cos(SUN_RADIUS))


def integrand() -> Plot:
    """L_i, the cosine and f × L_i × cosine under a sky with a movable sun, and their integral."""
    figure = Figure(figsize=(7.8, 3.1))
    scales = {tr("incoming Lᵢ"): SUN, "cos θ": 1, "f · Lᵢ · cos θ": SUN / math.pi}
    maps = []
    for place, (title, top) in enumerate(scales.items()):
        axes = figure.add_axes((place / 3 + 0.01, 0.17, 0.313, 0.72))
        axes.set_title(title, size=13)
        axes.set_axis_off()
        shown = axes.imshow(_COSINE * np.nan, "viridis", vmin=0, vmax=top, extent=(-1, 1, -1, 1))
        bar = figure.colorbar(
            shown, figure.add_axes((place / 3 + 0.05, 0.1, 0.233, 0.04)), location="bottom"
        )
        bar.ax.tick_params(labelsize=11)
        maps.append(shown)

    def draw(theta: int, phi: int, albedo: float) -> str:
        light = incoming(math.radians(theta), math.radians(phi))
        product = albedo / math.pi * light * _COSINE
        for scale, values in zip(maps, (light, _COSINE, product), strict=True):
            scale.axes.imshow(
                scale.to_rgba(values, bytes=True),
                extent=(-1, 1, -1, 1),
                origin="lower",
                interpolation="nearest",
            )
        return tr(
            "Lₒ = ∫ f · Lᵢ · cos θ dω = {outgoing:.2f}.\nEach disc is the hemisphere: the "
            "normal at its centre, the horizon at its rim.",
            outgoing=2 * math.pi * product.mean(),
        )

    controls = {
        "theta": slider(tr("Sun from the normal, θ (degrees)"), 40, 0, 90),
        "phi": slider(tr("Sun round the normal, φ (degrees)"), 45, 0, 360, 5),
        "albedo": slider(tr("Albedo ρ, with f = ρ/π"), 0.8, 0, 1, 0.05),
    }
    alt = tr("Incoming light, the cosine and their product with the BRDF, over the hemisphere")
    return Plot(figure, draw, controls, alt)
