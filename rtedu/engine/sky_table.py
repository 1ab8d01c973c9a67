"""The table by which an environment's directions are drawn."""

import math

import numpy as np
import PIL.Image

from rtedu.engine.arrays import read_only

FEWEST_ROWS, MOST_ROWS = 32, 1024
WASTE = 1.03  # a coarser grid stays in the processor's cache, which is worth this much variance
FLOOR = 1e-3  # of the mean brightness, so that every direction can be drawn
PATCHES, PATCH_RADIUS = 3, 0.35  # the radius is in radians
FEWEST_CELLS = 64  # in a row of a SkyTable


class SkyTable:
    """Warps the unit square onto a sky's picture, so that points crowd where `grey` is large.

    The first number picks a row and the second a cell of it. Neighbouring points stay neighbours,
    so Sobol points stay evenly spread. Cells are wide where the sky is even, and narrow at a sun.
    """

    def __init__(self, grey: np.ndarray) -> None:
        grid = brightness_table(grey)
        self.rows, columns = grid.shape
        edges = _edges(grid, max(FEWEST_CELLS, columns // 8))
        starts = edges[:, :-1] + columns * np.arange(self.rows)[:, None]
        widths = np.diff(edges)
        # The root mean square is the best weight for a cell that is lit unevenly.
        weights = np.sqrt(np.add.reduceat(grid.ravel() ** 2, starts.ravel()) * widths.ravel())
        weights = weights.reshape(widths.shape)
        self.edges = read_only(edges / columns, np.float32)  # exact, as `columns` is a power of 2
        self.down, self.across = _RunningSums(weights.sum(axis=1)[None]), _RunningSums(weights)
        self.integral = float(grid.mean()) * 2 * math.pi**2  # of `grey`, over all directions

    def warp(self, u: float, v: float) -> tuple[float, float, float]:
        """A point of the picture, as fractions of its width and height, and its pdf per area."""
        row, down, row_chance = self.down.invert(0, u)
        cell, across, chance = self.across.invert(row, v)
        left = float(self.edges[row, cell])
        width = float(self.edges[row, cell + 1]) - left
        pdf = row_chance * self.rows * chance / width
        return left + across * width, (row + down) / self.rows, pdf

    def pdf(self, x: float, y: float) -> float:
        """The density of `warp` at a point of the picture."""
        row, cell = min(int(y * self.rows), self.rows - 1), 0
        while float(self.edges[row, cell + 1]) <= x and cell + 2 < self.edges.shape[1]:
            cell += 1
        width = float(self.edges[row, cell + 1]) - float(self.edges[row, cell])
        return self.down.chance(0, row) * self.rows * self.across.chance(row, cell) / width


class _RunningSums:
    """A cumulative distribution for each row of `weights`."""

    def __init__(self, weights: np.ndarray) -> None:
        sums = np.pad(np.cumsum(weights, axis=1), ((0, 0), (1, 0)))
        self.sums = read_only(sums / sums[:, -1:])
        # The answers for evenly spaced numbers tell where to start looking for any other.
        self.steps = 4 * weights.shape[1]
        evenly = np.arange(self.steps) / self.steps
        places = np.array([row.searchsorted(evenly, "right") - 1 for row in self.sums])
        self.guide = read_only(places, np.uint16)

    def invert(self, row: int, u: float) -> tuple[int, float, float]:
        """The place that owns `u`, how far through that place's share `u` is, and the share."""
        place = int(self.guide[row, int(u * self.steps)])
        while self.sums[row, place + 1] <= u:
            place += 1
        chance = self.chance(row, place)
        return place, (u - float(self.sums[row, place])) / chance, chance

    def chance(self, row: int, place: int) -> float:
        return float(self.sums[row, place + 1] - self.sums[row, place])


def _edges(grid: np.ndarray, count: int) -> np.ndarray:
    """For each row, the columns that cut it into `count` cells, most of them where it changes."""
    columns, roots = grid.shape[1], np.sqrt(grid)
    change = np.sqrt(abs(np.diff(roots, prepend=roots[:, :1])))
    sums = np.cumsum(change + 0.5 * change.mean(axis=1, keepdims=True) + 1e-100, axis=1)
    steps = np.arange(count + 1)
    edges = np.array([row.searchsorted(steps / count * row[-1]) for row in sums])
    # Edges that fall on one column are spread over the next ones, so that no cell is empty.
    edges = np.maximum.accumulate(edges - steps, axis=1).clip(0, columns - count) + steps
    edges[:, -1] = columns
    return edges


def bright_patches(grey: np.ndarray) -> list[tuple[float, float, float, float]]:
    """The x and y of a sky's suns and lamps, with the part of each in the mean, and its size.

    The size is the fraction of all directions that an even patch as bright and as strong fills.
    """
    grid = brightness_table(grey)
    sines, rows = row_sines(len(grid)), len(grid)
    light = grid / (sines.mean() * grid.size)
    squares = light * grid / sines
    theta, phi = (np.arange(rows)[:, None] + 0.5) * np.pi / rows, np.arange(2 * rows) * np.pi / rows
    patches = []
    for _ in range(PATCHES):
        row, column = np.unravel_index(squares.argmax(), squares.shape)
        level = sines * sines[row] * np.cos(phi - phi[column])
        near = level + np.cos(theta) * np.cos(theta[row]) > math.cos(PATCH_RADIUS)
        part, square = float(light[near].sum()), float(squares[near].sum())
        patches.append(((column + 0.5) / (2 * rows), (row + 0.5) / rows, part, part**2 / square))
        light[near] = squares[near] = 0
    return patches


def brightness_table(grey: np.ndarray) -> np.ndarray:
    """For each square of a grid, a weight in proportion to the light that comes from it."""
    # Blending spreads an eighth of each texel's light over each of its neighbours.
    grey = 0.75 * grey + 0.125 * np.roll(grey, 1, axis=1) + 0.125 * np.roll(grey, -1, axis=1)
    padded = np.pad(grey, ((1, 1), (0, 0)), mode="edge")
    grey = 0.75 * grey + 0.125 * padded[2:] + 0.125 * padded[:-2]
    rows = min(max(2 ** math.ceil(math.log2(len(grey))), FEWEST_ROWS), MOST_ROWS)
    columns = 2 * rows
    cells = np.array(PIL.Image.fromarray(grey).resize((columns, rows), PIL.Image.Resampling.BOX))
    table = fine = (cells + FLOOR * (cells.mean(dtype=float) or 1)) * row_sines(rows)
    while len(table) >= 2 * FEWEST_ROWS:
        coarse = np.sqrt(_halved(table**2))
        if coarse.mean() ** 2 > WASTE * fine.mean() ** 2:
            break
        table = coarse
    return read_only(table)


def _halved(table: np.ndarray) -> np.ndarray:
    return (table[::2, ::2] + table[::2, 1::2] + table[1::2, ::2] + table[1::2, 1::2]) / 4


def row_sines(rows: int) -> np.ndarray:
    """sin(theta) at the middle of each row, as a column."""
    return np.sin((np.arange(rows) + 0.5) * np.pi / rows)[:, None]
