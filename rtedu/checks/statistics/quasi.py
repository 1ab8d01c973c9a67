"""Evenly spread random numbers, so that a few interpreted samples tell as much as many."""

import random
from functools import cache

import numpy as np

from rtedu.checks.remote import beside
from rtedu.rng import Rng

COUNT, DIMENSIONS = 1024, 18


@cache
def points() -> list[list[float]]:
    from scipy.stats import qmc

    return qmc.Sobol(DIMENSIONS, seed=0).random(COUNT).tolist()


class Listed(Rng):
    """Gives the coordinates of one Sobol point, and then ordinary random numbers."""

    def __init__(self, index: int) -> None:
        self.index, self.rest = index, iter(points()[index % COUNT][:-2])
        self.begun = False

    def random(self) -> float:
        number = next(self.rest, None)
        if number is not None:
            return number
        if not self.begun:  # most samples never get this far, and seeding is slow
            self.begun = True
            super().__init__(self.index)
        return super().random()


def place_in_picture(index: int) -> tuple[float, float]:
    """The two coordinates of a point that `Listed` leaves out."""
    x, y = points()[index % COUNT][-2:]
    return x, y


def seed_globals(seed: int) -> None:
    """For an answer that draws from `random` or `np.random`, and not from its `rng`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if beside.link:
        beside.link.run(seed_globals, seed)
