"""The grid by which an environment's directions are drawn."""

import math

import numpy as np
import PIL.Image

from rtedu.engine.arrays import read_only

FEWEST_ROWS, MOST_ROWS = 32, 1024
WASTE = 1.03  # a coarser grid stays in the processor's cache, which is worth this much variance
FLOOR = 1e-3  # of the mean brightness, so that every direction can be drawn


def brightness_table(pixels: np.ndarray) -> np.ndarray:
    """For each cell, a weight in proportion to the light that comes from it."""
    grey = pixels @ np.full(3, 1 / 3, np.float32)
    # Blending spreads an eighth of each texel's light over each of its neighbours.
    grey = 0.75 * grey + 0.125 * np.roll(grey, 1, axis=1) + 0.125 * np.roll(grey, -1, axis=1)
    padded = np.pad(grey, ((1, 1), (0, 0)), mode="edge")
    grey = 0.75 * grey + 0.125 * padded[2:] + 0.125 * padded[:-2]
    rows = min(max(2 ** math.ceil(math.log2(len(grey))), FEWEST_ROWS), MOST_ROWS)
    columns = 2 * rows
    cells = np.array(PIL.Image.fromarray(grey).resize((columns, rows), PIL.Image.Resampling.BOX))
    table = fine = (cells + FLOOR * (cells.mean(dtype=float) or 1)) * row_sines(rows)
    while len(table) >= 2 * FEWEST_ROWS:
        coarse = np.sqrt(_halved(table**2))  # the best weight for a cell that is lit unevenly
        if coarse.mean() ** 2 > WASTE * fine.mean() ** 2:
            break
        table = coarse
    return read_only(table)


def _halved(table: np.ndarray) -> np.ndarray:
    return (table[::2, ::2] + table[::2, 1::2] + table[1::2, ::2] + table[1::2, 1::2]) / 4


def row_sines(rows: int) -> np.ndarray:
    """sin(theta) at the middle of each row, as a column."""
    return np.sin((np.arange(rows) + 0.5) * np.pi / rows)[:, None]
