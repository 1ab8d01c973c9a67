"""Lesson 16's squares of value noise and of gradient noise."""

import numpy as np

from rtedu.engine.language import tr

CELLS = 8


def blend_weight(offset: np.ndarray) -> np.ndarray:
    """The eased share of a whole point in the blend, at this offset from it."""
    nearness = (1 - abs(offset)).clip(0)
    return nearness * nearness * (3 - 2 * nearness)


def random_gradients() -> np.ndarray:
    """A unit vector for each whole point of a square that repeats."""
    angles = np.random.default_rng(5).uniform(0, 2 * np.pi, (CELLS, CELLS))
    return np.dstack([np.cos(angles), np.sin(angles)])


def noise_squares(size: int = 256) -> dict[str, np.ndarray]:
    """A grey picture of each noise over that square, by its caption."""
    gx, gy = random_gradients().transpose(2, 0, 1)
    offsets = (np.linspace(0, CELLS, size)[:, None] - np.arange(CELLS) + 1) % CELLS - 1
    weights, ramps = blend_weight(offsets), blend_weight(offsets) * offsets
    greys = {
        tr("value noise"): 0.5 + 0.4 * weights @ gx @ weights.T,
        tr("gradient noise"): 0.5 + 0.7 * (ramps @ gx @ weights.T + weights @ gy @ ramps.T),
    }
    return {name: np.dstack([np.rot90(grey)] * 3) for name, grey in greys.items()}
