"""The inspector and the studio on quads, meshes, and geometry that a learner has written."""

import math
from dataclasses import dataclass, replace

import ipywidgets
import numpy as np
import pytest
from test_widgets import settle

from rtedu import (
    Camera,
    Hit,
    Mesh,
    Quad,
    Ray,
    Scene,
    Shape,
    Sphere,
    Vec3,
    assets,
    inspect_pixel,
    inspect_rays,
    live,
    load_scene,
    reflect,
    tracers,
)
from rtedu.geometry import hit_plane
from rtedu.inspector import words
from rtedu.inspector.views import flatten
from rtedu.widgets import studio
from rtedu.widgets.picking import outline

BACK = Vec3(0, 0, 1)
BEHIND = Scene([Sphere((0, 0, -9), 1)], sky=(1, 1, 1))  # which a wall at z = -3 hides
WALL = Quad((-1, -1, -3), (2, 0, 0), (0, 2, 0))


def meets(scene, tracer, **options):
    seen = inspect_pixel(scene, tracer, 2, 1, width=5, height=3, **options)
    assert not seen.problem
    return [(traced.kind, words.meets(traced)) for traced in seen.rays]


@dataclass(frozen=True)
class Plane(Shape):
    z: float

    def intersect(self, ray):
        return hit_plane(ray, self.z * BACK, BACK)

    def normal_at(self, point):
        return BACK


class Chrome:
    def scatter(self, hit, outgoing, rng):
        return reflect(-outgoing, hit.normal), hit.color


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        (replace(WALL, material="mirror"), "quad 1 (mirror)"),
        (
            replace(Mesh(assets.box()).fitted(2, (0.3, -1, -4)), material="mirror"),
            "mesh 1 (mirror,",
        ),
        (Plane(-3, material=Chrome()), "Plane 1 (Chrome)"),
    ],
)
def test_a_shape_in_the_scene_is_named_and_its_inner_rays_are_not_listed(shape, name):
    scene = BEHIND.with_shapes([*BEHIND.shapes, shape])
    (_, first), second = meets(scene, tracers.path)
    assert first.startswith(name) and first.endswith("t = 3") and second == ("reflected", "the sky")


def test_a_shadow_ray_to_a_quad_and_a_droplet_of_fog_are_named():
    lamp = Quad((-1, -1, 1), (0, 2, 0), (2, 0, 0), emission=(1, 1, 1), color=(0, 0, 0))
    kind, met = meets(Scene([WALL, lamp]), tracers.path)[1]
    assert kind == "shadow" and met.startswith("quad 1 (light)")
    fog = Sphere((0, 0, -2), 0.5, material="fog", density=100, color=(0, 0, 0))
    assert meets(Scene([fog, WALL]), tracers.path)[0][1].startswith("sphere 0 (fog")


def hit_wall(ray):
    return hit_plane(ray, -3 * BACK, BACK)


def by_function(scene, ray, rng):
    hit = scene.intersect(ray)
    return Vec3(1, 0, 0) if hit_wall(ray) < hit.t else hit.color


def by_shape(scene, ray, rng):
    return Vec3(1, 0, 0) if WALL.intersect(ray) < scene.intersect(ray).t else scene.sky


def inline(scene, ray, rng):
    t = (-3 - ray.origin.z) / ray.direction.z
    return abs(ray.at(t)) if t < scene.intersect(ray).t else scene.sky


def inline_mirror(scene, ray, rng):
    if scene.intersect(ray) is None:
        return scene.sky
    point = ray.origin + (-3 - ray.origin.z) / ray.direction.z * ray.direction
    return inline_mirror(scene, Ray(point + 0.001 * BACK, -ray.direction), rng)


class Walled(Scene):
    def intersect(self, ray):
        hit, t = super().intersect(ray), hit_wall(ray)
        return Hit(t, ray.at(t), BACK, False, Sphere((0, 0, 0), 1), 0) if t < hit.t else hit


@pytest.mark.parametrize(
    ("scene", "tracer", "name"),
    [
        (BEHIND, by_function, "your own hit_wall at t = 3"),
        (BEHIND, by_shape, "your own Quad at t = 3"),
        (BEHIND, inline, "a surface of your own at t = 3"),
        (BEHIND, inline_mirror, "a surface of your own at t = 2.999"),
        (Walled(BEHIND.spheres), tracers.flat, "your own hit_wall at t = 3"),
        (Scene([Sphere((0, 0, -2), 1)]), by_function, "sphere 0 (diffuse) at t = 1"),
    ],
)
def test_geometry_outside_the_scene_is_not_taken_for_what_lies_behind_it(scene, tracer, name):
    assert meets(scene, tracer)[0] == ("camera", name)


class MyRay:
    def __init__(self, orig, dir):
        self.orig, self.dir = np.array(orig), np.array(dir)

    def at(self, t):
        return self.orig + t * self.dir


class Record:
    pass


class Pane:
    def __init__(self, z):
        self.z = z

    def hit(self, r, t_max, rec):
        t = (self.z - r.orig[2]) / r.dir[2]
        if not 1e-3 < t < t_max:
            return False
        rec.t, rec.p, rec.normal = t, r.at(t), np.array([0.0, 0, 1])
        return True


