"""A path tracer in the manner of Ray Tracing in One Weekend, on about 400 spheres.

It has abstract bases, a hit record that is filled in, three materials and a tree of boxes.
"""

import math
import random
from abc import ABC, abstractmethod

from vectors import Ray, Vec3


class HitRecord:
    def __init__(self):
        self.t = None
        self.point = None
        self.normal = None
        self.material = None
        self.front_face = None

    def face(self, ray, outward):
        self.front_face = ray.direction.dot(outward) < 0
        self.normal = outward if self.front_face else -outward


class Box:
    def __init__(self, low, high):
        self.low = low
        self.high = high

    @staticmethod
    def around(boxes):
        low = Vec3(*(min(box.low[axis] for box in boxes) for axis in range(3)))
        high = Vec3(*(max(box.high[axis] for box in boxes) for axis in range(3)))
        return Box(low, high)

    def hit(self, ray, t_min, t_max):
        for axis in range(3):
            inverse = 1 / ray.direction[axis]
            enter = (self.low[axis] - ray.origin[axis]) * inverse
            leave = (self.high[axis] - ray.origin[axis]) * inverse
            if inverse < 0:
                enter, leave = leave, enter
            t_min, t_max = max(t_min, enter), min(t_max, leave)
            if t_max <= t_min:
                return False
        return True


class Hittable(ABC):
    def __init__(self, box):
        self.box = box

    @abstractmethod
    def hit(self, ray, t_min, t_max, record):
        """Whether the ray hits between the two distances. If so, `record` says where."""


class Sphere(Hittable):
    def __init__(self, center, radius, material):
        corner = Vec3(radius, radius, radius)
        super().__init__(Box(center - corner, center + corner))
        self.center = center
        self.radius = radius
        self.material = material

    def hit(self, ray, t_min, t_max, record):
        to_center = self.center - ray.origin
        along = to_center.dot(ray.direction)
        discriminant = along * along - to_center.dot(to_center) + self.radius**2
        if discriminant < 0:
            return False
        t = along - math.sqrt(discriminant)
        if not t_min < t < t_max:
            t = along + math.sqrt(discriminant)
            if not t_min < t < t_max:
                return False
        record.t = t
        record.point = ray.at(t)
        record.face(ray, (record.point - self.center) / self.radius)
        record.material = self.material
        return True


class Node(Hittable):
    def __init__(self, objects):
        super().__init__(Box.around([each.box for each in objects]))
        spread = Box.around([Box(each.center, each.center) for each in objects])
        axis = max(range(3), key=lambda axis: spread.high[axis] - spread.low[axis])
        objects = sorted(objects, key=lambda each: each.center[axis])
        halves = objects[: len(objects) // 2], objects[len(objects) // 2 :]
        self.left, self.right = (half[0] if len(half) == 1 else Node(half) for half in halves)

    def hit(self, ray, t_min, t_max, record):
        if not self.box.hit(ray, t_min, t_max):
            return False
        left = self.left.hit(ray, t_min, t_max, record)
        right = self.right.hit(ray, t_min, record.t if left else t_max, record)
        return left or right


def random_unit(rng):
    while True:
        point = Vec3(rng.uniform(-1, 1), rng.uniform(-1, 1), rng.uniform(-1, 1))
        if 1e-12 < point.dot(point) <= 1:
            return point.normalize()


def reflect(direction, normal):
    return direction - 2 * direction.dot(normal) * normal


class Material(ABC):
    def __init__(self, albedo):
        self.albedo = albedo

    @abstractmethod
    def scatter(self, ray, record, rng):
        """The next ray, or None if the light is absorbed."""


class Lambertian(Material):
    def scatter(self, ray, record, rng):
        return Ray(record.point, (record.normal + random_unit(rng)).normalize())


class Metal(Material):
    def __init__(self, albedo, fuzz=0):
        super().__init__(albedo)
        self.fuzz = fuzz

    def scatter(self, ray, record, rng):
        direction = reflect(ray.direction, record.normal) + self.fuzz * random_unit(rng)
        if direction.dot(record.normal) <= 0:
            return None
        return Ray(record.point, direction.normalize())


class Dielectric(Material):
    def __init__(self, index):
        super().__init__(Vec3(1, 1, 1))
        self.index = index

    @property
    def head_on(self):
        return ((1 - self.index) / (1 + self.index)) ** 2

    def scatter(self, ray, record, rng):
        eta = 1 / self.index if record.front_face else self.index
        cosine = min(-ray.direction.dot(record.normal), 1)
        k = 1 - eta * eta * (1 - cosine * cosine)
        if k < 0 or rng.random() < self.head_on + (1 - self.head_on) * (1 - cosine) ** 5:
            return Ray(record.point, reflect(ray.direction, record.normal))
        bent = eta * ray.direction + (eta * cosine - math.sqrt(k)) * record.normal
        return Ray(record.point, bent.normalize())


def ray_color(ray, world, rng, depth):
    if depth == 0:
        return Vec3(0, 0, 0)
    record = HitRecord()
    if not world.hit(ray, 0.001, math.inf, record):
        height = (ray.direction.y + 1) / 2
        return (1 - height) * Vec3(1, 1, 1) + height * Vec3(0.5, 0.7, 1)
    scattered = record.material.scatter(ray, record, rng)
    if scattered is None:
        return Vec3(0, 0, 0)
    return record.material.albedo * ray_color(scattered, world, rng, depth - 1)


def marbles():
    draw = random.Random(0).random
    spheres = [
        Sphere(Vec3(0, -1000, 0), 1000, Lambertian(Vec3(0.5, 0.5, 0.5))),
        Sphere(Vec3(-2.2, 1, 0), 1, Lambertian(Vec3(0.6, 0.2, 0.1))),
        Sphere(Vec3(0, 1, 0), 1, Dielectric(1.5)),
        Sphere(Vec3(2.2, 1, 0), 1, Metal(Vec3(0.8, 0.7, 0.5))),
    ]
    for column in range(-10, 10):
        for row in range(-14, 6):
            center = Vec3(column + 0.6 * draw(), 0.2, row + 0.6 * draw())
            color, kind = Vec3(draw(), draw(), draw()), draw()
            if kind < 0.75:
                material = Lambertian(color * color)
            else:
                material = Metal(color, draw() / 3) if kind < 0.92 else Dielectric(1.5)
            if all((center - big.center).length() > 1.2 for big in spheres[1:4]):
                spheres.append(Sphere(center, 0.2, material))
    return Node(spheres)


WORLD = marbles()


def tracer(scene, ray, rng):
    return ray_color(Ray(Vec3(*ray.origin), Vec3(*ray.direction)), WORLD, rng, 50)
