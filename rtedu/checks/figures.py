"""The pictures in a verdict. Matplotlib is slow to load, so each imports it only when drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rtedu.image import Image

if TYPE_CHECKING:
    from rtedu.display import Picture

BLUE, ORANGE = "#0072b2", "#d55e00"


def _panels(count: int, height: float, **settings: Any) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.2, height), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, **settings)[0]


def _finish(figure: Any, alt: str) -> "Picture":
    from matplotlib.text import Text

    from rtedu.display import picture

    for text in figure.findobj(Text):
        text.set_fontsize(9)
    return picture(figure, alt)


def comparison(yours: np.ndarray, expected: np.ndarray) -> "Picture":
    """Two pictures, and where the first is brighter or darker in the channel that differs most."""
    figure, panels = _panels(3, 1.95)
    change = np.nan_to_num(yours - expected, posinf=0, neginf=0)
    change = np.take_along_axis(change, np.abs(change).argmax(axis=2)[..., None], 2)[..., 0]
    reach = max(np.abs(change).max(), 0.01)
    panels[0].imshow(Image(yours).encode(), interpolation="nearest")
    panels[1].imshow(Image(expected).encode(), interpolation="nearest")
    shown = panels[2].imshow(change, "RdBu_r", vmin=-reach, vmax=reach, interpolation="nearest")
    figure.colorbar(shown, shrink=0.85, label="darker   brighter")
    for axes, title in zip(panels, ("yours", "expected", "difference"), strict=True):
        axes.set(title=title, xticks=[], yticks=[])
    return _finish(figure, "Your picture, the expected picture, and their difference")


def densities(observed: np.ndarray, expected: np.ndarray) -> "Picture":
    """Two densities over the sphere, in rows of equal cos θ and columns of equal φ."""
    figure, panels = _panels(2, 2.4, sharey=True)
    top = max(observed.max(), 1.5 * expected.max())
    for axes, density, title in zip(
        panels, (observed, expected), ("yours", "expected"), strict=True
    ):
        shown = axes.imshow(
            density, origin="lower", extent=(0, 360, -1, 1), aspect="auto", vmin=0, vmax=top
        )
        axes.set(title=title, xlabel="φ, round the normal (degrees)", xticks=range(0, 361, 90))
    panels[0].set(ylabel="cos θ (1 is along the normal)", yticks=[-1, 0, 1])
    figure.colorbar(shown, label="density per steradian")
    return _finish(figure, "The density of your directions beside the expected density")


def estimates(sizes: Sequence[int], runs: Sequence[np.ndarray], reference: float) -> "Picture":
    """Each run's estimate, round the true value, with a panel for each number of samples."""
    figure, panels = _panels(len(sizes), 2.4, sharey=True)
    for axes, n, values in zip(panels, sizes, runs, strict=True):
        axes.plot(range(1, len(values) + 1), values, "o", color=BLUE, ms=3, label="yours")
        axes.axhline(reference, color=ORANGE, lw=1.2, label="the integral")
        axes.set(title=f"n = {n:,}", xlabel="run")
    panels[0].set(ylabel="estimate")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return _finish(figure, "Your estimates from repeated runs, round the true value")


def thumbnail(pixels: np.ndarray) -> "Picture":
    from rtedu.display import show

    return show(pixels, "A small picture of your scene", zoom=256 / pixels.shape[1])
