"""The scene that the exercises of lesson 14 end with, and its target picture."""

import math
from typing import Any

from rtedu import Camera, Material, Scene, Sphere, Vec3, render
from rtedu.display.showing import Picture, show
from rtedu.engine.language import tr


def _ring_ball(place: int) -> tuple[Any, ...]:
    turn = 2 * math.pi * (place + 0.5) / 12
    center = 2.3 * math.sin(turn), 0.45, 2.3 * math.cos(turn)
    if place % 3 == 1:
        return center, 0.45, (3.4, 1.8, 0.6), "lamp"
    return center, 0.45, tuple(0.5 + 0.42 * math.cos(turn + k) for k in (0, 2.1, 4.2)), "matte"


# As lesson 14's tracer takes them: centre, radius, colour and kind.
BALLS = [
    ((0, -1000, 0), 1000, (0.6, 0.6, 0.6), "matte"),
    ((0, 1, 0), 1, (0.9, 0.9, 0.9), "mirror"),
    *map(_ring_ball, range(12)),
]
VIEW = Scene(camera=Camera(Vec3(0, 3.2, 7), Vec3(0, 0.4, 0), 32))


def target() -> Picture:
    spheres = [
        Sphere(Vec3(*at), radius, Vec3(0, 0, 0), emission=Vec3(*color))
        if kind == "lamp"
        else Sphere(Vec3(*at), radius, Vec3(*color), Material(kind == "mirror"))
        for at, radius, color, kind in BALLS
    ]
    scene = Scene(spheres, VIEW.camera, Vec3(0.16, 0.22, 0.4))
    image = render(scene, width=480, height=270)
    return show(
        image, tr("The target: a ring of coloured balls and lamps around a mirror, at dusk")
    )