class World:
    def __init__(self, *things):
        self.things = things

    def hit(self, r, t_max, rec):
        found = False
        for thing in self.things:
            if thing.hit(r, t_max, rec):
                found, t_max = True, rec.t
        return found

    def ray_color(self, r):
        rec = Record()
        if not self.hit(r, math.inf, rec):
            return np.ones(3)
        return 0.5 * self.ray_color(MyRay(rec.p, r.dir * [1, 1, -1]))

    def trace(self, scene, ray, rng):
        return self.ray_color(MyRay(ray.origin, 2 * ray.direction))


def test_a_renderer_with_its_own_rays_and_records_gives_a_tree_and_ignores_the_scene():
    world = World(Pane(-5), World(Pane(-3)))
    scene = Scene([Sphere((0, 0, 0), 1)])
    expected = [("camera", "your own Pane at t = 3"), ("reflected", "the sky")]
    assert meets(scene, world.trace) == expected
    seen = inspect_pixel(scene, world.trace, 2, 1, width=5, height=3)
    assert [traced.color.x for traced in seen.rays] == [0.5, 1]


def test_the_views_outline_quads_and_meshes_and_leave_out_what_has_no_bounds():
    cube = Mesh(assets.box()).fitted(2, on=(5, 0, -6))
    widget = inspect_rays(Scene([WALL, cube, Plane(-20)]), tracers.flat, width=8)
    above, _ = flatten(widget.inspection.scene, [])
    wall, box = ({*map(tuple, np.round(p["points"], 5))} for p in above["polygons"])
    assert wall == {(-1, -3), (1, -3)} and box == {(4, -7), (6, -7), (4, -5), (6, -5)}
    assert "image/png" in widget._repr_mimebundle_()[0]


def test_orbiting_keeps_the_lens_and_the_trees_and_stays_above_a_quad():
    floor = Quad((-50, -1, -50), (0, 0, 100), (100, 0, 0))
    camera = Camera((0, 0, 9), (0, 0, 8), aperture=0.1)  # sharp at 1, far before the ball
    scene = Scene([floor, Mesh(assets.ball(2), scale=4)], camera)
    view = live(scene, tracers.flat, width=8, height=6, samples=2)
    trees = view.scene.hierarchy
    for _ in range(6):
        settle(view, {"type": "drag", "dx": 0.05, "dy": -0.1})
    moved = view.scene.camera
    assert view.scene.hierarchy is trees and -1 < moved.position.y < 0
    assert (moved.aperture, moved.viewport(1, 1).lens.focus) == (0.1, 1)


def test_a_slider_on_the_lens_leaves_the_camera_where_it_was_dragged():
    def make(radius):
        return Scene([WALL], Camera(look_at=(0, 0, -3), aperture=radius))

    slider = ipywidgets.FloatSlider(0.1)
    view = live(make, tracers.flat, controls={"radius": slider}, width=8, height=6, samples=1)
    settle(view, {"type": "drag", "dx": 0.1, "dy": 0})
    dragged = view.scene.camera
    slider.value = 0.2
    assert view.scene.camera == replace(dragged, aperture=0.2) and dragged.position.x != 0


def test_a_quads_outline_is_its_edges():
    corners = {(0.5 + x / 6, 0.5 + y / 6) for x in (-1, 1) for y in (-1, 1)}
    assert np.allclose(sorted({*outline(WALL, Camera(fov=90), 1)}), sorted(corners), atol=1e-4)


def test_the_studio_picks_any_shape_and_keeps_what_it_cannot_edit(tmp_path):
    ball = Sphere((2, 0, -5), 0.5, material="mirror", roughness=0.3, texture=assets.uv_grid())
    rest = [WALL, Mesh(assets.box(), translate=(-4, 0, -5))]
    scene = Scene([ball, *rest], Camera(aperture=0.05, focus=4))
    made = studio(scene, tmp_path / "mine.toml", tracer=tracers.flat)
    made.fields["radius"].value = 0.25
    assert made.canvas.advance({"type": "click", "x": 0.5, "y": 0.5}).outline
    assert made.choice.label == "1 (quad)" and made.fields["x"].disabled
    made.fields["material"].label = "fog"
    assert made.saver.message.value.startswith("Not changed: a quad has no inside")
    made.saver.button.click()
    saved = load_scene(tmp_path / "mine.toml")
    assert saved.camera == scene.camera and saved.others[0] == WALL
    assert saved.others[1].bounds() == rest[1].bounds()
    assert replace(saved.spheres[0], texture=ball.texture) == replace(ball, radius=0.25)


def test_the_studio_shows_a_learners_classes_and_says_why_they_cannot_be_saved(tmp_path):
    shapes = Sphere((2, 0, -5), 1, material=Chrome()), Plane(-8)
    made = studio(Scene(shapes), tmp_path / "mine.toml", tracer=tracers.flat)
    made.fields["x"].value = 3
    assert not made.canvas.advance({"type": "click", "x": 0.1, "y": 0.1}).failed
    assert made.choice.label == "1 (Plane)"
    made.saver.button.click()
    assert "cannot hold a Chrome" in made.saver.message.value
    assert made.scene.shapes == (replace(shapes[0], center=(3, 0, -5)), shapes[1])
