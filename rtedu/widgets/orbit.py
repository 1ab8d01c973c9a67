"""Move a scene's camera round what it is looking at."""

import math
import statistics
from dataclasses import replace

from rtedu.camera import Camera
from rtedu.scene import Scene
from rtedu.vector import Vec3, cross, dot, length, normalize

STEEPEST = math.radians(89)  # over the top, the picture would flip
NEAREST, FARTHEST = 1e-3, 1e6


def aimed(scene: Scene) -> Camera:
    """The same view, with `look_at` among the spheres if they all lie far beyond it."""
    camera = scene.camera
    hits = (scene.intersect(camera.ray(x, y, 5, 5)) for x in (1, 2, 3) for y in (1, 2, 3))
    distances = [hit.t for hit in hits if hit is not None]
    ahead = camera.look_at - camera.position
    if distances and min(distances) > 4 * length(ahead):
        among = camera.position + statistics.median_low(distances) * normalize(ahead)
        return replace(camera, look_at=among)
    return camera


def _buried(scene: Scene, eye: Vec3) -> bool:
    """Whether `eye` is in a sphere, such as the floor, that the camera is now outside."""
    return any(
        length(eye - sphere.center) <= sphere.radius < length(scene.camera.position - sphere.center)
        for sphere in scene.spheres
    )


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
