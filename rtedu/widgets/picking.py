"""Between the picture and the scene: a sphere's outline, and a free spot for a new one."""

import math

import numpy as np

from rtedu.camera import Camera
from rtedu.geometry import Sphere
from rtedu.rng import Rng
from rtedu.sampling import direction_about
from rtedu.scene import Scene
from rtedu.vector import Vec3, length, normalize


def outline(sphere: Sphere, camera: Camera, aspect: float) -> list[tuple[float, float]]:
    """The edge of `sphere` as `camera` sees it, in fractions of the picture from its top left."""
    towards = sphere.center - camera.position
    if length(towards) <= sphere.radius:
        return []
    cosine = math.sqrt(1 - (sphere.radius / length(towards)) ** 2)
    turns = np.linspace(0, 2 * math.pi, 73)
    grazing = np.array([direction_about(normalize(towards), cosine, phi) for phi in turns])
    seen = grazing @ np.array(camera.axes()).T
    # A floor's edge runs behind the camera. Starting there leaves the rest in one piece.
    seen = np.roll(seen, -seen[:, 2].argmin(), axis=0)
    seen = np.vstack([seen, seen[:1]])
    right, up, ahead = seen[seen[:, 2] > 0.01].T
    tall = 2 * math.tan(math.radians(camera.fov) / 2) * ahead
    x, y = 0.5 + right / tall / aspect, 0.5 - up / tall
    return list(zip(x.round(4).tolist(), y.round(4).tolist(), strict=True))


def free_spot(scene: Scene, radius: float) -> Vec3:
    """A centre in view: resting on a surface and clear of the rest, or else in mid-air."""
    camera, rng = scene.camera, Rng(len(scene.spheres))
    reach = length(camera.look_at - camera.position)
    for _ in range(50):
        ray = camera.viewport(1, 1).ray(rng.uniform(0.05, 0.95), rng.uniform(0.3, 0.9))
        hit = scene.intersect(ray)
        if hit is not None and hit.normal.y > 0.95 and hit.t < 2 * reach:
            center = hit.position + radius * hit.normal
            gaps = (length(center - other.center) - other.radius for other in scene.spheres)
            if min(gaps) > 0.99 * radius:
                break
    else:
        center = ray.at(min(reach, 0.7 * hit.t) if hit else reach)
    return Vec3(*(round(part, 2) for part in center))
