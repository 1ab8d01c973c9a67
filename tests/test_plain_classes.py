"""A learner's shape, texture or material, in each way that people write a class."""

import copy
import math
import pickle
from dataclasses import KW_ONLY, FrozenInstanceError, dataclass, field, replace

import numpy as np
import pytest

from rtedu import (
    Camera,
    Material,
    Quad,
    Ray,
    Scene,
    Shape,
    Sphere,
    Vec3,
    dot,
    hit_sphere,
    reflect,
    render,
    trace_pixel,
    tracers,
)
from rtedu.materials import Diffuse
from rtedu.rendering.film import Film
from rtedu.sampling import random_direction

ORIGIN, RED, BLUE = Vec3(0, 0, 0), Vec3(0.8, 0.2, 0.1), Vec3(0.1, 0.2, 0.8)
FRONT = Camera((0, 0, 4), ORIGIN, 40)
AHEAD = Ray((0, 0, 4), (0, 0, -1))
FLOOR = Quad((-5, -1, 5), (10, 0, 0), (0, 0, -10))


def picture(*shapes, tracer=tracers.path):
    film = Film(Scene(shapes, FRONT, (1, 1, 1)), tracer, 8, 8)
    film.add(2)
    assert film.compiled and not film._replayed
    return film.image().pixels


class Ball(Shape):
    radius = 1

    def intersect(self, ray):
        return hit_sphere(ray, ORIGIN, self.radius)

    def normal_at(self, point):
        return point / self.radius

    def bounds(self):
        return ORIGIN - self.radius, ORIGIN + self.radius


class Sets(Ball):
    def __init__(self, color):
        self.color, self.material = color, "mirror"


class SetsFirst(Ball):
    def __init__(self, color):
        self.color = color
        super().__init__(material="mirror")


class Passes(Ball):
    def __init__(self, color):
        super().__init__(color, "mirror")


class InClass(Ball):
    color, material = tuple(RED), "mirror"
    emission: Vec3


class Computes(Ball):
    color = property(lambda self: RED)


@dataclass
class Thawed(Ball):
    radius: float


@dataclass(frozen=True)
class Frozen(Ball):
    size: float
    color: Vec3 = RED
    _: KW_ONLY
    points: list = field(default_factory=list)


@dataclass(slots=True)
class ColorFirst(Ball):
    color: Vec3
    size: float


class RedThawed(Thawed):
    color, material = RED, "mirror"


class RedSphere(Sphere):
    color, material = RED, "mirror"

    def hit(self, ray):
        """A name that the library must leave to the learner."""


def red_mirrors():
    rgb = list(RED)
    yield from (Sets(rgb), SetsFirst(rgb), Passes(rgb), InClass(), Computes(material="mirror"))
    yield replace(Thawed(2, color=rgb, material="mirror"), radius=1)
    yield from (Frozen(1, material=1), ColorFirst(rgb, 1, material="mirror"))
    yield from (RedThawed(1), RedSphere(ORIGIN, 1))


def test_every_way_to_write_a_shape_gives_its_surface_and_is_compiled():
    for shape in red_mirrors():
        surface = Scene([shape]).intersect(AHEAD).surface
        assert (surface.color, surface.emission) == (RED, ORIGIN), shape
        assert surface.material is Material.MIRROR, shape
    shapes = list(red_mirrors())

    def all_colors(scene, ray, rng):
        return sum(s.color * (s.material is Material.MIRROR) for s in scene.shapes) / len(shapes)

    assert np.allclose(picture(*shapes, tracer=all_colors), RED)
    assert np.allclose(picture(*shapes, FLOOR), picture(Sphere(ORIGIN, 1, RED, "mirror"), FLOOR))


def test_an_argument_wins_over_the_class_also_in_copies():
    for ball in RedSphere(ORIGIN, 1, BLUE, Material.DIFFUSE), RedThawed(1, color=BLUE, material=0):
        for made in ball, replace(ball), copy.copy(ball), pickle.loads(pickle.dumps(ball)):
            surface = Scene([made]).intersect(AHEAD).surface
            assert surface.color == BLUE and surface.material is Material.DIFFUSE


