"""Move a scene's camera round what it is looking at."""

import copy
import math
import statistics
from dataclasses import replace

from rtedu import Camera, Ray, Scene, Sphere, Vec3, cross, dot, length, normalize

STEEPEST = math.radians(89)  # over the top, the picture would flip
NEAREST, FARTHEST = 1e-3, 1e6


def seen_from(scene: Scene, camera: Camera) -> Scene:
    """`scene` with another camera. Unlike `replace`, this keeps the trees that it has built."""
    if camera is scene.camera:
        return scene
    moved = copy.copy(scene)
    object.__setattr__(moved, "camera", camera)
    return moved


def _placed(camera: Camera, position: Vec3, look_at: Vec3) -> Camera:
    """A lens that was focused on the old `look_at` keeps that distance."""
    focus = camera.focus
    if camera.aperture and focus is None and look_at != camera.look_at:
        focus = length(camera.look_at - camera.position)
    return replace(camera, position=position, look_at=look_at, focus=focus)


def carried_over(moved: Camera, old: Camera, new: Camera) -> Camera | None:
    """The viewer has taken `old` to `moved`. A new lens goes there too, but a new place wins."""
    if (old.position, old.look_at, old.up) != (new.position, new.look_at, new.up):
        return None
    return _placed(new, moved.position, moved.look_at)


def aimed(scene: Scene) -> Camera:
    """The same view, with `look_at` among the shapes if they all lie far beyond it."""
    camera = scene.camera
    hits = (scene.intersect(camera.ray(x, y, 5, 5)) for x in (1, 2, 3) for y in (1, 2, 3))
    distances = [hit.t for hit in hits if hit is not None]
    ahead = camera.look_at - camera.position
    if distances and min(distances) > 4 * length(ahead):
        among = camera.position + statistics.median_low(distances) * normalize(ahead)
        return _placed(camera, camera.position, among)
    return camera


def _buried(scene: Scene, eye: Vec3) -> bool:
    """Whether the way to `eye` ends in a sphere, or leads through a floor or a wall."""
    camera = scene.camera
    start, reach = camera.position, length(camera.look_at - camera.position)
    for _ in range(8):  # small things on the way are passed through
        hit = scene.intersect(Ray(start, normalize(eye - start))) if eye != start else None
        if hit is None or hit.t > length(eye - start):
            return False
        shape = scene.shapes[hit.index] if getattr(hit.surface, "instance", -1) >= 0 else hit.shape
        if isinstance(shape, Sphere):
            if not hit.inside and length(eye - shape.center) <= shape.radius:
                return True
        elif not hasattr(shape, "bounds") or math.dist(*shape.bounds()) > reach:
            return True
        start = hit.position + NEAREST * normalize(eye - start)
    return False


def orbit(scene: Scene, turn: float = 0, rise: float = 0, zoom: float = 1) -> Camera:
    """The camera, moved right by `turn` and up by `rise` radians, and `zoom` times as near."""
    camera, pivot = scene.camera, scene.camera.look_at
    up, right = normalize(camera.up), camera.axes()[0]
    offset = camera.position - pivot
    level = math.cos(turn) * cross(right, up) + math.sin(turn) * right
    elevation = math.asin(max(-1, min(1, dot(normalize(offset), up))))
    for share in (1, 0.5, 0.25, 0):
        angle = max(-STEEPEST, min(STEEPEST, elevation + share * rise))
        distance = max(NEAREST, min(FARTHEST, length(offset) / zoom**share))
        eye = pivot + distance * (math.cos(angle) * level + math.sin(angle) * up)
        if not _buried(scene, eye):
            return replace(camera, position=eye)
    return camera
