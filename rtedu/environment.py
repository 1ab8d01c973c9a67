"""A picture of the whole sky, as the background and as a lamp."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rtedu.engine import validation
from rtedu.engine.sky_table import brightness_table, row_sines
from rtedu.rng import Rng
from rtedu.sampling import Distribution
from rtedu.textures import ImageTexture
from rtedu.vector import Vec3


@dataclass(frozen=True)
class Environment:
    """The picture's top row is straight up, and its middle looks along -z."""

    image: Any  # a file, an Image or an array, which becomes an ImageTexture
    strength: float = 1.0
    rotate: float = 0.0  # degrees about y

    def __post_init__(self) -> None:
        validation.set_fields(
            self,
            strength=validation.number("strength", self.strength, low=0),
            rotate=validation.number("rotate", self.rotate),
            image=self.image if isinstance(self.image, ImageTexture) else ImageTexture(self.image),
        )

    def place(self, direction: Vec3) -> tuple[float, float]:
        """Where `direction` is, as fractions of the picture's width and height from top left."""
        x = 0.5 + math.atan2(direction.x, -direction.z) / (2 * math.pi) + self.rotate / 360
        return x - math.floor(x), math.acos(min(max(direction.y, -1.0), 1.0)) / math.pi

    def direction(self, x: float, y: float) -> Vec3:
        """The opposite of `place`."""
        phi, theta = 2 * math.pi * (x - 0.5 - self.rotate / 360), math.pi * y
        ring = math.sin(theta)
        return Vec3(ring * math.sin(phi), math.cos(theta), -ring * math.cos(phi))

    def radiance(self, direction: Vec3) -> Vec3:
        """The light that a ray finds if it escapes along `direction`."""
        x, y = self.place(direction)
        return self.radiance_at(x, y)

    def radiance_at(self, x: float, y: float) -> Vec3:
        image = self.image
        row = min(max(y * image.height, 0.5), image.height - 0.5)  # the poles do not wrap round
        return self.strength * image.bilinear(x * image.width, row)

    @cached_property
    def table(self) -> np.ndarray:
        """How much light comes from each cell of a grid: its brightness times its solid angle."""
        return brightness_table(self.image.pixels)

    @cached_property
    def cells(self) -> Distribution:
        return Distribution(self.table.ravel())

    @cached_property
    def peaks(self) -> Distribution:
        """Only what is brighter than average. With MIS, a bounce finds the rest with less noise."""
        sines = row_sines(len(self.table))
        average = sines * self.table.mean() / sines.mean()
        return Distribution(np.maximum(self.table - average, 0.02 * self.table).ravel())

    def sample(self, rng: Rng, cells: Distribution | None = None) -> tuple[Vec3, Vec3, float]:
        """A random direction, most often a bright one, with its radiance and its pdf."""
        cells = self.cells if cells is None else cells
        rows, columns = self.table.shape
        cell = cells.pick(u := rng.random())
        row, column = divmod(cell, columns)
        within = float(u - cells.sums[cell]) / cells.chance(cell)  # uniform too, so u is reused
        x, y = (column + within) / columns, (row + rng.random()) / rows
        pdf = cells.chance(cell) / self.solid_angle(math.sin(math.pi * y))
        return self.direction(x, y), self.radiance_at(x, y), pdf

    def pdf(self, direction: Vec3) -> float:
        """The density of `sample`, per solid angle."""
        return self.look(direction, self.cells)[1]

    def look(self, direction: Vec3, cells: Distribution) -> tuple[Vec3, float]:
        """The radiance along `direction`, and its pdf when cells are drawn from `cells`."""
        (rows, columns), (x, y) = self.table.shape, self.place(direction)
        cell = min(int(y * rows), rows - 1) * columns + min(int(x * columns), columns - 1)
        sin_theta = math.sqrt(direction.x * direction.x + direction.z * direction.z)
        return self.radiance_at(x, y), cells.chance(cell) / self.solid_angle(sin_theta)

    def solid_angle(self, sin_theta: float) -> float:
        """The solid angle of one cell of the table. Cells shrink towards the poles."""
        return 2 * math.pi**2 / self.table.size * max(sin_theta, 1e-12)

    @cached_property
    def peak_and_mean_square(self) -> tuple[Vec3, float]:
        """The brightest direction, and the mean of the brightness squared over all directions."""
        (rows, columns), sines = self.table.shape, row_sines(len(self.table))
        row, column = divmod(int(self.table.argmax()), columns)
        square = self.strength**2 * float((self.table**2 / sines).mean() / sines.mean())
        return self.direction((column + 0.5) / columns, (row + 0.5) / rows), square

    @cached_property
    def average(self) -> Vec3:
        """The mean radiance over all directions."""
        pixels = self.image.pixels
        bands = -np.diff(np.cos(np.linspace(0, math.pi, len(pixels) + 1))) / 2
        return self.strength * Vec3(*bands @ np.einsum("ijk->ik", pixels)) / pixels.shape[1]
