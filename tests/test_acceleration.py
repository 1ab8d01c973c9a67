"""The hierarchy, the Sobol sampler and the inline sine change the speed, and not the answer."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rtedu import (
    Camera,
    Knob,
    Rng,
    Scene,
    Sphere,
    Vec3,
    hit_sphere,
    load_scene,
    render,
    trace_pixel,
    tracers,
)


def found(scene, ray, rng):
    hit = scene.intersect(ray)
    return Vec3(-1, 0, 0) if hit is None else Vec3(hit.index, hit.t, 0)


def brute_force(scene, ray, rng):
    nearest, winner = math.inf, -1
    for index, sphere in enumerate(scene.spheres):
        t = hit_sphere(ray, sphere.center, sphere.radius)
        if t < nearest:
            nearest, winner = t, index
    return Vec3(winner, nearest if winner >= 0 else 0, 0)


# Whole numbers make nested, touching and coincident spheres common, and rays along the axes.
places = st.tuples(*[st.integers(-3, 3) | st.floats(-6, 6)] * 3)
radii = st.sampled_from([0.5, 1, 2, 1e4]) | st.floats(0.01, 3)


@settings(max_examples=150)
@given(
    st.lists(st.builds(Sphere, places, radii), max_size=30),
    st.sampled_from([0, 0, 9, 64, 65, 600]),
    st.integers(1, 3),
    places,
)
def test_the_hierarchy_finds_the_same_hits_as_brute_force(spheres, extras, copies, eye):
    crowd = np.random.default_rng(extras).uniform(-6, 6, (extras, 3))
    spheres = spheres * copies + [Sphere(center, 0.4) for center in crowd]
    scene = Scene(spheres, Camera(eye, Vec3(*eye) - Vec3(0, 0, 1), fov=140))
    size = {"width": 15, "height": 15}
    expected = render(scene, brute_force, samples=1, **size).pixels
    assert np.array_equal(render(scene, found, samples=1, **size).pixels, expected)
    for x, y in (7, 7), (2, 7), (12, 3):
        assert trace_pixel(scene, found, x, y, **size) == trace_pixel(
            scene, brute_force, x, y, **size
        )


def test_a_hierarchy_of_five_levels_agrees_too():
    centers = np.random.default_rng(0).uniform(-30, 30, (40_000, 3))
    scene = Scene([Sphere(center, 0.2) for center in centers])
    ours, expected = (render(scene, f, width=24, samples=1).pixels for f in (found, brute_force))
    assert np.array_equal(ours, expected) and len(np.unique(ours[..., 0])) > 100


@pytest.mark.parametrize("shift, distance", [(0, 3e4), (1e5, 30), (-7e6, 30)])
def test_the_boxes_rounding_loses_no_hit_far_from_the_origin_or_the_eye(shift, distance):
    middle = Vec3(1, -0.7, 0.3) * shift
    centers = np.random.default_rng(1).uniform(-5, 5, (100, 3))
    camera = Camera(middle + Vec3(0, 0, distance), middle, math.degrees(10 / distance))
    scene = Scene([Sphere(middle + Vec3(*center), 0.3) for center in centers], camera)
    ours, expected = (render(scene, f, width=400, samples=1).pixels for f in (found, brute_force))
    assert np.array_equal(ours, expected) and len(np.unique(ours[..., 0])) > 50


def draws(pixel, sample, count):
    rng = Rng(3, pixel, sample, sobol=True)
    return [rng.random() for _ in range(count)]


def test_each_pair_of_sobol_draws_puts_one_point_in_every_cell_of_any_shape():
    points = np.array([draws(5, sample, 6) for sample in range(64)])
    for pair in range(3):
        for columns in 1, 2, 4, 8, 16, 32, 64:
            x, y = points[:, 2 * pair], points[:, 2 * pair + 1]
            cells = np.histogram2d(x, y, (columns, 64 // columns), [(0, 1)] * 2)[0]
            assert (cells == 1).all()


def test_long_runs_of_sobol_points_are_even_in_early_and_late_pairs():
    points = np.array([draws(5, sample, 24) for sample in range(1024)])
    for pair in 0, 3, 11:
        cells = np.histogram2d(*points[:, 2 * pair : 2 * pair + 2].T, 32, [(0, 1)] * 2)[0]
        assert (cells == 1).all()
    assert len({(int(256 * x), int(256 * y)) for x, y in points[:, [0, 2]]}) > 512


def test_two_early_pairs_of_sobol_draws_are_more_even_together_than_random_ones():
    points = np.array([[draws(pixel, sample, 6) for sample in range(64)] for pixel in range(30)])
    across = [(a, b) for a in range(6) for b in range(6) if a // 2 < b // 2]
    means = [((points[..., a] - 0.5) * (points[..., b] - 0.5)).mean(axis=1) for a, b in across]
    assert np.mean(np.square(means)) < 0.5 / 144 / 64  # half of the variance in random orders


def test_the_draws_of_one_sobol_sample_are_uniform_and_independent():
    points = np.array([draws(pixel, 5, 41) for pixel in range(1500)])
    for chosen in (0, 1, 2), (1, 3, 40), (38, 39, 40):
        cells = np.histogramdd(points[:, chosen], 4, [(0, 1)] * 3)[0]
        assert stats.chisquare(cells.ravel()).pvalue > 1e-3


def test_a_sobol_render_replays_and_has_the_same_mean_with_less_noise():
    scene, size = load_scene("three_spheres"), {"width": 32, "height": 24}
    truth = render(scene, samples=4096, **size).pixels
    plain, even = (
        render(scene, tracers.uniform_path, samples=64, sampler=name, **size).pixels
        for name in ("random", "sobol")
    )
    assert even.mean() == pytest.approx(truth.mean(), rel=0.003)
    assert np.std(even - truth) < 0.7 * np.std(plain - truth)
    replayed = [
        trace_pixel(scene, tracers.uniform_path, 9, 18, sample=k, sampler="sobol", **size)
        for k in range(64)
    ]
    assert np.mean(replayed, axis=0) == pytest.approx(even[18, 9])


@pytest.mark.parametrize("largest", [1e-8, 7, 9e4, 1e12])
def test_compiled_sine_and_cosine_are_right_to_rounding(largest):
    scale = Knob(largest)

    def waves(scene, ray, rng):
        angle = scale.value * rng.uniform(-1, 1)
        return angle, math.sin(angle), math.cos(angle)

    angle, sine, cosine = render(Scene(), waves, width=200, samples=1).pixels.T
    assert np.allclose(sine, np.sin(angle), rtol=1e-15, atol=1e-20 * largest)
    assert np.allclose(cosine, np.cos(angle), rtol=1e-15, atol=1e-20 * largest)


@pytest.mark.parametrize("spread", [0, 3, 300])
def test_compiled_inverse_sines_are_right_to_rounding(spread):
    decades = Knob(spread)

    def number(rng):
        return rng.uniform(-1, 1) * 10.0 ** (decades.value * rng.uniform(-1, 1))

    def point(scene, ray, rng):
        y, x = number(rng), number(rng)
        return y, x, math.atan2(y, x)

    def sine(scene, ray, rng):
        x = min(abs(number(rng)), 1.0)
        x = math.copysign(x if rng.random() < 0.5 else 1 - x, rng.uniform(-1, 1))
        return x, math.asin(x), math.acos(x)

    y, x, angle = render(Scene(), point, width=200, samples=1).pixels.T
    assert np.allclose(angle, np.arctan2(y, x), rtol=1e-15, atol=1e-320)
    x, asin, acos = render(Scene(), sine, width=200, samples=1).pixels.T
    assert np.allclose([asin, acos], [np.arcsin(x), np.arccos(x)], rtol=1e-15, atol=0)


def test_compiled_atan2_keeps_to_the_axes_and_the_signs_of_zero():
    ends = 0.0, -0.0, 1.0, -1.0, 1.7e308, -1.5e308, 5e-324, math.inf, -math.inf
    pairs = [(y, x) for y in ends for x in ends]

    def angle(scene, ray, rng):
        y, x = pairs[k := int(rng.random() * len(pairs))]
        return k, math.atan2(y, x), math.copysign(1, math.atan2(y, x))

    for k, got, sign in render(Scene(), angle, width=40, samples=1).pixels.reshape(-1, 3):
        wanted = math.atan2(*pairs[int(k)])
        assert (got, sign) == (pytest.approx(wanted, rel=1e-15, abs=0), math.copysign(1, wanted))
