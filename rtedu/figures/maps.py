"""Lesson 16: what a normal map stands for."""

import numpy as np

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, INK, PALE, diagram, panels


def bumps_and_normals() -> Picture:
    titles = tr("Real bumps"), tr("A flat surface, with their normals")
    figure, *sketches = panels(-0.3 - 0.6j, 4.3 + 1.15j, *titles)
    x = np.linspace(-0.3, 4.3, 185)
    heights = -0.2 * np.cos(np.pi * x)
    normals = 1j - np.gradient(heights, x)
    for sketch, surface in zip(sketches, (heights, 0 * x), strict=True):
        sketch.axes.fill_between(x, surface, -0.6, color=PALE)
        sketch.axes.plot(x, surface, color=INK)
        for foot, normal in zip((x + 1j * surface)[12:-5:10], normals[12:-5:10], strict=True):
            sketch.arrow(foot, foot + 0.5 * normal / abs(normal), BLUE, 1.3)
    return diagram(figure, tr("A wavy surface with its normals, and a flat one with the same ones"))
