"""Maps on every shape, the lamps that they make, and settings that would do nothing."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from model_files import FACES, SQUARE, png

from rtedu import (
    Camera,
    Image,
    ImageMap,
    Maps,
    Mesh,
    MetallicRoughness,
    Model,
    Part,
    PointLight,
    Quad,
    Ray,
    Rng,
    Scene,
    Shape,
    Sphere,
    SpotLight,
    Sun,
    TintedGlass,
    Triangles,
    Vec3,
    assets,
    load_image,
    load_scene,
    normalize,
    render,
    tracers,
)
from rtedu.geometry import hit_plane
from rtedu.textures import Checker, ImageTexture
from rtedu.tracers.limits import notices
from rtedu.transform import placement


class Wall(Shape):
    def intersect(self, ray):
        return hit_plane(ray, Vec3(0, 0, 0), Vec3(0, 0, 1))

    def normal_at(self, point):
        return 0, 0, 1

    def uv_at(self, point):
        return point.x, point.y


quad = partial(Quad, (0, 0, 0), (1, 0, 0), (0, 1, 0))
# Each faces +z at (0.5, 0.5, 0), where its u grows along x and its v along y.
SHAPES = [
    quad,
    partial(Sphere, (0.5, 0.5, -1), 1),
    partial(Mesh, Triangles(SQUARE, FACES.reshape(-1, 3), SQUARE[:, :2])),
    Wall,
]
RAY = Ray((0.5, 0.5, 3), (0, 0, -1))


def flat(*levels):
    return np.array([[levels]], np.uint8)


@pytest.mark.parametrize("make", SHAPES)
def test_each_map_works_on_each_shape(make):
    maps = Maps(
        color=flat(255, 0, 128), roughness=flat(51), metallic=flat(102), emission=flat(0, 255, 0),
        normal=flat(204, 153, 255),
    )  # fmt: skip
    shape = make(texture=maps, material=MetallicRoughness(1, 0.5), emission=(3, 3, 3))
    hit = Scene([shape]).intersect(RAY)
    assert hit.shape is shape and hit.surface.emission == Vec3(0, 3, 0)
    assert tuple(hit.color) == pytest.approx((1, 0, (128 / 255) ** 2.2))
    assert (hit.surface.bsdf.metallic, hit.surface.bsdf.roughness) == pytest.approx((0.4, 0.1))
    assert tuple(hit.normal) == pytest.approx(tuple(normalize(Vec3(0.6, 0.2, 1))), abs=1e-5)


@pytest.mark.parametrize("make", SHAPES)
@pytest.mark.parametrize("read", [str, load_image, ImageMap, lambda path: Maps(color=path)])
def test_rays_pass_where_a_picture_is_transparent(make, read, tmp_path):
    behind = Quad((0, 0, -5), (1, 0, 0), (0, 1, 0))
    for alpha in 0, 255:
        path = tmp_path / f"{alpha}.png"
        path.write_bytes(png([[(9, 9, 9, alpha)]]))
        scene = Scene([make(texture=read(path)), behind])
        assert scene.intersect(RAY).t == pytest.approx(3 if alpha else 8)
        assert scene.blocked(RAY, 7) is bool(alpha)


def test_a_ray_through_a_hole_finds_the_far_side_of_the_same_shape():
    class Back:
        def color_at(self, u, v, point):
            return point.z < -1

    hit = Scene([SHAPES[1](texture=Maps(alpha=Back()))]).intersect(RAY)
    assert hit.inside and hit.t == pytest.approx(5)


@pytest.mark.parametrize(
    "wrap, expected", [("repeat", [0, 1, 0, 1]), ("clamp", [0, 1, 1, 1]), ("mirror", [0, 1, 1, 0])]
)
def test_tiling_and_wrap_modes(wrap, expected):
    for picture in (ramp := np.array([[0.0, 1.0]])), ImageTexture(ramp):
        maps = Maps(color=picture, tiling=2, wrap=wrap)
        assert [maps.color_at(u / 8, 0.25, None).x for u in (1, 3, 5, 7)] == expected


def test_a_normal_map_is_data_and_one_read_as_light_is_refused(tmp_path):
    (path := tmp_path / "n.png").write_bytes(png([[(128, 128, 255)]]))
    for picture in path, load_image(path, linear=True), ImageMap(path), ImageTexture(path):
        assert Scene([quad(texture=Maps(normal=picture))]).intersect(RAY).normal.z > 0.9999
    with pytest.raises(ValueError, match="linear=True"):
        Maps(normal=load_image(path))
    with pytest.raises(ValueError, match="divide a 0-255 picture"):
        Maps(roughness=np.full((2, 2), 200.0))


def test_a_plain_texture_shows_in_the_emission():
    screen = quad(color=(0, 0, 0), emission=(2, 2, 2), texture=np.array([[(0.5, 0, 3)]]))
    assert tracers.path(Scene([screen]), RAY, Rng()) == Vec3(1, 0, 6)


def test_shapes_share_equal_pictures_and_not_one_that_has_changed():
    image = Image(np.full((4, 4, 3), 0.5))
    first, second = quad(texture=image), quad(texture=image)
    assert first.texture.pixels is second.texture.pixels
    assert Maps(color=image).color.image.levels is Maps(roughness=image).roughness.image.levels
    image.pixels[:] = 0.25
    assert (quad(texture=image).texture.pixels.max(), first.texture.pixels.min()) == (0.25, 0.5)


def test_maps_and_materials_save_and_load_back_equal(tmp_path):
    (tmp_path / "n.png").write_bytes(png([[(128, 140, 255)]]))
    turned = ImageMap(np.full((2, 2), 999, np.uint16), rotate=30, wrap=("clamp", "mirror"))
    maps = Maps(flat(1, 2, 3, 4), turned, normal=tmp_path / "n.png", tiling=(2, 3), cutoff=0.5)
    scene = Scene([
        quad(texture=maps, material=MetallicRoughness(0.3)),
        quad(texture=flat(1, 2, 3, 4), material=TintedGlass((1, 0.5, 0))),
        quad(texture=Maps(color=assets.uv_grid(8), wrap="mirror")),
    ])  # fmt: skip
    scene.save(tmp_path / "a.toml")
    assert load_scene(tmp_path / "a.toml") == scene


def floor_light(lamp, tracer=tracers.path, x=0, samples=4096):
    """The irradiance at a point of a floor, from the radiance that it reflects."""
    floor = Quad((-9, 0, 9), (18, 0, 0), (0, 0, -18), color=(0.5, 0.5, 0.5))
    scene = Scene([floor, lamp], Camera((x, 0.1, 0), (x, 0, 0), 0.1))
    return render(scene, tracer, width=8, height=8, samples=samples).pixels.mean() * math.pi / 0.5


@pytest.mark.slow
@pytest.mark.parametrize("tracer", [tracers.path, tracers.direct])
def test_a_point_and_a_sun_give_their_irradiance(tracer):
    point = PointLight((0, 3, 4), (50, 50, 50))
    assert floor_light(point, tracer, samples=4) == pytest.approx(50 / 25 * 0.6, rel=1e-3)
    assert floor_light(Sun((4, -3, 0)), tracer, samples=4) == pytest.approx(0.6, rel=1e-3)


def test_a_spot_lights_only_its_cone_and_is_not_seen_itself():
    spot = SpotLight((0, 1, 0), (math.pi,) * 3, inner=20, outer=40)
    scene = Scene([Quad((-9, 0, 9), (18, 0, 0), (0, 0, -18)), spot])
    lit = [tracers.path(scene, Ray((x, 0.5, 0), (0, -1, 0)), Rng()).x for x in (0, 0.6, 0.9)]
    assert lit[0] == pytest.approx(1, rel=1e-3) and 0 < lit[1] < 1.36**-1.5 and lit[2] == 0
    assert tracers.path(scene, Ray((0, 0.5, 0), (0, 1, 0)), Rng()) == Vec3(0, 0, 0)


@pytest.mark.slow
def test_aiming_at_mapped_and_stretched_lamps_finds_what_bouncing_does():
    glow = {"color": (0, 0, 0), "emission": (4, 4, 4)}
    holed = Maps(emission=assets.uv_grid(16), alpha=Checker(3))
    parts = [
        Part("dark", quad(), placement(1, (0, 0, 0), (0, 0.3, -2))),
        Part(
            "ball", Sphere((0, 0, 0), 1, **glow), placement((1, 0.3, 0.5), (0, 0, 20), (-1, 1, 0))
        ),
        Part(
            "ring",
            Mesh(assets.torus(8), texture=holed, **glow),
            placement(0.6, (9, 0, 0), (1, 1, 0)),
        ),
        Part(
            "sign", quad(**glow), placement((-2, 1, 1), (0, 0, 0), (1, 0.2, 1)), double_sided=True
        ),
    ]
    model = Model(Part("lamps", children=parts), scale=(1, 1.5, 0.8))

    def by_bouncing(scene, ray, rng):
        hit = scene.intersect(ray)
        direction = hit.shape.bsdf.sample(hit, -ray.direction, rng)
        lamp = scene.intersect(Ray(hit.position + 1e-4 * hit.normal, direction))
        return 0 if lamp is None or lamp.inside else hit.color * lamp.surface.emission

    model = model.with_material("dark", color=(0, 0, 0))
    assert floor_light(model) == pytest.approx(floor_light(model, by_bouncing), rel=0.01)


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"roughness": 0.3}, "roughness does nothing with the material diffuse"),
        ({"material": "mirror", "ior": 2}, "ior does nothing"),
        ({"material": "glass", "density": 2}, "density does nothing"),
        ({"material": MetallicRoughness(), "roughness": 0.1}, "MetallicRoughness(roughness=...)"),
        ({"texture": Maps(emission=Checker())}, "the emission map does nothing"),
        ({"texture": Maps(metallic=Checker())}, "the metallic map does nothing"),
        ({"texture": np.full((1, 1, 3), 255.0)}, "Divide a 0-255 picture by 255"),
    ],
)
def test_a_setting_that_does_nothing_is_named_once(keys, words):
    scene = Scene([quad(), quad(**keys), quad(**keys)])
    [notice] = notices(scene, tracers.path)
    assert notice.startswith("shapes[1]: ") and words in notice
    assert not notices(scene, lambda scene, ray, rng: 0)  # a learner's tracer may read any key


def test_a_texture_of_0_to_255_reflects_no_more_than_all_light():
    assert Scene([quad(texture=np.full((1, 1, 3), 255.0))]).intersect(RAY).color == Vec3(1, 1, 1)


@pytest.mark.parametrize(
    "name, tracer, words",
    [
        ("cornell_box", tracers.uniform_path, "glowing quads"),
        ("box", partial(tracers.direct, aim=False), "glass"),
        ("foggy_room", tracers.mis_path, "fog"),
        ("sunny_day", tracers.whitted, "the picture of the sky"),
        ("cornell_box", tracers.mis_path, None),
        ("three_spheres", tracers.uniform_path, None),
        ("golden_hour", tracers.path, None),
    ],
)
def test_an_early_tracer_says_what_it_cannot_draw(name, tracer, words):
    said = notices(load_scene(name), tracer)
    assert [words in each for each in said] == ([True] if words else [])


def test_a_focus_with_no_aperture_is_named():
    assert "focus" in notices(replace(Scene(), camera=Camera(focus=3)), tracers.path)[0]


def test_a_texture_of_your_own_may_have_any_attributes():
    class Own:
        image = brightest = bilinear = alpha = "mine"

        def color_at(self, u, v, point):
            return 0.5

    hit = Scene([quad(texture=Own(), emission=(2, 2, 2))]).intersect(RAY)
    assert (hit.color, hit.surface.emission) == (Vec3(0.5, 0.5, 0.5), Vec3(1, 1, 1))
