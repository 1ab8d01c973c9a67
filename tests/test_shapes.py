"""Quads, meshes, and a learner's own shapes, textures and materials."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rtedu import (
    Camera,
    Environment,
    Mesh,
    Quad,
    Ray,
    Scene,
    Shape,
    Sphere,
    Triangles,
    Vec3,
    assets,
    cosine_hemisphere,
    dot,
    hit_sphere,
    hit_triangle,
    normalize,
    tracers,
)
from rtedu.engine.bvh.builder import DEEPEST
from rtedu.rendering.film import Film
from rtedu.sampling import random_direction
from rtedu.textures import Checker, ImageTexture

ORIGIN = Vec3(0, 0, 0)
SQUARE = Quad((-1, -1, 0), (2, 0, 0), (0, 2, 0))
FRONT = Camera((0, 0, 3), (0, 0, 0), 30)


def compiled(scene, tracer, side=16, samples=1):
    film = Film(scene, tracer, side, side, jitter=samples > 1)
    film.add(samples)
    assert film.compiled
    return film.image().pixels


def test_a_triangle_is_hit_where_linear_algebra_says():
    hits = 0
    for origin, direction, a, b, c in np.random.default_rng(0).normal(size=(600, 5, 3)):
        t, u, v = np.linalg.solve(np.transpose([-direction, b - a, c - a]), origin - a)
        expected = t if min(t, u, v, 1 - u - v) > 0 else math.inf
        found = hit_triangle(Ray(origin, direction), Vec3(*a), Vec3(*b), Vec3(*c))
        assert found == pytest.approx(expected)
        hits += expected < math.inf
    assert hits > 0


def box_of_quads():
    axes = [np.roll(np.eye(3), k, axis=0) @ Rotation.random(None, 1).as_matrix() for k in range(3)]
    return [Quad(side * w - u - v, 2 * u, 2 * v) for u, v, w in axes for side in (-1, 1)]


@pytest.mark.parametrize("kind", ["rock", "tiny and far", "quads"])
def test_no_ray_slips_through_a_vertex_or_an_edge_of_a_closed_shape(kind):
    if kind == "quads":
        shapes, middle, size = box_of_quads(), ORIGIN, 1.0
        corners = np.array([(q.corner, q.corner + q.u, q.corner + q.v) for q in shapes])
    else:
        middle, size = (ORIGIN, 1.0) if kind == "rock" else (Vec3(900, -70, 3000), 0.01)
        shapes = [Mesh(assets.rock(), size, (10, 20, 30), middle)]
        corners = shapes[0].world_vertices()[shapes[0].triangles.faces]

    def escapes(scene, ray, rng):
        k, side = int(rng.random() * len(corners)), int(rng.random() * 3)
        a, b = Vec3(*corners[k, side]), Vec3(*corners[k, side - 1])
        target = a + (b - a) * (rng.random() if rng.random() < 0.5 else 0.0)
        start = middle + 0.2 * size * random_direction(rng)
        probe = Ray(start, normalize(target - start))
        return Vec3(scene.intersect(probe) is None, not scene.blocked(probe), 1)

    assert compiled(Scene(shapes), escapes, 64, 64).mean(axis=(0, 1)).tolist() == [0, 0, 1]


@dataclass(frozen=True)
class Ball(Shape):
    """A learner's sphere, which gives the library no help."""

    middle: Vec3
    size: float

    def intersect(self, ray):
        return hit_sphere(ray, self.middle, self.size)

    def normal_at(self, point):
        return (point - self.middle) / self.size


class BoundedBall(Ball):
    def bounds(self):
        return self.middle - self.size, self.middle + self.size

    def area(self):
        return 4 * math.pi * self.size**2

    def sample(self, rng):
        normal = random_direction(rng)
        return self.middle + self.size * normal, normal


@pytest.mark.parametrize("quads", [13, 70], ids=["quads with no boxes", "many quads"])
def test_the_trees_of_every_kind_find_the_same_hits_as_trying_each_shape(quads):
    rng = np.random.default_rng(1)
    soup = rng.uniform(-1, 1, (700, 1, 3)) + rng.normal(size=(700, 3, 3)) * 0.1
    soup[::50] *= 5
    triangles = Triangles(soup.reshape(-1, 3), np.arange(2100).reshape(-1, 3))
    meshes = [Mesh(triangles, (0.3, -0.4, 0.2), *rng.normal(size=(2, 3))) for _ in range(3)]
    shapes = [Quad(*rng.normal(size=(3, 3)) * [[1], [0.3], [0.3]]) for _ in range(quads)]
    shapes += [kind(rng.normal(size=3), 0.2) for kind in [Sphere, BoundedBall] * 20 + [Ball]]
    scene = Scene(shapes + meshes)
    corners = np.vstack([mesh.world_vertices()[triangles.faces] for mesh in meshes])

    def both_ways(scene, ray, rng):
        ray, nearest = Ray(random_direction(rng), random_direction(rng)), 99.0
        for shape in shapes:
            nearest = min(nearest, shape.intersect(ray))
        for a, b, c in corners:
            nearest = min(nearest, hit_triangle(ray, Vec3(*a), Vec3(*b), Vec3(*c)))
        hit = scene.intersect(ray)
        agrees = scene.blocked(ray, 0.7) == (nearest < 0.7)
        return Vec3(nearest, 99 if hit is None else hit.t, agrees)

    expected, found, agrees = compiled(scene, both_ways, 48).T
    assert np.allclose(found, expected) and agrees.all() and 0.2 < np.mean(expected < 0.7) < 0.8
    for sample in range(3):
        expected, found, agrees = Film(scene, both_ways, 1, 1).settings.trace(0, 0, sample)
        assert found == pytest.approx(expected) and agrees


