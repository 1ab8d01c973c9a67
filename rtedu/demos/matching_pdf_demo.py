"""Lesson 10: the closer the pdf is to the integrand's shape, the less the samples scatter."""

import math

import numpy as np
from matplotlib.figure import Figure

from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, RED
from rtedu.widgets.controls import slider
from rtedu.widgets.plot import Plot


def matching_pdf() -> Plot:
    """Samples of the integral of 3x² over [0, 1], drawn from p(x) = (k + 1) x^k."""
    figure = Figure(figsize=(7.8, 3.1))
    shapes = figure.add_axes((0.07, 0.17, 0.41, 0.72), xlim=(0, 1), ylim=(0, 5))
    values = figure.add_axes((0.57, 0.17, 0.41, 0.72), xlim=(0, 1), ylim=(0, 5))
    for axes, title, label in (
        (shapes, tr("The shapes"), tr("height of the curve")),
        (values, tr("100 samples"), "f / p"),
    ):
        axes.set_title(title, size=12)
        axes.set_xlabel("x", size=12, labelpad=1)
        axes.set_ylabel(label, size=12)
        axes.tick_params(labelsize=11)
    fine, u = np.linspace(0.001, 1, 200), np.random.default_rng(3).random(100)
    shapes.plot(fine, 3 * fine**2, color="black", label="f = 3x²")
    shapes.plot([], [], "--", color=RED, label="p")
    shapes.legend(fontsize=11, frameon=False, loc="upper center")
    values.axhline(1, color="black", linewidth=1)

    def draw(k: float) -> str:
        x = u ** (1 / (k + 1))
        samples = 3 * x**2 / ((k + 1) * x**k)
        shapes.plot(fine, (k + 1) * fine**k, "--", color=RED, linewidth=2)
        values.plot(x, samples, "o", color=BLUE, markersize=4)
        # The mean of (f / p)² is the integral of f² / p, which diverges from k = 5 on.
        sigma = f"{math.sqrt(max(0, 9 / (k + 1) / (5 - k) - 1)):.2f}" if k < 5 else tr("infinite")
        return tr(
            "Their mean is {mean:.3f}, and the integral is 1. One sample's σ: {sigma}.",
            mean=samples.mean(),
            sigma=sigma,
        )

    alt = tr("An integrand and a pdf, and the scatter of samples of one divided by the other")
    return Plot(figure, draw, {"k": slider(tr("Power k of the pdf"), 0, -0.5, 6, 0.25)}, alt)
