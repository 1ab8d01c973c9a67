"""The controls that edit one shape: its place, its surface or both, by its kind."""

from dataclasses import replace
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
)
from rtedu.engine.language import tr
from rtedu.widgets.controls import picker, slider
from rtedu.widgets.names import material_name

STEP = 0.01
BRIGHTEST = 20
MATERIALS = *Material, MetallicRoughness(0, 0.3), MetallicRoughness(1, 0.3)
PLACES = {Sphere: "center", Model: "translate", PointLight: "position", SpotLight: "position"}


def sphere_form(shape: Any, span: int) -> dict[str, Any]:
    """Controls, by field, set to `shape`, and disabled where the studio cannot edit it.

    Their sliders reach about `span` to either side. With no shape, all are disabled.
    """

    def about(label: str, value: float) -> Any:
        return slider(label, value, round(value) - span, round(value) + span, STEP)

    is_lamp = isinstance(shape, PointLight | Sun)
    where = getattr(shape, PLACES.get(type(shape), ""), Vec3(0, 0, 0))
    ball = shape if isinstance(shape, Sphere) and not is_lamp else Sphere(where, 1)
    surface = ball if shape is None or is_lamp else shape
    radius, glow = about(tr("Radius"), ball.radius), max(surface.emission)
    radius.min = max(radius.min, min(STEP, ball.radius))
    materials = {material_name(material): material for material in (*MATERIALS, surface.material)}
    place = {name: about(name, value) for name, value in zip("xyz", ball.center, strict=True)}
    looks = {
        "glow": slider(tr("Glow"), glow, 0, max(BRIGHTEST, glow), 10 * STEP),
        "color": picker(tr("Colour"), surface.color),
        "material": ipywidgets.Dropdown(
            options=list(materials.items()), value=surface.material, description=tr("Material")
        ),
    }
    size = {"radius": radius}
    for controls, editable in (place, PLACES), (size, [Sphere]), (looks, [Sphere, Quad, Mesh]):
        for control in controls.values():
            control.disabled = type(shape) not in editable
    return place | size | looks


def is_snap(change: Any) -> bool:
    """Whether a slider has only jumped to its nearest step, as it does when it first appears."""
    return (
        isinstance(change.new, float) and abs(change.new - change.old) < 0.501 * change.owner.step
    )


def edited(sphere: Any, field: str, value: Any) -> Any:
    """`sphere` with one control's value. The rest stay exact, not rounded to a slider's steps."""
    value = round(value, 6) if isinstance(value, float) else value
    if field in ("x", "y", "z"):
        key = PLACES[type(sphere)]
        return replace(sphere, **{key: replace(getattr(sphere, key), **{field: value})})
    glow = value if field == "glow" else max(sphere.emission)
    if field != "glow":
        sphere = replace(sphere, **{field: value})
    if field in ("glow", "color"):  # a sphere glows in its own hue
        hue = sphere.color / max(sphere.color) if max(sphere.color) > 0 else Vec3(1, 1, 1)
        sphere = replace(sphere, emission=glow * hue)
    return sphere
