"""A value that a slider can change while a compiled tracer reads it."""

from numbers import Real
from typing import Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.vector import Vec3


class Knob:
    """A number or a Vec3, read in a tracer as `knob.value`. Setting it never recompiles."""

    def __init__(self, value: float | Vec3) -> None:
        self.holds_vector = not isinstance(value, Real)
        self.value = value

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        if np.shape(value) != ((3,) if self.holds_vector else ()) or isinstance(value, str | None):
            if self.holds_vector:
                raise TypeError(tr("this knob holds a Vec3, not {value!r}", value=value))
            raise TypeError(tr("this knob holds a number, not {value!r}", value=value))
        self._value = Vec3(*value) if self.holds_vector else value

    def __repr__(self) -> str:
        return f"Knob({self.value!r})"
