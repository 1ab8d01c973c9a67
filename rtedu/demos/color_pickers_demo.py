"""Lesson 01: a colour is three numbers that a sphere carries."""

from dataclasses import replace
from typing import Any

from rtedu import Scene, Vec3, load_scene, tracers
from rtedu.engine.language import later, tr, translated
from rtedu.widgets.controls import picker, value_of
from rtedu.widgets.live_view import Live

BALLS = (later("Left"), later("Right"), later("Middle"), later("Small"))


def _labelled_picker(name: str, color: Vec3) -> Any:
    control = picker(name, color)

    def relabel(change: Any = None) -> None:
        control.description = "{}: ({:.2f}, {:.2f}, {:.2f})".format(name, *value_of(control))

    control.observe(relabel, "value")
    relabel()
    return control


def color_pickers() -> Live:
    """A picker for each ball of the still life, labelled with the linear colour that it sets."""
    scene = load_scene("still_life")
    floor, *spheres = scene.spheres
    balls = dict(zip(BALLS, spheres, strict=True))

    def painted(**colors: Vec3) -> Scene:
        repainted = (replace(balls[name], color=color) for name, color in colors.items())
        return scene.with_shapes([floor, *repainted, *scene.others])

    controls = {
        name: _labelled_picker(translated(name), ball.color) for name, ball in balls.items()
    }
    return Live(painted, tracers.flat, controls, samples=16, alt=tr("Four balls in flat colours"))
