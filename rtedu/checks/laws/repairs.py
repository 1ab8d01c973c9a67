"""Causes that are proved by undoing them: each new ray is altered, and the answer comes right.

The rays are caught as they are made, so they may be of the learner's own class.
"""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from rtedu.checks.exercise import Law
from rtedu.checks.laws.rays import NO_OFFSET
from rtedu.checks.remote import beside
from rtedu.engine.errors import is_library
from rtedu.engine.language import later

NUDGE = 1e-6  # along the ray: more than rounding, and less than any offset
NOT_UNIT = later(
    "It makes a ray whose direction does not have length 1. Distances and cosines along "
    "such a ray come out wrong."
)


def _normalise(ray: Any) -> None:
    d = ray.direction
    object.__setattr__(ray, "direction", d * (1 / math.hypot(d.x, d.y, d.z)))


def _nudge(ray: Any) -> None:
    object.__setattr__(ray, "origin", ray.origin + ray.direction * NUDGE)


REPAIRS = [(_normalise, Law("not-unit", NOT_UNIT)), (_nudge, Law("no-offset", NO_OFFSET))]


class Repairing:
    """In its block, each ray that the answer makes is repaired, and counted."""

    def __init__(self, repair: Callable[[Any], Any]) -> None:
        self.repair, self.count = repair, 0

    def __enter__(self) -> None:
        self._before = sys.getprofile()
        sys.setprofile(self._watch)

    def __exit__(self, *error: Any) -> None:
        sys.setprofile(self._before)

    def _watch(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and frame.f_code.co_name == "__init__" and frame.f_back:
            made = frame.f_locals.get("self")
            if hasattr(made, "origin") and not is_library(frame.f_back.f_code.co_filename):
                with suppress(Exception):  # it is no ray
                    self.repair(made)
                    self.count += 1


def makes_rays(run: Callable[[], Any]) -> bool:
    """Whether the answer makes any ray during `run()`."""
    counting = beside.link.run(Repairing, id) if beside.link else Repairing(id)
    with counting:
        run()
    return bool(counting.count)


def by_repair(error: Callable[[], float], least: float = 0) -> Law | None:
    """The law whose repair takes away nearly all of `error()`, if that is above `least`."""
    before = error()
    for repair, law in REPAIRS if least < before < math.inf else ():
        repairing = beside.link.run(Repairing, repair) if beside.link else Repairing(repair)
        with repairing:
            after = error()
        if not repairing.count:
            return None
        if after < 0.1 * before:
            return law
    return None
