"""The path tracers against mathematics, Mitsuba, and stored pictures.

With RTEDU_WHOLE_RENDERS=1 the comparisons take more samples and more scenes, and some minutes.
"""

import dataclasses
import os

import generated_scenes
import mitsuba_scene
import numpy as np
import pytest

from rtedu import (
    Camera,
    Environment,
    MetallicRoughness,
    Quad,
    Scene,
    Sphere,
    Vec3,
    assets,
    load_scene,
    render,
    tracers,
)
from rtedu.materials import bounce
from rtedu.rays import spawn_ray

WHOLE = bool(os.environ.get("RTEDU_WHOLE_RENDERS"))
ALBEDO = np.array([0.2, 0.5, 0.9])
CLOSE_UP = Camera((0, 0, 3), (0, 0, 0), fov=20)


def mean(scene, tracer, samples=256):
    return render(scene, tracer, width=32, height=32, samples=samples).pixels.mean(axis=(0, 1))


@pytest.mark.parametrize(
    "tracer, share", [(tracers.path, 1), (tracers.uniform_path, 1), (tracers.first_path, 0.5)]
)
def test_the_furnace_shows_the_albedo_and_lesson_05_half_of_it(tracer, share):
    furnace = Scene([Sphere((0, 0, 0), 1, ALBEDO)], CLOSE_UP, sky=(1, 1, 1))
    # The standard error is 0.11%.
    assert mean(furnace, tracer) == pytest.approx(share * ALBEDO, rel=0.005)


def test_clear_glass_vanishes_in_the_furnace():
    furnace = Scene([Sphere((0, 0, 0), 1, material="glass")], CLOSE_UP, sky=(1, 1, 1))
    assert mean(furnace, tracers.path) == pytest.approx(1, rel=0.002)


def test_a_closed_furnace_sums_the_geometric_series():
    centers = np.vstack([1.2 * np.eye(3), -1.2 * np.eye(3)])
    walls = [Sphere(center, 1, (0.2, 0.4, 0.6), emission=(1, 1, 1)) for center in centers]
    expected = 1 / (1 - np.array([0.2, 0.4, 0.6]))
    assert mean(Scene(walls), tracers.path) == pytest.approx(expected, rel=0.005)


def test_light_leaves_only_the_outside_of_a_sphere():
    assert mean(Scene([Sphere((0, 0, 0), 5, emission=(1, 1, 1))]), tracers.path, 2).max() == 0