def test_built_in_shapes_stay_frozen_and_compare_by_value():
    for shape in Sphere(ORIGIN, 1), FLOOR:
        with pytest.raises(FrozenInstanceError):
            shape.color = RED
        assert len({shape, replace(shape), replace(shape, color=RED)}) == 2


def test_a_shape_that_is_changed_in_its_scene_is_drawn_as_it_now_is():
    class Lamp(Ball):
        sizes = [0.1]
        radius = property(lambda self: self.sizes[0])

        def area(self):
            return 4 * math.pi * self.radius**2

        def sample(self, rng):
            normal = random_direction(rng)
            return tuple(self.radius * normal), np.array(normal)

    lamp = Lamp()
    scene = Scene([lamp, FLOOR], FRONT)

    def is_fresh():
        found = render(scene, width=8, samples=2).pixels
        return found.any() and np.array_equal(
            found, render(replace(scene), width=8, samples=2).pixels
        )

    assert not render(scene, width=8, samples=2).pixels.any()
    lamp.emission = (2, 2, 2)
    assert is_fresh()
    lamp.sizes[0] = 0.9
    assert is_fresh()
    Lamp.material = "glass"
    assert is_fresh() and lamp.bsdf.ior == 1.5


def test_setting_an_attribute_reaches_every_scene_at_once():
    ball = Thawed(0.1)
    scenes = [Scene([ball, Thawed(0.05), Thawed(0.02)]) for _ in range(2)]
    beside = Ray((0.6, 0, 4), (0, 0, -1))
    assert [scene.intersect(beside) for scene in scenes] == [None, None]
    ball.radius, ball.color = 1, tuple(RED)
    for scene in scenes:
        assert scene.intersect(beside).t == pytest.approx(3.2)
        assert scene.intersect(beside).color == RED
    with pytest.raises(ValueError, match="too bright"):
        ball.color = (255, 0, 0)


def test_a_shape_that_keeps_its_last_normal_is_compiled():
    class Keeps(Ball):
        def __init__(self):
            self.normal = ORIGIN

        def intersect(self, ray):
            if (t := super().intersect(ray)) < math.inf:
                self.normal = ray.at(t)
            return t

        def normal_at(self, point):
            return self.normal

    assert np.allclose(picture(Keeps(), FLOOR), picture(Ball(), FLOOR))


@dataclass
class Arrow:
    x: float
    y: float
    z: float


@pytest.mark.parametrize(
    "miss, form",
    [
        (None, lambda v: (v.x, v.y, v.z)),
        (-1, lambda v: np.array(v)),
        (False, lambda v: Arrow(v.x, v.y, v.z)),
    ],
)
def test_other_forms_of_a_result_give_the_same_compiled_picture(miss, form):
    def shapes(miss, form, length, absorbed):
        class Own(Ball):
            def intersect(self, ray):
                return t if (t := super().intersect(ray)) < math.inf else miss

            def normal_at(self, point):
                return form(length * point)

            def uv_at(self, point):
                return [abs(point.x), 0]

        class Stripe:
            def color_at(self, u, v, point):
                return form(RED * u)

        class Metal:
            def scatter(self, hit, outgoing, rng):
                if hit.position.y > 0.5:
                    return None if absorbed else (outgoing, 0)
                return form(length * reflect(-outgoing, hit.normal)), form(hit.color)

        class Matte:
            def evaluate(self, hit, outgoing, incoming):
                return form(BLUE / math.pi)

            def sample(self, hit, outgoing, rng):
                incoming = random_direction(rng)
                if absorbed and dot(incoming, hit.normal) < 0:
                    return None
                return form(length * incoming)

            def pdf(self, hit, outgoing, incoming):
                return 1 / (4 * math.pi)

        return Own(texture=Stripe(), material=Metal()), replace(FLOOR, material=Matte())

    expected = picture(*shapes(math.inf, lambda v: v, 1, False))
    assert np.allclose(picture(*shapes(miss, form, 3, True)), expected) and expected.std() > 0.1


