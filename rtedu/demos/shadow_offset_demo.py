"""Lesson 02: too small an offset gives acne, and too large a one moves the shadows."""

import ipywidgets

from rtedu import LIGHT, Knob, Ray, Rng, Scene, Vec3, load_scene
from rtedu.engine.language import tr
from rtedu.tracers.diffuse_tracer import shade
from rtedu.widgets.live_view import Live

OFFSET = Knob(0.0)
OFFSETS = (0, 1e-15, 1e-14, 1e-13, 1e-12, 1e-9, 1e-6, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5)


def _tracer(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    return shade(scene, hit, LIGHT, OFFSET.value)


def shadow_offset() -> Live:
    """The still life, with a slider for how far off the surface a shadow ray starts."""
    options = [(f"{offset:g}", float(offset)) for offset in OFFSETS]
    offset = ipywidgets.SelectionSlider(options=options, description=tr("Shadow ray's offset"))
    alt = tr("Matte balls, freckled with false shadow when the offset is zero")
    # More samples would average the freckles into an even grey.
    return Live(load_scene("still_life"), _tracer, {OFFSET: offset}, samples=1, alt=alt)
