"""The controls that edit one shape: its place, its surface or both, by its kind."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets

from rtedu import (
    Material,
    Mesh,
    MetallicRoughness,
    Model,
    PointLight,
    Quad,
    Sphere,
    SpotLight,
    Sun,
    Vec3,
    length,
)
from rtedu.engine.language import tr
from rtedu.widgets.controls import picker, to_hex, value_of
from rtedu.widgets.names import material_name
from rtedu.widgets.number import Number

BRIGHTEST = 20
MATERIALS = *Material, MetallicRoughness(0, 0.3), MetallicRoughness(1, 0.3)
PLACES = {Sphere: "center", Model: "translate", PointLight: "position", SpotLight: "position"}


def decimals(reach: float) -> int:
    """Those of a length that matter in a scene whose camera is `reach` from what it looks at."""
    return 2 - math.floor(math.log10(reach / 2.5))


def _hue(color: Vec3) -> Vec3 | None:
    return color / max(color) if max(color) > 0 else None


class ShapeForm:
    """`fields` are set to `shape`, and disabled where it has nothing that the studio can edit.

    A change calls `edit(function, control)`, where the function makes the new shape from the old.
    It alters that one thing, and leaves the rest exact. If `edit` gives False, the control goes
    back. Sliders go about `reach` either way.
    """

    def __init__(self, shape: Any, reach: float, edit: Callable[[Any, Any], bool]) -> None:
        digits = decimals(reach)
        step, span = 10.0**-digits, round(reach, digits - 2)

        def about(label: str, value: float, least: float = -math.inf) -> Number:
            def limits(value: float) -> tuple[float, float]:
                middle = round(value, digits - 2)
                return max(middle - span, least), middle + span

            return Number(label, value, step, limits)

        is_lamp = isinstance(shape, PointLight | Sun)
        where = getattr(shape, PLACES.get(type(shape), ""), Vec3(0, 0, 0))
        ball = shape if isinstance(shape, Sphere) and not is_lamp else Sphere(where, 1)
        surface = ball if shape is None or is_lamp else shape
        own, tint = _hue(surface.color), _hue(surface.emission)
        self._tint = tint or own or Vec3(1, 1, 1)  # of its glow, even while that is at zero
        self._in_own_hue = own is not None and length(self._tint - own) < 1e-6 or tint is None

        numbers = {name: about(name, value) for name, value in zip("xyz", ball.center, strict=True)}
        numbers["radius"] = about(tr("Radius"), ball.radius, step)
        numbers["glow"] = Number(tr("Glow"), max(surface.emission), 0.1, lambda _: (0, BRIGHTEST))
        materials = {material_name(each): each for each in (*MATERIALS, surface.material)}
        self.fields = {name: number.box for name, number in numbers.items()} | {
            "color": picker(tr("Colour"), surface.color),
            "tint": picker(tr("Light"), self._tint),
            "material": ipywidgets.Dropdown(
                options=list(materials.items()), value=surface.material, description=tr("Material")
            ),
        }
        editable = dict.fromkeys("xyz", tuple(PLACES)) | {"radius": (Sphere,)}
        for name, control in self.fields.items():
            control.disabled = type(shape) not in editable.get(name, (Sphere, Quad, Mesh))
            control.observe(partial(self._changed, name), "value")
        colors = ipywidgets.HBox([self.fields["color"], self.fields["tint"]])
        self.rows = [
            *(number.row() for number in numbers.values()),
            colors,
            self.fields["material"],
        ]
        self._edit, self._is_busy = edit, False

    def _changed(self, field: str, change: Any) -> None:
        if not self._is_busy:  # with a change that sets a control in its turn
            self._is_busy = True
            try:
                if not self._edit(partial(self._edited, field), change.owner):
                    change.owner.value = change.old
            finally:
                self._is_busy = False

    def _edited(self, field: str, shape: Any) -> Any:
        value = value_of(self.fields[field])
        if field in ("x", "y", "z"):
            key = PLACES[type(shape)]
            return replace(shape, **{key: replace(getattr(shape, key), **{field: value})})
        if field == "glow":
            return replace(shape, emission=value * self._tint)
        if field == "tint":
            self._in_own_hue = False
        else:
            shape = replace(shape, **{field: value})
        if field == "tint" or (field == "color" and self._in_own_hue):
            self._tint = _hue(value) or self._tint
            self.fields["tint"].value = to_hex(self._tint)
            shape = replace(shape, emission=max(shape.emission) * self._tint)
        return shape
