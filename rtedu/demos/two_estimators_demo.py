"""Lesson 08: both tracers converge, but only one of them to the truth."""

import ipywidgets

from rtedu import load_scene, tracers
from rtedu.engine.language import tr
from rtedu.widgets.live_view import Live


def two_estimators() -> Live:
    """The tracers of lessons 05 and 08 side by side, at equal samples."""
    scenes = [
        (tr("Open air"), "open_air"),
        (tr("Furnace"), "furnace"),
        (tr("The balls of lesson 05"), "three_spheres"),
    ]
    pair = {
        tr("Lesson 05: cos θ · ρ"): tracers.first_path,
        tr("Lesson 08: 2π · (ρ/π) · cos θ"): tracers.uniform_path,
    }
    controls = {"source": ipywidgets.Dropdown(options=scenes, description=tr("Scene"))}
    alt = tr("The same scene twice: too dark from lesson 05's tracer, and right from lesson 08's")
    return Live(load_scene, pair, controls, width=384, height=288, alt=alt)
