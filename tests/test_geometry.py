import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rtedu
from rtedu import Knob, Ray, Rng, Scene, Sphere, Vec3, cross, dot, length, montecarlo, normalize
from rtedu.optics import fresnel

vectors = st.builds(Vec3, *[st.floats(-10, 10)] * 3)
units = vectors.filter(lambda v: length(v) > 0.01).map(normalize)


@given(vectors, vectors)
def test_vector_arithmetic_is_numpys(a, b):
    x, y = np.asarray(a), np.asarray(b)
    assert np.allclose(-a + 2 * b * a - b / 4, -x + 2 * y * x - y / 4)
    assert np.allclose(cross(a, b), np.cross(x, y)) and np.isclose(dot(a, b), x @ y)
    assert np.isclose(length(a), np.linalg.norm(x))


def test_a_vector_stays_a_vector_beside_numpy():
    assert np.sqrt(4) * Vec3(1, 2, 3) == np.full(3, 2) * Vec3(1, 2, 3) == Vec3(2, 4, 6)
    assert (np.ones((2, 5, 3)) * Vec3(1, 2, 3)).sum() == 60


def test_vectors_spheres_and_scenes_are_immutable():
    for thing, name in (Vec3(1, 2, 3), "x"), (Sphere((0, 0, 0), 1), "radius"), (Scene(), "sky"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(thing, name, 2)


@pytest.mark.parametrize(
    "origin, expected",
    [((0, 0, 5), 3), ((0, 0, -1), 1), ((0, 0, -5), math.inf), ((3, 0, 5), math.inf)],
)
def test_hit_sphere_from_in_front_inside_behind_and_beside(origin, expected):
    assert rtedu.hit_sphere(Ray(origin, (0, 0, -1)), Vec3(0, 0, 0), 2) == expected


@given(vectors, units, st.lists(st.builds(Sphere, vectors, st.floats(0.5, 8)), max_size=5))
def test_a_hit_is_the_first_surface_crossed_and_faces_the_ray(origin, direction, spheres):
    ray = Ray(origin, direction)
    hit = Scene(spheres).intersect(ray)
    for sphere in spheres:
        steps = np.linspace(0, hit.t if hit else 60, 200)[1:-1]
        heights = np.array([length(ray.at(t) - sphere.center) - sphere.radius for t in steps])
        assert heights.min() > -1e-6 or heights.max() < 1e-6
    if hit:
        assert hit.sphere is spheres[hit.index] and dot(hit.normal, direction) <= 0
        outward = hit.sphere.radius * (-hit.normal if hit.inside else hit.normal)
        assert np.allclose(hit.sphere.center + outward, ray.at(hit.t))
        assert length(hit.normal) == pytest.approx(1)


def test_lights_are_the_emitters_of_any_colour():
    glows = [(0, 0, 0), (0, 0, 1), (2, 0, 0)]
    assert Scene([Sphere((0, 0, 0), 1, emission=glow) for glow in glows]).lights == (1, 2)


@given(st.floats(0, 1.5), st.floats(0.4, 2.5))
def test_reflection_and_refraction_follow_their_laws(angle, eta):
    sine, up = math.sin(angle), Vec3(0, 1, 0)
    direction = Vec3(sine, -math.cos(angle), 0)
    assert np.allclose(rtedu.reflect(direction, up), (sine, math.cos(angle), 0))
    bent = rtedu.refract(direction, up, eta)
    if eta * sine > 1.001:
        assert bent is None
    elif eta * sine < 0.999:
        assert np.allclose(bent, (eta * sine, -math.cos(math.asin(eta * sine)), 0))


def test_glass_reflects_four_percent_head_on_and_everything_at_a_graze():
    assert fresnel(1, 1, 1 / 1.5) == pytest.approx(0.04)
    assert fresnel(0, 0.745, 1 / 1.5) == 1


@given(units | st.sampled_from([Vec3(*row) for row in np.vstack([np.eye(3), -np.eye(3)])]))
def test_the_basis_is_orthonormal(normal):
    frame = np.array([normal, *rtedu.orthonormal_basis(normal)])
    assert np.allclose(frame @ frame.T, np.eye(3))


@pytest.mark.parametrize(
    "sampler, power", [(rtedu.random_hemisphere, 1), (rtedu.cosine_hemisphere, 2)]
)
def test_samplers_have_their_stated_density(sampler, power):
    rng = Rng(1)
    x, y, z = np.array([sampler(Vec3(-1, 0, 0), rng) for _ in range(4000)]).T
    assert stats.kstest(-x, stats.powerlaw(power).cdf).pvalue > 1e-3
    assert stats.kstest(np.arctan2(y, z), stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 1e-3


def rational(x, y):
    return x * y / (x + y + 1) ** 2


def test_references_match_the_closed_forms():
    exact = (math.log(3) - 1) / 2
    assert montecarlo.reference(rational, [(0, 1)] * 2) == pytest.approx(exact, rel=1e-9)
    assert montecarlo.midpoint_sum(rational, [(0, 1)] * 2, 200) == pytest.approx(exact, rel=1e-4)
    for d in (1, 2, 3, 10):
        assert montecarlo.reference_ball(d) == pytest.approx(
            math.pi ** (d / 2) / math.gamma(d / 2 + 1)
        )


def test_an_estimate_knows_its_error():
    value, error = montecarlo.estimate(lambda x: x, [(1, 3)], 10_000, np.random.default_rng(0))
    assert error == pytest.approx(2 * (2 / math.sqrt(12)) / 100, rel=0.03)
    assert abs(value - 4) < 4 * error


@pytest.mark.parametrize("first, then", [(1, Vec3(1, 2, 3)), (Vec3(1, 2, 3), 1), (1, "2")])
def test_a_knob_keeps_its_kind_and_its_value(first, then):
    knob = Knob(first)
    with pytest.raises(TypeError, match="this knob holds"):
        knob.value = then
    assert knob.value == first
