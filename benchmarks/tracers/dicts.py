"""A path tracer with no classes: its objects are dicts, and its vectors are NumPy arrays."""

import numpy as np


def ball(center, radius, color, **more):
    return {"center": np.array(center), "radius": radius, "color": np.array(color), **more}


OBJECTS = [
    {"point": np.zeros(3), "normal": np.array([0, 1, 0]), "color": np.array([0.6, 0.6, 0.6])},
    ball([-2.2, 1, 0], 1, [0.7, 0.2, 0.1]),
    ball([0, 1, 0], 1, [0.9, 0.9, 0.9], reflection=1),
    ball([2.2, 1, 0], 1, [0.1, 0.3, 0.7], reflection=0.3),
    ball([-1, 0.4, 2], 0.4, [0.2, 0.7, 0.2], reflection=0),
    ball([1, 0.4, 2], 0.4, [0.8, 0.7, 0.1]),
]


def normalize(vector):
    return vector / np.linalg.norm(vector)


def distance_to(thing, origin, direction):
    if "radius" in thing:
        b = np.dot(direction, origin - thing["center"])
        delta = b**2 - np.linalg.norm(origin - thing["center"]) ** 2 + thing["radius"] ** 2
        t = -b - np.sqrt(delta) if delta > 0 else np.inf
    else:
        t = np.dot(thing["point"] - origin, thing["normal"]) / np.dot(direction, thing["normal"])
    return t if t > 0 else np.inf


def tracer(scene, ray, rng):
    origin, direction = np.array(ray.origin), np.array(ray.direction)
    weight = np.ones(3)
    for _ in range(50):
        hits = [(distance_to(thing, origin, direction), thing) for thing in OBJECTS]
        t, thing = min(hits, key=lambda hit: hit[0])
        if t == np.inf:
            return weight * np.array([0.8, 0.9, 1])
        point = origin + t * direction
        normal = normalize(point - thing["center"]) if "radius" in thing else thing["normal"]
        if rng.random() < thing.get("reflection", 0):
            direction = direction - 2 * np.dot(direction, normal) * normal
        else:
            anywhere = normalize(np.array([rng.normal(), rng.normal(), rng.normal()]))
            direction = normalize(normal + anywhere)
        weight *= thing["color"]
        origin = point + 1e-4 * normal
    return np.zeros(3)
