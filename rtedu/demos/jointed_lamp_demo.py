"""Lesson 20: a joint moves every part that hangs from it."""

from rtedu import LIGHT, Camera, Model, Quad, Ray, Rng, Scene, Vec3, dot
from rtedu.engine.language import tr
from rtedu.figures.desk_lamp import desk_lamp
from rtedu.widgets.controls import slider
from rtedu.widgets.live_view import Live


def _posed(turn: int, lean: int, elbow: int, nod: int) -> Scene:
    table = Quad(Vec3(-9, 0, 9), Vec3(18, 0, 0), Vec3(0, 0, -13), color=Vec3(0.3, 0.33, 0.38))
    camera = Camera(Vec3(0, 2.4, 8), Vec3(0, 1.1, 0), 21)
    return Scene([Model(desk_lamp(turn, lean, elbow, nod)), table], camera, Vec3(0.03, 0.04, 0.06))


def _shaded(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    hit = scene.intersect(ray)
    if hit is None:
        return scene.sky
    shadowed = scene.intersect(Ray(hit.position + 1e-3 * hit.normal, LIGHT)) is not None
    light = 0.0 if shadowed else max(dot(hit.normal, LIGHT), 0.0)
    return hit.color * (0.3 * abs(dot(hit.normal, ray.direction)) + 0.1 + 0.7 * light)


def jointed_lamp() -> Live:
    """The desk lamp, with a slider for the rotation in each of its four matrices."""
    controls = {
        "turn": slider(tr("Base (°)"), 0, -180, 180, 10),
        "lean": slider(tr("Lower arm (°)"), 25, -30, 45, 5),
        "elbow": slider(tr("Upper arm (°)"), -85, -100, 0, 5),
        "nod": slider(tr("Shade (°)"), -90, -120, 0, 5),
    }
    return Live(
        _posed, _shaded, controls, 520, 320, samples=8, alt=tr("A red desk lamp with joints")
    )
