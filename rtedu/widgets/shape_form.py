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

BRIGHTEST = 20
MATERIALS = *Material, MetallicRoughness(0, 0.3), MetallicRoughness(1, 0.3)
PLACES = {Sphere: "center", Model: "translate", PointLight: "position", SpotLight: "position"}


def decimals(reach: float) -> int:
    """Those of a length that matter in a scene whose camera is `reach` from what it looks at."""
    return 2 - math.floor(math.log10(reach / 2.5))


def _hue(color: Vec3) -> Vec3 | None:
    return color / max(color) if max(color) > 0 else None


def _number(label: str, value: float, low: float, high: float, step: float) -> list[Any]:
    """A slider, and a box that holds the exact number."""
    slider = ipywidgets.FloatSlider(
        value, min=min(low, value), max=max(high, value), step=step, description=label,
        readout=False,
    )  # fmt: skip
    return [slider, ipywidgets.FloatText(value, step=step, _dom_classes=["rtedu-number"])]


def _link(slider: Any, box: Any) -> None:
    """Each follows the other, and a typed number stretches the slider to reach it."""

    def differ() -> bool:
        """A slider jumps to its nearest step by itself, whenever it appears or is stretched."""
        return abs(slider.value - box.value) > 0.501 * slider.step

    def slid(change: Any) -> None:
        if differ():
            box.value = float(f"{round(slider.value, 9):.12g}")

    def typed(change: Any) -> None:
        if differ():
            with slider.hold_sync():
                slider.min, slider.max = min(slider.min, box.value), max(slider.max, box.value)
                slider.value = box.value

    slider.observe(slid, "value")
    box.observe(typed, "value")


class ShapeForm:
    """`fields` are set to `shape`, and disabled where it has nothing that the studio can edit.

    A change calls `edit(function, control)`, where the function makes the new shape from the old.
    It alters that one thing, and leaves the rest exact. If `edit` gives False, the control goes
    back. Sliders go about `reach` either way.
    """

    def __init__(self, shape: Any, reach: float, edit: Callable[[Any, Any], bool]) -> None:
        digits = decimals(reach)
        step, span = 10.0**-digits, round(reach, digits - 2)

        def about(label: str, value: float, least: float = -math.inf) -> list[Any]:
            middle = round(value, digits - 2)
            return _number(label, value, max(middle - span, least), middle + span, step)

        is_lamp = isinstance(shape, PointLight | Sun)
        where = getattr(shape, PLACES.get(type(shape), ""), Vec3(0, 0, 0))
        ball = shape if isinstance(shape, Sphere) and not is_lamp else Sphere(where, 1)
        surface = ball if shape is None or is_lamp else shape
        own, tint = _hue(surface.color), _hue(surface.emission)
        self._tint = tint or own or Vec3(1, 1, 1)  # of its glow, even while that is at zero
        self._in_own_hue = own is not None and length(self._tint - own) < 1e-6 or tint is None

        rows = {name: about(name, value) for name, value in zip("xyz", ball.center, strict=True)}
        rows["radius"] = about(tr("Radius"), ball.radius, step)
        rows["glow"] = _number(tr("Glow"), max(surface.emission), 0, BRIGHTEST, 0.1)
        rows["color"] = [picker(tr("Colour"), surface.color)]
        rows["tint"] = [picker(tr("Light"), self._tint)]
        materials = {material_name(each): each for each in (*MATERIALS, surface.material)}
        rows["material"] = [
            ipywidgets.Dropdown(
                options=list(materials.items()), value=surface.material, description=tr("Material")
            )
        ]
        self.fields = {name: row[-1] for name, row in rows.items()}
        editable = dict.fromkeys("xyz", tuple(PLACES)) | {"radius": (Sphere,)}
        for name, row in rows.items():
            for control in row:
                control.disabled = type(shape) not in editable.get(name, (Sphere, Quad, Mesh))
            row[-1].observe(partial(self._changed, name), "value")
            if row[1:]:
                _link(*row)  # after the edit, which may refuse the number
        rows["color"] += rows.pop("tint")
        self.rows = [ipywidgets.HBox(row) if row[1:] else row[0] for row in rows.values()]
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
