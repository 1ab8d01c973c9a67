"""The controls that edit one sphere."""

from dataclasses import replace
from typing import Any

import ipywidgets

from rtedu.geometry import Material, Sphere
from rtedu.vector import Vec3
from rtedu.widgets.controls import picker, slider

STEP = 0.01
BRIGHTEST = 20


def sphere_form(sphere: Sphere, span: int) -> dict[str, Any]:
    """Controls, by field, set to `sphere`. Their sliders reach about `span` to either side."""

    def about(label: str, value: float) -> Any:
        return slider(label, value, round(value) - span, round(value) + span, STEP)

    radius, glow = about("Radius", sphere.radius), max(sphere.emission)
    radius.min = max(radius.min, min(STEP, sphere.radius))
    materials = {material.name.lower(): material for material in Material}
    return {
        **{name: about(name, value) for name, value in zip("xyz", sphere.center, strict=True)},
        "radius": radius,
        "glow": slider("Glow", glow, 0, max(BRIGHTEST, glow), 10 * STEP),
        "color": picker("Colour", sphere.color),
        "material": ipywidgets.Dropdown(
            options=materials, value=sphere.material, description="Material"
        ),
    }


def is_snap(change: Any) -> bool:
    """Whether a slider has only jumped to its nearest step, as it does when it first appears."""
    return (
        isinstance(change.new, float) and abs(change.new - change.old) < 0.501 * change.owner.step
    )


def edited(sphere: Sphere, field: str, value: Any) -> Sphere:
    """`sphere` with one control's value. The rest stay exact, not rounded to a slider's steps."""
    value = round(value, 6) if isinstance(value, float) else value
    if field in ("x", "y", "z"):
        return replace(sphere, center=replace(sphere.center, **{field: value}))
    glow = value if field == "glow" else max(sphere.emission)
    if field != "glow":
        sphere = replace(sphere, **{field: value})
    if field in ("glow", "color"):  # a sphere glows in its own hue
        hue = sphere.color / max(sphere.color) if max(sphere.color) > 0 else Vec3(1, 1, 1)
        sphere = replace(sphere, emission=glow * hue)
    return sphere
