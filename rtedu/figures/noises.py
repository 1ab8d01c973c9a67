"""Lesson 16: value noise beside gradient noise."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rtedu.display.showing import Picture, picture
from rtedu.engine.language import tr
from rtedu.figures.sketch import BLUE, RED

CELLS = 8


def _weight(offset: np.ndarray) -> np.ndarray:
    """The eased share of a whole point in the blend, at this offset from it."""
    nearness = (1 - abs(offset)).clip(0)
    return nearness * nearness * (3 - 2 * nearness)


def two_noises(table: Sequence[float]) -> Picture:
    """Both noises along a line, with these numbers as the values and as the slopes."""
    figure = Figure(figsize=(7.6, 2.9), layout="constrained")
    values, slopes = figure.subplots(1, 2, sharey=True)
    whole, x = np.arange(len(table)), np.linspace(0, len(table) - 1, 300)
    offsets, near = x[:, None] - whole, np.array([-0.35, 0.35])
    values.plot(x, _weight(offsets) @ table, color=BLUE, lw=2)
    values.plot(whole, table, "o", color=RED)
    slopes.plot(x, (_weight(offsets) * offsets) @ table, color=BLUE, lw=2)
    for point, slope in enumerate(table):
        slopes.plot(point + near, slope * near, "--", color=RED)
        slopes.plot(point, 0, "o", color=RED)
    for axes, title in (values, tr("value noise")), (slopes, tr("gradient noise")):
        axes.set(title=title, xlabel="x", xticks=whole)
        axes.grid(alpha=0.3)
    values.set_ylabel(tr("noise"))
    alt = tr("A curve through random heights, and one that crosses zero at random slopes")
    return picture(figure, alt)


def random_gradients() -> np.ndarray:
    """A unit vector for each whole point of a square that repeats."""
    angles = np.random.default_rng(5).uniform(0, 2 * np.pi, (CELLS, CELLS))
    return np.dstack([np.cos(angles), np.sin(angles)])


def noise_squares(size: int = 256) -> dict[str, np.ndarray]:
    """A grey picture of each noise over that square, by its caption."""
    gx, gy = random_gradients().transpose(2, 0, 1)
    offsets = (np.linspace(0, CELLS, size)[:, None] - np.arange(CELLS) + 1) % CELLS - 1
    weights, ramps = _weight(offsets), _weight(offsets) * offsets
    greys = {
        tr("value noise"): 0.5 + 0.4 * weights @ gx @ weights.T,
        tr("gradient noise"): 0.5 + 0.7 * (ramps @ gx @ weights.T + weights @ gy @ ramps.T),
    }
    return {name: np.dstack([np.rot90(grey)] * 3) for name, grey in greys.items()}