def returning(base, method, value):
    return type("Mine", (base,), {method: lambda *_: value})


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: returning(Ball, "intersect", True)(), "Mine.intersect must return one distance"),
        (lambda: returning(Ball, "intersect", (3, 5))(), r"Mine.intersect .* not \(3, 5\)"),
        (lambda: returning(Ball, "normal_at", None)(), "Mine.normal_at must return a Vec3"),
        (lambda: returning(Ball, "normal_at", 1.0)(), "Mine.normal_at must return a Vec3"),
        (lambda: returning(Ball, "bounds", (ORIGIN, 1))(), "Mine.bounds must"),
        (lambda: returning(Ball, "uv_at", RED)(texture=np.ones((1, 1))), "Mine.uv_at must"),
        (lambda: Ball(texture=returning(object, "color_at", None)()), "Mine.color_at must"),
        (lambda: Ball(material=returning(object, "scatter", RED)()), "Mine.scatter must"),
        (lambda: Ball(material=returning(object, "scatter", (AHEAD, RED))()), "Mine.scatter must"),
        (lambda: Ball(material=returning(Diffuse, "evaluate", "red")()), "Mine.evaluate must"),
        (lambda: Ball(material=returning(Diffuse, "pdf", RED)()), "Mine.pdf must"),
        (lambda: Ball(colour=RED), "Ball takes each of color, .* but got colour"),
        (lambda: Sets((255, 0, 0)), "Sets: color .* is too bright"),
        (lambda: type("Mine", (Ball,), {"colour": RED})(), "Mine: it has a colour"),
        (lambda: type("Mine", (Ball,), {"coordinates": []})(), "Mine.coordinates must be a method"),
        (lambda: type("Mine", (Ball,), {"material": property(lambda _: "glass")})(), "a Material"),
    ],
)
def test_what_has_no_plain_meaning_is_refused_by_name(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        trace_pixel(Scene([make()], FRONT), tracers.path, 0, 0, width=1, height=1)


class Parts(Shape):
    def nearest(self, ray, limit, any_hit):
        t = hit_sphere(ray, ORIGIN, 1)
        return (t, 0, 1) if t < math.inf else None

    def outward(self, point, part):
        return 2 * point.x, 2 * point.y, 2 * point.z


@pytest.mark.parametrize("keys", [{}, {"material": "fog"}])
def test_a_shape_of_many_parts_may_return_other_forms_too(keys):
    assert np.allclose(picture(Parts(RED, **keys), FLOOR), picture(Ball(RED, **keys), FLOOR))


@pytest.mark.parametrize("method", ["nearest", "outward", "coordinates"])
def test_a_shape_of_many_parts_is_told_which_method_is_at_fault(method):
    shape = type("Odd", (Parts,), {method: lambda *args: 1.0})(texture=np.ones((2, 2, 3)))
    with pytest.raises(TypeError, match=f"Odd.{method} must return"):
        Scene([shape]).intersect(AHEAD)


def test_a_hits_coordinates_are_checked_with_no_texture_too():
    shape = type("Odd", (Parts,), {"coordinates": lambda *args: 1.0})()
    with pytest.raises(TypeError, match="Odd.coordinates must return"):
        _ = Scene([shape]).intersect(AHEAD).uv


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_of_a_scene_follows_its_own_shapes(copier):
    scene, aside = Scene([Ball()]), Ray((1.5, 0, 4), (0, 0, -1))
    assert scene.intersect(aside) is None
    twin = copier(scene)
    twin.shapes[0].radius = 2
    assert twin.intersect(aside) is not None
    assert scene.intersect(aside) is None
