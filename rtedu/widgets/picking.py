"""Between the picture and the scene: a shape's outline, and a free spot for a new sphere."""

import itertools
import math

import numpy as np

from rtedu import Camera, Material, Quad, Rng, Scene, Shape, Sphere, Vec3, length, normalize
from rtedu.sampling import direction_about

# A walk along all twelve edges of a box. Each corner's bits choose its low or high x, y and z.
BOX_WALK = 0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4
NEAREST = 0.01


def _silhouette(sphere: Sphere, camera: Camera) -> np.ndarray:
    towards = sphere.center - camera.position
    if length(towards) <= sphere.radius:
        return np.zeros((0, 3))
    cosine = math.sqrt(1 - (sphere.radius / length(towards)) ** 2)
    turns = np.linspace(0, 2 * math.pi, 73)
    grazing = np.array([direction_about(normalize(towards), cosine, phi) for phi in turns])
    seen = grazing @ np.array(camera.axes()).T
    # A floor's edge runs behind the camera. Starting there leaves the rest in one piece.
    seen = np.roll(seen, -seen[:, 2].argmin(), axis=0)
    seen = np.vstack([seen, seen[:1]])
    return seen[seen[:, 2] > NEAREST]


def _edges(shape: Shape, camera: Camera) -> np.ndarray:
    """A quad's own edges, or those of another shape's box, cut where they pass the camera."""
    if isinstance(shape, Quad):
        steps = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        walk = np.array(shape.corner) + steps @ np.array([shape.u, shape.v])
    else:
        box = np.array(shape.bounds())
        walk = np.array([[box[k >> axis & 1, axis] for axis in range(3)] for k in BOX_WALK])
    seen = (walk - np.array(camera.position)) @ np.array(camera.axes()).T
    points = []
    for a, b in itertools.pairwise(seen):
        points += [a] if a[2] > NEAREST else []
        if (a[2] > NEAREST) != (b[2] > NEAREST):
            points.append(a + (b - a) * (NEAREST - a[2]) / (b[2] - a[2]))
        points += [b] if b[2] > NEAREST else []
    return np.array(points).reshape(-1, 3)


def outline(shape: Shape, camera: Camera, aspect: float) -> list[tuple[float, float]]:
    """A line round `shape` as `camera` sees it, in fractions of the picture from its top left."""
    seen = _silhouette(shape, camera) if isinstance(shape, Sphere) else _edges(shape, camera)
    right, up, ahead = seen.T
    tall = 2 * math.tan(math.radians(camera.fov) / 2) * ahead
    x, y = 0.5 + right / tall / aspect, 0.5 - up / tall
    return list(zip(x.round(4).tolist(), y.round(4).tolist(), strict=True))


def free_spot(scene: Scene, radius: float) -> Vec3:
    """A centre in view: resting on a surface and clear of the rest, or else in mid-air."""
    camera, rng = scene.camera, Rng(len(scene.spheres))
    reach = length(camera.look_at - camera.position)
    solid = [sphere for sphere in scene.spheres if sphere.material is not Material.FOG]
    for _ in range(50):
        ray = camera.viewport(1, 1).ray(rng.uniform(0.05, 0.95), rng.uniform(0.3, 0.9))
        hit = scene.intersect(ray)
        if hit is not None and hit.normal.y > 0.95 and hit.t < 2 * reach:
            center = hit.position + radius * hit.normal
            gaps = (length(center - other.center) - other.radius for other in solid)
            if min(gaps, default=math.inf) > 0.99 * radius:
                break
    else:
        center = ray.at(min(reach, 0.7 * hit.t) if hit else reach)
    return center