@pytest.mark.parametrize("spacing", [np.zeros(70_000), 1.004 ** -np.arange(5000.0)])
def test_coincident_or_ever_smaller_triangles_make_a_whole_and_shallow_tree(spacing):
    corners = np.eye(3) * (spacing + (spacing == 0))[:, None, None]
    tree = Triangles(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)).bvh(
        hit_triangle
    )
    assert sorted(tree.members[tree.members >= 0]) == list(range(len(corners)))
    level, depth = np.array([0]), 0
    while len(level := tree.children[level][tree.children[level] > 0]):
        depth += 1
    assert depth < DEEPEST


def test_a_mesh_is_scaled_then_turned_then_moved_and_keeps_its_outside():
    mesh = Mesh(assets.box(), (1, -2, 3), (20, 40, 70), (5, 6, 7))
    turn = Rotation.from_euler("xyz", (20, 40, 70), degrees=True)
    expected = turn.apply(assets.box().vertices * (1, -2, 3)) + (5, 6, 7)
    assert np.allclose(mesh.world_vertices(), expected)
    axis = Vec3(*turn.apply((0, 0, 1)))
    hit = Scene([mesh]).intersect(Ray(mesh.translate + 4 * axis, -axis))
    assert hit.t == pytest.approx(2.5) and np.allclose(hit.normal, axis) and not hit.inside
    low, high = mesh.fitted(2, on=(1, 1, 1)).bounds()
    assert (max(high - low), low.y, low.x + high.x) == pytest.approx((2, 1, 2))


def test_smooth_normals_of_a_squashed_ball_are_the_ellipsoids():
    loose = assets.ball(24).corners.reshape(-1, 3)  # as in an STL file
    ball = Triangles(loose, np.arange(len(loose)).reshape(-1, 3))
    for smooth, low, high in (True, 0, 0.01), (False, 0.03, 0.3):
        scene, errors = Scene([Mesh(ball, (1, 0.5, 1), smooth=smooth)]), []
        for x, y in np.random.default_rng(0).uniform(-0.35, 0.35, (30, 2)):
            hit = scene.intersect(Ray((x, y, 3), (0, 0, -1)))
            errors.append((hit.normal - normalize(hit.position * (1, 4, 1))).length())
        assert low < max(errors) < high


def test_triangles_with_no_area_are_left_out():
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (np.nan, 0, 0)]
    assert Triangles(points, [(0, 0, 1), (0, 1, 3), (0, 1, 2)]).faces.tolist() == [[0, 1, 2]]
    with pytest.raises(ValueError, match="not a finite number"):
        Triangles(points, [(0, 1, 4)])


def test_a_texture_is_bilinear_repeats_and_starts_at_the_bottom_left():
    texture = ImageTexture(np.array([[0.0, 1.0], [2.0, 3.0]]))
    spots = {(0.25, 0.25): 2, (0.75, 0.75): 1, (0.5, 0.25): 2.5, (-1, 3.25): 2.5, (0.5, 0.5): 1.5}
    assert {uv: texture.color_at(*uv, ORIGIN).x for uv in spots} == spots


@pytest.mark.parametrize("name", ["flat", "diffuse", "first_path", "uniform_path", "whitted"])
def test_an_early_tracer_draws_a_textured_quad_and_the_same_as_a_mesh(name):
    surface = {"color": (1, 0.5, 0.5), "texture": np.array([[0.9, 0.9, 0.1, 0.1]] * 2)}
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    square = Triangles(np.pad(2 * uvs - 1, ((0, 0), (0, 1))), [(0, 1, 2), (0, 2, 3)], uvs)
    lamp = Quad((-9, 2, 4), (0, 1, 0), (1, 0, 0), emission=(1, 1, 1))
    pictures = []
    for shape in replace(SQUARE, **surface), Mesh(square, **surface):
        scene = Scene([shape, lamp], FRONT, environment=Environment(np.ones((2, 4))))
        film = Film(scene, getattr(tracers, name), 6, 6, interpret=True)
        film.add(12)
        pictures.append(film.image().pixels)
    left, right = pictures[0][:, 1].mean(axis=0), pictures[0][:, 4].mean(axis=0)
    assert np.allclose(*pictures) and left[0] == pytest.approx(2 * left[1])
    assert left[0] > 4 * right[0] > 0


