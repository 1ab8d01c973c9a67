"""A check for an orthonormal basis, which has many right answers."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rtedu.checks import AXIS_HINT, Args, Rules, Trial, Wrong, malformed
from rtedu.engine.language import later, tr
from rtedu.vector import Vec3, normalize

from .inputs import AXES, unit


def any_normals(rng: np.random.Generator) -> list[Args]:
    """Drawn ones, and those along the simple vectors that a basis may be started from."""
    simple = [Vec3(*v) for v in itertools.product(range(-3, 4), repeat=3) if v.count(0) < 2]
    return [(normal,) for normal in [*(unit(rng) for _ in range(100)), *map(normalize, simple)]]


def near_axes(rng: np.random.Generator) -> list[Args]:
    return [(normalize(axis + gap * unit(rng)),) for gap in (0, 1e-9, 1e-5, 0.01) for axis in AXES]


def basis_wrong(pair: Any, normal: Vec3) -> Wrong | None:
    if (wrong := malformed(pair, np.zeros((2, 3)))) and wrong.diagnosis != "nan":
        return Wrong(wrong.diagnosis, tr("It must return two vectors."), wrong.hint)
    frame = np.vstack([np.asarray(pair, dtype=float), normal])
    lengths = np.linalg.norm(frame, axis=1)
    if not lengths.min() > 1e-12:
        return wrong or Wrong("not-unit", tr("One of the two is the zero vector."))
    cosines = frame @ frame.T / np.outer(lengths, lengths) - np.eye(3)
    if np.abs(cosines).max() > 1e-5:
        if np.abs(cosines[2]).max() > 1e-5:
            evidence = tr("The two are not both at right angles to the normal.")
        else:
            evidence = tr("The two are not both at right angles to each other.")
        hint = tr("Vectors at right angles have a dot product of 0. Try all three pairs.")
        return Wrong("not-perpendicular", evidence, hint)
    if np.abs(lengths - 1).max() > 1e-5:
        hint = tr(
            "Is each one scaled to length 1? What is left of a unit vector is shorter than 1, and "
            "so are most cross products."
        )
        return Wrong(
            "not-unit",
            tr(
                "Their lengths are {first:.5g} and {second:.5g}.",
                first=lengths[0],
                second=lengths[1],
            ),
            hint,
        )
    return None


GENERAL, NEAR_AXES = Rules(any_normals, {"": basis_wrong}), Rules(near_axes, {"": basis_wrong})


class Bases:
    """Normals in general, then the axes. Only if the first pass are the axes to blame."""

    names = (later("most normals"), later("the six axes and their neighbours"))

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        yield (general := next(GENERAL.run(trial)))
        wrong = next(NEAR_AXES.run(trial))
        if wrong and not general:
            wrong = Wrong("fails-near-axis", wrong.evidence, AXIS_HINT)
        yield wrong

    def screen(self, trial: Trial) -> bool:
        return NEAR_AXES.screen(trial) and GENERAL.screen(trial)
