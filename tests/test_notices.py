"""What a render says about its scene."""

from rtedu import Scene, Sphere, render, tracers
from rtedu.engine.console import tell_once
from rtedu.rendering.film import Film

SCENE = Scene([Sphere((0, 0, -3), 1, material="fog")])


def test_a_render_says_once_what_its_tracer_cannot_draw(capsys):
    tell_once.cache_clear()
    for _ in range(2):
        render(SCENE, tracers.flat, width=4, samples=1)
    assert capsys.readouterr().err.count("tracers.flat cannot draw") == 1


def test_a_widget_is_told_for_each_picture():
    said = []
    for _ in range(2):
        Film(SCENE, tracers.flat, 4, 3, interpret=True, notify=said.append).add(1)
    assert len(said) == 2 and "fog" in said[0]
