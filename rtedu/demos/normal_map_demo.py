"""Lesson 16: a normal map's bumps follow the lamp, and leave the outline as it is."""

import math

import ipywidgets

from rtedu import Camera, Knob, Maps, Quad, Ray, Rng, Scene, Sphere, Vec3, dot, normalize
from rtedu.assets.maps import brick_normals
from rtedu.engine.language import tr
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live

BRICK = Vec3(0.8, 0.33, 0.18)


def normal_map() -> Live:
    """A flat wall and a smooth ball, each with the normals of bricks."""
    upright, flipped, lamp = brick_normals(), brick_normals(), Knob(Vec3(0, 0, 1))
    flipped[..., 1] = 255 - flipped[..., 1]
    camera = Camera(Vec3(0, 0, 12), Vec3(0, 0, 0), 11.5)

    def bricks(angle: int, strength: float, flip: bool) -> Scene:
        turn, normals = math.radians(angle), flipped if flip else upright
        lamp.value = normalize(Vec3(math.cos(turn), math.sin(turn), 0.8))
        once, twice = (
            Maps(normal=normals, normal_strength=strength, tiling=(times, 1)) for times in (1, 2)
        )
        wall = Quad(Vec3(-2.15, -1, 0), Vec3(2, 0, 0), Vec3(0, 2, 0), color=BRICK, texture=once)
        ball = Sphere(Vec3(1.15, 0, 0), 1, BRICK, texture=twice)
        return Scene([wall, ball], camera, Vec3(0.3, 0.4, 0.55))

    def shaded(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
        hit = scene.intersect(ray)
        if hit is None:
            return scene.sky
        return hit.color * (0.03 + max(dot(hit.normal, lamp.value), 0.0))

    controls = {
        "angle": slider(tr("Lamp's direction (°)"), 110, 0, 360, 10),
        "strength": slider(tr("Strength"), 1, 0, 3, 0.25),
        "flip": ipywidgets.Dropdown(
            options=[(tr("as it is"), False), (tr("flipped"), True)],
            description=tr("Green channel"),
        ),
    }
    alt = tr("A wall and a ball that seem to be made of bricks, but have smooth outlines")
    return Live(bricks, shaded, controls, 600, 310, samples=8, alt=alt)
