"""The pictures in a verdict. Matplotlib is slow to load, so each imports it only when drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.image import Image

if TYPE_CHECKING:
    from rtedu.display.showing import Picture

BLUE, ORANGE = "#0072b2", "#d55e00"


def _panels(count: int, height: float, **settings: Any) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.2, height), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, **settings)[0]


def _finish(figure: Any, alt: str) -> "Picture":
    from matplotlib.text import Text

    from rtedu.display.showing import picture

    for text in figure.findobj(Text):
        text.set_fontsize(9)
    return picture(figure, alt)


def comparison(yours: np.ndarray, expected: np.ndarray) -> "Picture":
    """Two pictures, and where the first is brighter or darker in the channel that differs most."""
    figure, panels = _panels(3, 1.95)
    change = np.nan_to_num(yours - expected, posinf=0, neginf=0)
    change = np.take_along_axis(change, np.abs(change).argmax(axis=2)[..., None], 2)[..., 0]
    reach = max(min(np.abs(change).max(), 2 * np.max(expected)), 0.01)  # or one firefly hides all
    panels[0].imshow(Image(yours).encode(), interpolation="nearest")
    panels[1].imshow(Image(expected).encode(), interpolation="nearest")
    shown = panels[2].imshow(change, "RdBu_r", vmin=-reach, vmax=reach, interpolation="nearest")
    figure.colorbar(shown, shrink=0.85, label=tr("darker   brighter"))
    for axes, title in zip(panels, (tr("yours"), tr("expected"), tr("difference")), strict=True):
        axes.set(title=title, xticks=[], yticks=[])
    return _finish(figure, tr("Your picture, the expected picture, and their difference"))


def densities(observed: np.ndarray, expected: np.ndarray) -> "Picture":
    """Two densities over the sphere, in rows of equal cos θ and columns of equal φ."""
    figure, panels = _panels(2, 2.4, sharey=True)
    top = max(observed.max(), 1.5 * expected.max())
    for axes, density, title in zip(
        panels, (observed, expected), (tr("yours"), tr("expected")), strict=True
    ):
        shown = axes.imshow(
            density, origin="lower", extent=(0, 360, -1, 1), aspect="auto", vmin=0, vmax=top
        )
        axes.set(
            title=title, xlabel=tr("angle round the normal (degrees)"), xticks=range(0, 361, 90)
        )
    panels[0].set(ylabel=tr("cos θ (1 is along the normal)"), yticks=[-1, 0, 1])
    figure.colorbar(shown, label=tr("how thickly they fall"))
    return _finish(figure, tr("The density of your directions beside the expected density"))


def aims(spots: np.ndarray) -> "Picture":
    """Directions as x + iy, with equal areas for equal solid angles and a lamp's outline at 1."""
    figure, (left, right) = _panels(2, 2.8)
    outline = np.exp(2j * np.linspace(0, np.pi, 100))
    left.plot(spots.real[:1500], spots.imag[:1500], ".", color=BLUE, ms=2)
    left.plot(outline.real, outline.imag, color=ORANGE, lw=1.2)
    left.set(title=tr("yours, and the sphere's outline"), aspect="equal", xticks=[], yticks=[])
    counts, edges = np.histogram(np.abs(spots) ** 2, 20, (0, 1))
    right.stairs(20 * counts / len(spots), edges, fill=True, color=BLUE, label=tr("yours"))
    right.axhline(1, color=ORANGE, lw=1.2, label=tr("expected"))
    right.set(
        xlabel=tr("rings of equal solid angle"), ylabel=tr("relative density"), ylim=(0, None)
    )
    right.set_xticks([0, 1], [tr("centre"), tr("outline")])
    figure.legend(loc="outside right center", frameon=False)
    return _finish(figure, tr("Your directions against the sphere's outline, and their density"))


def strata(points: np.ndarray, k: int, places: np.ndarray | None = None) -> "Picture":
    """One call's points on their grid, and the places within one cell that many calls gave."""
    shown = [(tr("one call"), points, k), (tr("one cell, over many calls"), places, 1)]
    figure, panels = _panels(1 if places is None else 2, 2.8)
    for axes, (title, dots, cells) in zip(panels, shown, strict=False):
        lines = np.linspace(0, 1, cells + 1)
        axes.hlines(lines, 0, 1, color=ORANGE, lw=0.8)
        axes.vlines(lines, 0, 1, color=ORANGE, lw=0.8)
        axes.plot(*np.transpose(np.asarray(dots)), ".", color=BLUE, ms=6 if cells > 1 else 2)
        axes.set(title=title, aspect="equal", xticks=[], yticks=[], frame_on=False)
    return _finish(figure, tr("Your points on the grid of cells"))


def estimates(sizes: Sequence[int], runs: Sequence[np.ndarray], reference: float) -> "Picture":
    """Each run's estimate, round the true value, with a panel for each number of samples."""
    figure, panels = _panels(len(sizes), 2.4, sharey=True)
    for axes, n, values in zip(panels, sizes, runs, strict=True):
        axes.plot(range(1, len(values) + 1), values, "o", color=BLUE, ms=3, label=tr("yours"))
        axes.axhline(reference, color=ORANGE, lw=1.2, label=tr("the integral"))
        axes.set(title=f"n = {n:,}", xlabel=tr("run"))
    panels[0].set(ylabel=tr("estimate"))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return _finish(figure, tr("Your estimates from repeated runs, round the true value"))


def weighting(cosines: np.ndarray, weights: np.ndarray, paths: int, gain: float) -> "Picture":
    """The light that one bounce gathers from each band of cos θ, against BRDF × cosine."""
    figure, (left, right) = _panels(2, 2.4)
    counts, edges = np.histogram(cosines, 12, (0, 1))
    left.stairs(12 * counts / len(cosines), edges, fill=True, color=BLUE)
    left.set(title=tr("where your new rays go"), xlabel="cos θ", ylabel=tr("density"))
    light = np.histogram(cosines, edges, weights=weights)[0]
    right.stairs(12 * light / paths, edges, fill=True, color=BLUE, label=tr("yours"))
    right.plot([0, 1], [0, 2 * gain], color=ORANGE, label=tr("expected"))
    right.set(title=tr("weight × density"), xlabel="cos θ")
    figure.legend(loc="outside right center", frameon=False)
    return _finish(
        figure, tr("The density of your new rays, and weight × density beside the right one")
    )


def thumbnail(pixels: np.ndarray) -> "Picture":
    from rtedu.display.showing import show

    return show(pixels, tr("A small picture of your scene"), zoom=256 / pixels.shape[1])
