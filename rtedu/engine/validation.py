"""Turn what people type into the values that rtedu needs, or say in one line why not."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.vector import Vec3

# Beyond this, rounding in the ray-sphere equation is far larger than any offset.
LARGEST_NUMBER = 1e9
_NUMBERS: Any = float, int, Real  # the last covers all three, but is slow to test


def number(
    name: str, value: Any, low: float = -LARGEST_NUMBER, high: float = LARGEST_NUMBER
) -> float:
    """`value` as a float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, _NUMBERS):
        if isinstance(value, str):
            raise ValueError(
                tr(
                    "{name} must be a number, not {value} (write it without quotes)",
                    name=name,
                    value=brief(value),
                )
            )
        raise ValueError(tr("{name} must be a number, not {value}", name=name, value=brief(value)))
    if value != value or abs(value) == math.inf:
        raise ValueError(tr("{name} must be a finite number, not {value}", name=name, value=value))
    if value < low:
        raise ValueError(
            tr(
                "{name} must be at least {low:g}, not {value}",
                name=name,
                low=low,
                value=brief(value),
            )
        )
    if high < value:
        raise ValueError(
            tr(
                "{name} must be at most {high:g}, not {value}",
                name=name,
                high=high,
                value=brief(value),
            )
        )
    return float(value)


def positive(name: str, value: Any) -> float:
    """`value` as a float above zero."""
    if number(name, value) <= 0:
        raise ValueError(tr("{name} must be positive, not {value}", name=name, value=value))
    return float(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(
            tr(
                "{name} must be a whole number from {low:,} to {high:,}, not {value}",
                name=name,
                low=low,
                high=high,
                value=brief(value),
            )
        )
    return int(value)


def vector(name: str, value: Any, low: float = -LARGEST_NUMBER) -> Vec3:
    """Three numbers, none below `low`, as a Vec3."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, (Vec3, tuple, list)) or len(value) != 3:
        raise ValueError(
            tr(
                "{name} must be three numbers, like [1, 0.5, 0], not {value}",
                name=name,
                value=brief(value),
            )
        )
    return Vec3(*(number(name, component, low) for component in value))


def color(name: str, value: Any, brightest: float = 1) -> Vec3:
    """Red, green and blue, each from 0 to `brightest`."""
    rgb = vector(name, value, low=0)
    if max(rgb) > brightest:
        typed = ", ".join(f"{channel:g}" for channel in rgb)
        raise ValueError(
            tr(
                "{name} [{typed}] is too bright: channels run from 0 to {brightest:g}, so "
                "divide a 0-255 colour by 255 (and raise it to the power 2.2, to look the "
                "same)",
                name=name,
                typed=typed,
                brightest=brightest,
            )
        )
    return rgb


def set_fields(frozen: Any, **values: Any) -> None:
    """Store checked values in a frozen dataclass that is being built."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


def scale(value: Any) -> Vec3 | float:
    """One factor for all three axes, or one for each. None may be zero."""
    several = isinstance(value, Vec3 | tuple | list | np.ndarray)
    factors = vector("scale", value) if several else number("scale", value)
    if np.abs(factors).min() < 1 / LARGEST_NUMBER:
        raise ValueError(tr("scale {value} would leave nothing of the shape", value=brief(value)))
    return factors


def flag(name: str, value: Any) -> bool:
    """`value`, if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(
            tr(
                "{name} must be true or false, without quotes, not {value}",
                name=name,
                value=brief(value),
            )
        )
    return bool(value)


def choice(name: str, value: Any, options: Mapping[str, Any]) -> Any:
    """The one of `options` that `value` names, in any case."""
    if (key := str(value).lower()) not in options:
        raise ValueError(
            tr(
                "{name} must be one of {options}, not {value}",
                name=name,
                options=", ".join(options),
                value=brief(value),
            )
        )
    return options[key]


def instance(name: str, value: Any, kind: type) -> None:
    """Refuse a `value` that is not of this `kind`."""
    if not isinstance(value, kind):
        raise TypeError(
            tr(
                "{name} must be of the class {kind}, not {actual}",
                name=name,
                kind=kind.__name__,
                actual=type(value).__name__,
            )
        )