def assert_same_picture(ours, theirs, block, means=0.005, local=0.05):
    def blocks(pixels):
        return pixels.reshape(-1, block, pixels.shape[1] // block, block, 3).mean(axis=(1, 3))

    assert ours.mean(axis=(0, 1)) == pytest.approx(theirs.mean(axis=(0, 1)), rel=means)
    assert (abs(blocks(ours) - blocks(theirs)) < local * (blocks(theirs) + 0.02)).all()


@pytest.mark.parametrize(
    "name, samples", [("three_spheres", 256), ("box", 1024), ("many_spheres", 128)]
)
def test_path_agrees_with_the_stored_pictures(name, samples, reference):
    ours = render(load_scene(name), width=96, height=72, samples=samples).pixels
    assert_same_picture(ours, np.load(reference / f"{name}.npy").astype(float), 12)


def with_glass_and_lamps():
    scene = load_scene("three_spheres")
    extras = (
        Sphere((0, -0.4, 1.8), 0.55, (0.9, 1, 0.8), "glass", ior=1.7, transparency=0.8),
        Sphere((0, -0.4, 1.8), 0.2, (0.3, 0.3, 0.3), emission=(2, 1, 0)),
        Sphere((1, 2.5, 1), 0.9, (0.5, 0.5, 0.5), emission=(1, 2, 4)),
    )
    return dataclasses.replace(scene, spheres=scene.spheres + extras, sky=(0.3, 0.2, 0.2))


@pytest.mark.parametrize(
    "scene, tracer",
    [
        (load_scene("three_spheres"), tracers.path),
        (load_scene("three_spheres"), tracers.uniform_path),
        (with_glass_and_lamps(), tracers.path),
    ],
)
def test_agrees_with_mitsuba(scene, tracer):
    theirs = mitsuba_scene.render(mitsuba_scene.load(scene, 48, 36), 512)
    assert_same_picture(render(scene, tracer, width=48, height=36, samples=1024).pixels, theirs, 6)


@pytest.mark.parametrize("name", ["bunny_room", "spot_outdoors", "fog_room"])
def test_path_agrees_with_the_stored_pictures_of_version_2(name, reference):
    scene, samples = load_scene(reference / f"{name}.toml"), 4096 if WHOLE else 128
    ours = render(scene, width=96, height=72, samples=samples).pixels
    assert_same_picture(ours, np.load(reference / f"{name}.npy").astype(float), 12, 0.01, 0.06)


def assert_same_within_noise(ours, theirs, largest_error):
    """Each is a stack of independent pictures. Compare the channel means and each quarter."""
    for count in 1, 2:
        a, b = (
            p.reshape(len(p), count, -1, count, 16 // count, 3).mean((2, 4)) for p in (ours, theirs)
        )
        error = np.sqrt(a.var(axis=0, ddof=1) / len(a) + b.var(axis=0, ddof=1) / len(b))
        # A thousandth is for the offsets and for Mitsuba's 32-bit floats.
        assert (abs(a.mean(axis=0) - b.mean(axis=0)) <= 4 * error + 1e-3 * b.mean(axis=0)).all()
        assert count > 1 or (error < largest_error * b.mean(axis=0)).all()


def stack(scene, tracer, samples, sampler="sobol"):
    size = {"width": 16, "height": 12, "samples": samples, "sampler": sampler}
    return np.array([render(scene, tracer, seed=seed, **size) for seed in range(16)])


@pytest.mark.parametrize("seed", range(1, 6 if WHOLE else 2))
@pytest.mark.parametrize("family", [name for name in generated_scenes.FAMILIES if name != "models"])
def test_agrees_with_mitsuba_on_generated_scenes(family, seed):
    scene, samples = generated_scenes.generate(family, seed), 1024 if WHOLE else 128
    loaded = mitsuba_scene.load(scene, 16, 12)
    theirs = np.array([mitsuba_scene.render(loaded, samples, k) for k in range(16)])
    assert_same_within_noise(stack(scene, tracers.path, samples), theirs, 0.015)


def bounces_only(scene, ray, rng, depth=0):
    """A path tracer with no light sampling, MIS or roulette, for materials that Mitsuba lacks."""
    total, throughput = Vec3(0, 0, 0), Vec3(1, 1, 1)
    while max(throughput) > 1e-5 and (hit := scene.intersect(ray)) is not None:
        total += throughput * (0 if hit.inside else hit.surface.emission)
        incoming, weight, _ = bounce(hit.surface.bsdf, hit, -ray.direction, rng)
        throughput, ray = throughput * weight, spawn_ray(hit, incoming)
    return total + throughput * scene.background(ray.direction)


@pytest.mark.slow
def test_path_agrees_with_bounces_alone_on_a_model():
    scene = generated_scenes.generate("models", 1)
    scene = dataclasses.replace(scene, environment=Environment(assets.studio()))
    plain = stack(scene, bounces_only, 512, "random")
    assert_same_within_noise(stack(scene, tracers.path, 128), plain, 0.005)


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["random", "sobol"])
def test_looking_for_a_glossy_floors_caustics_keeps_the_picture_and_lessens_its_noise(sampler):
    shapes = [
        Quad((-9, 0, 9), (18, 0, 0), (0, 0, -18), material="mirror", roughness=0.08),
        Sphere((0, 1, 0), 1, (0.8, 0.6, 0.4), MetallicRoughness()),
        Sphere((2, 1, 1), 0.7, material="mirror", roughness=0.1),
        Sphere((0, 6, 8), 0.3, (0, 0, 0), emission=(500, 500, 500)),
    ]
    sky = Environment(assets.sky(30, width=128), rotate=160)
    scene = Scene(shapes, Camera((0, 0.3, 4), (0, 0.5, 0), 12), environment=sky)
    blind = dataclasses.replace(scene)
    vars(blind)["targets"] = None
    ours, plain = (stack(s, tracers.path, 256, sampler) for s in (scene, blind))
    assert_same_within_noise(ours, plain, 0.005)
    assert ours.var(axis=0).mean() < 0.4 * plain.var(axis=0).mean()


@pytest.mark.parametrize("source", ["lamp", "sun"])
def test_looking_for_caustics_keeps_the_picture_and_lessens_its_noise(source):
    shapes = [
        Sphere((0, -100, 0), 100, (0.7, 0.7, 0.7)),
        Sphere((0, 1.6, 0), 0.6, material="glass"),
        Sphere((1.2, 0.8, 0), 0.6, material="mirror"),
    ]
    lamps = [Sphere((0, 6, 0), 0.3, (0, 0, 0), emission=(99, 99, 99))] if source == "lamp" else []
    sky = Environment(assets.sky(88, width=128)) if source == "sun" else None
    scene = Scene(shapes + lamps, Camera((0, 0.9, 2), (0, 0, 0), 14), environment=sky)
    blind = dataclasses.replace(scene)
    vars(blind)["targets"] = None
    ours, plain = (stack(s, tracers.path, 8192 if WHOLE else 256) for s in (scene, blind))
    assert_same_within_noise(ours, plain, 0.03)
    assert ours.var(axis=0).mean() < 0.4 * plain.var(axis=0).mean()
