"""Lesson 20: what a matrix does to a shape, and to a ray."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rtedu.display.showing import Picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, GREEN, GREY, INK, PALE, RED, SKY, Sketch, diagram, panels

# The letter F has no symmetry, so every turn and flip of it shows.
LETTER = np.array([0, 2, 2 + 4j, 5 + 4j, 5 + 6j, 2 + 6j, 2 + 8j, 7 + 8j, 7 + 10j, 10j]) / 10
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 120))


def moved(matrix: ArrayLike, points: ArrayLike) -> np.ndarray:
    """Points of the plane z = 0, as complex numbers, after a 3×3 or a 4×4 matrix."""
    rows, flat = np.asarray(matrix), np.asarray(points)
    x_step, y_step, _, *origin = rows[0] + 1j * rows[1]
    return flat.real * x_step + flat.imag * y_step + sum(origin)


def draw_axes(sketch: Sketch) -> None:
    """Squared paper, with the x and y axes."""
    for x in np.arange(np.ceil(sketch.low.real), sketch.high.real):
        sketch.axes.axvline(x, color=PALE if x else GREY, lw=1, zorder=0)
    for y in np.arange(np.ceil(sketch.low.imag), sketch.high.imag):
        sketch.axes.axhline(y, color=PALE if y else GREY, lw=1, zorder=0)
    step = 0.05 * (sketch.high - sketch.low).real
    sketch.text(complex(sketch.high.real - step, -step), "$x$", GREY)
    sketch.text(complex(-step, sketch.high.imag - step), "$y$", GREY)


def draw_shape(sketch: Sketch, outline: np.ndarray, color: str, alpha: float = 1) -> None:
    sketch.axes.fill(outline.real, outline.imag, fc=color, ec=GREY, alpha=alpha)


def matrix_columns(matrices: Mapping[str, ArrayLike]) -> Picture:
    """The letter F after each of {title: matrix}, with the matrix's first two columns as arrows."""
    figure, *sketches = panels(-1.2 - 0.5j, 2.4 + 1.9j, *matrices)
    for sketch, matrix in zip(sketches, matrices.values(), strict=True):
        draw_axes(sketch)
        draw_shape(sketch, moved(matrix, LETTER), SKY, 0.6)
        origin, x, y = moved(matrix, [0, 1, 1j])
        sketch.arrow(origin, x, RED, 3)
        sketch.arrow(origin, y, GREEN, 3)
    return diagram(
        figure, tr("The letter F and two axes, after each of: {names}", names="; ".join(matrices))
    )


def two_spaces() -> Picture:
    titles = tr("World space"), tr("Object space")
    figure, world, own = panels(-0.7 - 1.4j, 6.9 + 1.9j, *titles)
    own.low, own.high = -3.8 - 1.4j, 3.8 + 1.9j
    own.axes.set_xlim(-3.8, 3.8)
    views = (world, 4 + 2 * CIRCLE.real + 1j * CIRCLE.imag, 0, 2.4), (own, CIRCLE, -2, -0.8)
    for sketch, outline, start, end in views:
        draw_axes(sketch)
        draw_shape(sketch, outline, SKY, 0.6)
        sketch.dot(start + 0.6j, BLUE)
        sketch.arrow(start + 0.6j, end + 0.6j, BLUE)
        sketch.text((start + end) / 2 + 1j, f"$t = {end - start:.1f}$", INK)
    return diagram(figure, tr("A ray meets a stretched ball, and a shorter one meets a round ball"))
