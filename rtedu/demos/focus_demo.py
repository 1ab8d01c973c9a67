"""Lesson 18: what the aperture and the distance of focus do."""

from dataclasses import replace

from rtedu import Scene, load_scene, tracers
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live


def focus() -> Live:
    """The row of marbles, through a thin lens."""
    scene = load_scene("marbles")

    def through_lens(distance: float, aperture: float) -> Scene:
        return replace(scene, camera=replace(scene.camera, focus=distance, aperture=aperture))

    controls = {
        "distance": slider(tr("Focus distance"), 6, 2, 16, 0.25),
        "aperture": slider(tr("Aperture"), 0.12, 0, 0.4, 0.02),
    }
    alt = tr("A row of balls, of which those at one distance are sharp")
    return Live(through_lens, tracers.path, controls, 560, 320, alt=alt)