class Matte:
    def evaluate(self, hit, outgoing, incoming):
        return hit.color / math.pi

    def sample(self, hit, outgoing, rng):
        return cosine_hemisphere(hit.normal, rng)

    def pdf(self, hit, outgoing, incoming):
        return dot(incoming, hit.normal) / math.pi


class Squares:
    def color_at(self, u, v, point):
        return Vec3(1, 1, 1) * (0.1 if (int(2 * u) + int(2 * v)) % 2 == 0 else 1)


def test_a_learners_shapes_texture_and_material_give_the_picture_of_ours():
    lamp = {"emission": (9, 9, 9), "color": ORIGIN}
    ours = [Sphere((0.3, 0, 0.4), 0.4), Sphere((0, 2, 2), 0.7, **lamp)]
    ours += [Sphere((-3, 0, 2), 1, **lamp), replace(SQUARE, texture=Checker(2))]
    own = [Ball((0.3, 0, 0.4), 0.4, material=Matte()), BoundedBall((0, 2, 2), 0.7, **lamp)]
    own += [Ball((-3, 0, 2), 1, **lamp), replace(SQUARE, texture=Squares(), material=Matte())]
    expected, found = (compiled(Scene(s, FRONT), tracers.path, 4, 2**15) for s in (ours, own))
    assert found == pytest.approx(expected, rel=0.1) and found.mean() > 0.1
    assert found.mean() == pytest.approx(expected.mean(), rel=0.01)


class Paper(Matte):
    """Lets all light through, in every direction, whatever the colour."""

    transmits = True

    def sample(self, hit, outgoing, rng):
        return cosine_hemisphere(-hit.normal, rng)

    def evaluate(self, hit, outgoing, incoming):
        return Vec3(1, 1, 1) / math.pi * (dot(incoming, hit.normal) < 0)

    def pdf(self, hit, outgoing, incoming):
        return max(-dot(incoming, hit.normal), 0) / math.pi


def test_a_material_that_transmits_is_lit_from_behind_though_its_shape_is_black():
    lamp = Sphere((0, 0, -2), 1, ORIGIN, emission=(1, 1, 1))
    scene = Scene([replace(SQUARE, color=ORIGIN, material=Paper()), lamp], replace(FRONT, fov=0.1))
    assert compiled(scene, tracers.path, 4, 4096).mean() == pytest.approx(1 / 4, rel=0.01)


def test_spheres_come_first_and_replacing_them_keeps_the_rest():
    ball = Sphere((0, 0, -5), 1)
    scene = Scene([SQUARE, ball])
    assert (scene.spheres, scene.shapes) == ((ball,), (ball, SQUARE))
    hit = scene.intersect(Ray((0.5, 0, 1), (0, 0, -1)))
    assert (hit.index, hit.shape, hit.uv) == (1, SQUARE, (0.75, 0.5))
    assert replace(scene, spheres=[]).shapes == scene.with_shapes([SQUARE]).shapes == (SQUARE,)


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: Scene([Matte()]), "inherits from Shape, not Matte"),
        (lambda: Scene([type("Disc", (Shape,), {})()]), "Disc is a shape, so it needs a method"),
        (lambda: Sphere(ORIGIN, 1, material=Matte), r"write Matte\(...\)"),
        (lambda: Sphere(ORIGIN, 1, material=Squares()), "Squares has no method evaluate"),
        (lambda: Sphere(ORIGIN, 1, texture=len), "a method color_at"),
        (lambda: Quad(ORIGIN, (1, 0, 0), (2, 0, 0)), "no area"),
        (lambda: replace(SQUARE, material="fog"), "no inside"),
        (lambda: Mesh(assets.box(), scale=0), "leave nothing"),
    ],
)
def test_a_shape_that_cannot_work_is_refused_with_the_cause(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_shapes_replaces_all_and_spheres_and_others_only_their_own():
    ball, moon = Sphere((0, 0, 0), 1), Sphere((0, 3, 0), 1)
    floor, wall = Quad((0, 0, 0), (1, 0, 0), (0, 0, 1)), Quad((0, 0, 0), (1, 0, 0), (0, 1, 0))
    scene = Scene(shapes=[floor, ball])
    assert (scene.shapes, scene.spheres, scene.others) == ((ball, floor), (ball,), (floor,))
    assert replace(scene, shapes=[moon]).shapes == (moon,)
    assert replace(scene, spheres=[wall, moon]).shapes == (moon, floor, wall)
    assert replace(scene, others=[wall]).shapes == (ball, wall)
    assert Scene(spheres=[floor, ball]) == scene
