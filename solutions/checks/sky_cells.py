"""A pdf of a sky is a cell's chance over its solid angle. Each of the two is measured apart."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rtedu.checks import Cases, Law, Trial, numbers
from rtedu.engine.language import later, tr, translated

Reading = tuple[float, int, int]  # where a direction lies in cells, their count, and the one read
# What may be done to a row or a column, each with its hint.
SHIFTS: list[tuple[Callable[[float, int], float], str]] = [
    (lambda x, n: x + 0.5, later("That is half a cell too far, as if the number were rounded.")),
    (lambda x, n: x - 0.5, later("That is half a cell too early. Cell 0 starts at 0.")),
    (lambda x, n: x + 1, later("That is one cell too far. Cells are counted from 0.")),
    (lambda x, n: x - 1, later("That is one cell too early.")),
    (lambda x, n: n - x, later("They are counted from the other end.")),
    (lambda x, n: x + n / 2, later("That is half of the picture away.")),
    (lambda x, n: x * (n - 1) / n, later("The picture is taken to be one cell smaller.")),
]


def _shift(readings: Sequence[Reading]) -> str:
    """The one change that gives every cell that was read, whether it wraps or stops at the edge."""
    for move, hint in SHIFTS:
        moved = [(math.floor(move(x, n)), n, read) for x, n, read in readings]
        if all(read in (k % n, min(max(k, 0), n - 1)) for k, n, read in moved):
            return translated(hint)
    return ""


class SkyCases(Cases):
    def law(self, trial: Trial, answer: Callable[..., Any], calls: list[Any]) -> Law | None:
        rows, columns, ratios = list[Reading](), list[Reading](), []
        for (chances, direction), expected, got, _ in calls:
            if len(np.unique(chances)) < chances.size or not 0.05 < abs(direction.y):
                continue
            level = numbers(answer(np.full(chances.shape, 1 / chances.size), direction))
            if level is None or level.ndim or not level or numbers(got) is None or np.ndim(got):
                return None
            cells = np.argwhere(np.isclose(chances, got / level / chances.size, 1e-9, 0))
            if len(cells) != 1:  # it does not use the chance of any one cell
                return super().law(trial, answer, calls)
            (row, column), (height, width) = cells[0], chances.shape
            y = math.acos(direction.y) / math.pi * height
            x = (0.5 + math.atan2(direction.x, -direction.z) / math.tau) * width
            rows.append((y, height, row))
            columns.append((x, width, column))
            ratios.append(got / chances[row, column] / (expected / chances[int(y), int(x) % width]))

        laws = []
        for name, readings, hint in (
            ("wrong-row", rows, tr("It reads the wrong row of `chances`.")),
            ("wrong-column", columns, tr("It reads the wrong column of `chances`.")),
        ):
            if any(int(place) % count != read for place, count, read in readings):
                laws.append(Law(name, f"{hint} {_shift(readings)}".strip()))
        if ratios and not np.allclose(ratios, 1):
            hint = tr(
                "The chance is divided by the wrong solid angle. A cell is 2π / columns wide and "
                "π / rows high, and is squeezed by sin θ."
            )
            if np.allclose(ratios, ratios[0]):
                hint += " " + tr("Yours is {k:.3g}× that.", k=1 / ratios[0])
            laws.append(Law("wrong-solid-angle", hint))
        if not laws:
            return super().law(trial, answer, calls)
        return Law("+".join(law.name for law in laws), "\n".join(law.hint for law in laws))
