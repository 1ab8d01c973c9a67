"""A tracer that reads a global list of triangles, of whatever length `scatter` gives it."""

import math
import random

from rtedu import Vec3, cross, dot


class Triangle:
    def __init__(self, a, b, c, color):
        self.a, self.ab, self.ac, self.color = a, b - a, c - a, color

    def hit(self, ray):
        p, to_origin = cross(ray.direction, self.ac), ray.origin - self.a
        determinant = dot(self.ab, p)
        if abs(determinant) < 1e-12:
            return math.inf
        q = cross(to_origin, self.ab)
        u, v = dot(to_origin, p) / determinant, dot(ray.direction, q) / determinant
        t = dot(self.ac, q) / determinant
        return t if u >= 0 and v >= 0 and u + v <= 1 and t > 0 else math.inf


TRIANGLES = []


def scatter(count):
    draw = random.Random(0).random
    for _ in range(count):
        place = Vec3(8 * draw() - 4, 3 * draw() - 1, 0)
        a, b, c, color = (Vec3(draw(), draw(), draw()) for _ in range(4))
        TRIANGLES.append(Triangle(place + a, place + b, place + c, color))


def tracer(scene, ray, rng):
    nearest, color = math.inf, Vec3(1, 1, 1)
    for triangle in TRIANGLES:
        t = triangle.hit(ray)
        if t < nearest:
            nearest, color = t, triangle.color
    return color
