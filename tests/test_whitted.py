"""The classical tracer, against the original's picture, arithmetic, and a second reading."""

import math
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose

from rtedu import Camera, Material, Ray, Rng, Scene, Sphere, Vec3, load_scene, render
from rtedu.tracers import whitted
from rtedu.tracers.whitted_tracer import fresnel_mix

FLOOR = Sphere((0, -100, 0), 100, color=(0.5, 0.25, 0.8))
ONTO_THE_ORIGIN = Ray(Vec3(0, 3, 4), Vec3(0, -0.6, -0.8))


def lamp(center, emission=(1, 1, 1), radius=1):
    return Sphere(center, radius, color=(0, 0, 0), emission=emission)


def seen(spheres, ray=ONTO_THE_ORIGIN, sky=(0, 0, 0), **options):
    return tuple(whitted(Scene(spheres, sky=sky), ray, Rng(), **options))


def test_five_spheres_matches_the_original_programs_picture(reference):
    theirs = np.asarray(PIL.Image.open(reference / "five_spheres.png").convert("RGB"), int)
    ours = render(load_scene("five_spheres"), whitted, width=640, samples=1).encode(gamma=1)
    assert (abs(ours - theirs).max(axis=2) <= 1).mean() >= 0.999


def test_a_blue_light_shines():
    assert_allclose(seen([FLOOR, lamp((0, 10, 0), (0, 0, 2))]), (0, 0, 1.6))


def test_two_lights_add_up_by_their_cosines_with_no_fall_off():
    lights = [lamp((0, 10, 0), (1, 1, 0)), lamp((400, 300, 0), (0, 1, 1))]
    assert_allclose(seen([FLOOR, *lights]), (0.5, 0.25 * 1.6, 0.8 * 0.6))


@pytest.mark.parametrize(
    "other, lit",
    [
        pytest.param(Sphere((0, 20, 0), 3), True, id="behind the light"),
        pytest.param(Sphere((0, 10.5, 0), 0.2), True, id="in the light, past its centre"),
        pytest.param(Sphere((0, 9.5, 0), 0.2), False, id="in the light, before its centre"),
        pytest.param(Sphere((0, 10, 0), 1), False, id="on the light's very surface"),
        pytest.param(Sphere((0, 5, 0), 0.1, material="glass"), False, id="glass between"),
    ],
)
def test_only_a_sphere_before_the_lights_centre_casts_a_shadow(other, lit):
    assert_allclose(seen([FLOOR, lamp((0, 10, 0)), other]), lit * np.array(FLOOR.color))


@pytest.mark.parametrize("cosine, share", [(1, 0.1), (0.5, 0.2125), (0, 1)])
def test_fresnel_mix_rises_from_a_tenth_to_all(cosine, share):
    direction = Vec3(math.sqrt(1 - cosine**2), -cosine, 0)
    assert fresnel_mix(direction, Vec3(0, 1, 0)) == pytest.approx(share)


def test_total_internal_reflection_keeps_all_the_light_and_lets_no_sky_in():
    # A chord 0.9 from the centre always meets the wall past the critical angle, asin(1 / 1.5).
    # With F = 1, each of the six hits adds the glow and passes on half of the rest.
    glass = Sphere((0, 0, 0), 1, (0.5, 0.5, 0.5), "glass", emission=(1, 0, 0))
    color = seen([glass], Ray(Vec3(0, 0.9, 0), Vec3(1, 0, 0)), sky=(0, 1, 1))
    lit_by_its_own_centre = 0.5  # the last hit counts as diffuse, and faces the centre
    red = sum(0.5**depth for depth in range(6)) + 0.5**5 * lit_by_its_own_centre
    assert_allclose(color, (red, 0, 0))


def test_a_camera_inside_glass_sees_out():
    # Head on, each of five hits lets 0.9 out and sends 0.1 back across the ball.
    glass = Sphere((0, 0, 0), 2, material="glass", transparency=0.5)
    scene = Scene([glass], Camera((0, 0, -1), (0, 0, -2)), sky=(1, 1, 1))  # the centre is behind
    pixel = render(scene, whitted, width=1, height=1, samples=1).pixels
    assert_allclose(pixel, 0.5 * (1 - 0.1**5))


def test_at_the_depth_limit_a_mirror_is_diffuse():
    spheres = [replace(FLOOR, material="mirror"), lamp((0, 10, 0))]
    assert_allclose(seen(spheres, limit=0), tuple(FLOOR.color))


# The rules a second time, for all rays at once, sharing no geometry with the library.


def distances(scene, origins, directions):
    """How far each ray goes to each sphere, by the ray's closest approach to its centre."""
    to_centers = np.array([tuple(s.center) for s in scene.spheres]) - origins[:, None]
    along = np.einsum("rsk,rk->rs", to_centers, directions)
    spare = np.array([s.radius for s in scene.spheres]) ** 2 - (to_centers**2).sum(2) + along**2
    half = np.sqrt(abs(spare))
    t = np.where(along > half, along - half, along + half)
    return np.where((spare >= 0) & (t > 0), t, np.inf)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_the_rules(scene, origins, directions, depth=0):
    colors = np.tile(tuple(scene.sky), (len(origins), 1))
    ts = distances(scene, origins, directions)
    for index, sphere in enumerate(scene.spheres):
        these = (ts.argmin(1) == index) & np.isfinite(ts[:, index])
        if not these.any():
            continue
        d = directions[these]
        p = origins[these] + ts[these, index, None] * d
        n = unit(p - tuple(sphere.center))
        inside = (d * n).sum(1, keepdims=True) > 0
        n = np.where(inside, -n, n)
        c = -(d * n).sum(1, keepdims=True)
        if sphere.material != Material.DIFFUSE and depth < 5:
            f, refracted = 0.1 + 0.9 * (1 - c) ** 3, 0
            reflected = by_the_rules(scene, p + 1e-4 * n, d + 2 * c * n, depth + 1)
            if sphere.material == Material.GLASS:
                eta = np.where(inside, sphere.ior, 1 / sphere.ior)
                k = 1 - eta**2 * (1 - c**2)
                f = np.where(k < 0, 1, f)
                onward = unit(eta * d + (eta * c - np.sqrt(abs(k))) * n)
                refracted = by_the_rules(scene, p - 1e-4 * n, onward, depth + 1)
            light = f * reflected + (1 - f) * sphere.transparency * refracted
        else:
            light = np.zeros_like(p)
            for source, emitter in enumerate(scene.spheres):
                if any(emitter.emission):
                    gap = tuple(emitter.center) - (p + 1e-4 * n)
                    others = np.delete(distances(scene, p + 1e-4 * n, unit(gap)), source, axis=1)
                    clear = others.min(1) >= np.linalg.norm(gap, axis=1)
                    cosine = (n * unit(tuple(emitter.center) - p)).sum(1).clip(0)
                    light += np.outer(clear * cosine, tuple(emitter.emission))
        colors[these] = tuple(sphere.color) * light + tuple(sphere.emission)
    return colors


def jumble(seed):
    """A floor, and spheres of every kind that overlap each other and sometimes the camera."""
    rng = np.random.default_rng(seed)
    spheres = [Sphere((0, -103, 0), 100, color=(0.7, 0.7, 0.7))]
    for _ in range(8):
        glow = rng.random(3) * (rng.random(3) < 0.7) * (rng.random() < 0.4)
        place, material = rng.uniform(-3, 3, 3) - (0, 0, 4), Material(rng.integers(3))
        optics = rng.uniform(0.8, 2.2), rng.random()
        spheres.append(Sphere(place, rng.uniform(0.3, 2), rng.random(3), material, glow, *optics))
    return spheres


STAGE = [Sphere((0, -102, -5), 100), Sphere((1, -1, -5), 1, (0.9, 0.6, 0.3), "glass")]
AWKWARD = {
    "overlapping lights": [*STAGE, lamp((-1, 1, -5)), lamp((0.2, 1.3, -5), (0, 0, 2))],
    "a sphere in a light": [*STAGE, lamp((0, 1, -5)), Sphere((0.2, 0.5, -5), 0.3)],
    "a coloured light": [*STAGE, lamp((3, 3, -2)), Sphere((-1, 0, -5), 1, emission=(0, 0.3, 0))],
    "a mirror light": [*STAGE, Sphere((-1, 0, -5), 1, material="mirror", emission=(0.5, 0, 0))],
    "a camera in a light": [*STAGE, Sphere((0, 2, -4), 7, (0.5, 0.5, 0.5), emission=(0.3, 0, 1))],
    "a camera in glass": [*STAGE, lamp((0, 9, 0)), Sphere((0.9, 0, 0.1), 1, material="glass")],
    **{f"jumble {seed}": jumble(seed) for seed in range(8)},
}


@pytest.mark.parametrize("name", AWKWARD)
def test_agrees_with_a_second_reading_of_the_rules(name):
    scene = Scene(AWKWARD[name], Camera(fov=90), sky=(0.6, 0.8, 2))
    y, x = np.indices((48, 48)).reshape(2, -1)
    directions = unit(np.stack([(x + 0.5) / 24 - 1, 1 - (y + 0.5) / 24, -np.ones(len(x))], axis=1))
    expected = by_the_rules(scene, np.zeros_like(directions), directions)
    pixels = render(scene, whitted, width=48, height=48, samples=1).pixels
    assert_allclose(pixels.reshape(-1, 3), expected, atol=1e-6)
