import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from rtedu import Camera, Rng, Scene, Sphere, load_scene, render, trace_pixel, tracers
from rtedu.rendering import progress
from rtedu.rendering.film import Film

SCENE = load_scene("three_spheres")


def test_the_seed_decides_the_picture_and_the_threads_do_not():
    def picture(**settings):
        return render(SCENE, width=33, height=25, samples=5, **settings).pixels

    assert all(np.array_equal(picture(threads=1), picture(threads=n)) for n in (2, 7))
    assert not np.array_equal(picture(seed=0), picture(seed=1))


def test_a_film_exposed_in_steps_is_the_same_picture():
    film = Film(SCENE, tracers.path, 16, 12)
    film.add(1)
    film.add(4)
    assert np.array_equal(film.image().pixels, render(SCENE, width=16, samples=5).pixels)


@pytest.mark.parametrize("name", tracers.BY_NAME)
def test_a_pixel_is_the_mean_of_its_replayed_samples(name):
    scene = dataclasses.replace(load_scene("box"), sky=(0.3, 0.4, 0.5))
    tracer, settings = tracers.BY_NAME[name], {"width": 8, "height": 6, "seed": 5}
    pixels = render(scene, tracer, samples=3, **settings).pixels
    for y, x in np.ndindex(6, 8):
        samples = [trace_pixel(scene, tracer, x, y, sample=k, **settings) for k in range(3)]
        assert pixels[y, x] == pytest.approx(np.mean(samples, axis=0), rel=1e-5, abs=1e-9)


def on_the_image_plane(scene, ray, rng):
    return ray.direction / -ray.direction.z


def test_one_sample_looks_through_the_centre_by_the_lessons_formula():
    pixels = render(Scene(camera=Camera(fov=90)), on_the_image_plane, width=4, height=2, samples=1)
    assert pixels.pixels[0, 0] == pytest.approx([-1.5, 0.5, -1])
    assert pixels.pixels[1, 2] == pytest.approx([0.5, -0.5, -1])


def test_several_samples_are_spread_evenly_over_the_pixel():
    scene, size = Scene(camera=Camera(fov=90)), {"width": 1, "height": 1}
    samples = [trace_pixel(scene, on_the_image_plane, 0, 0, sample=k, **size) for k in range(2000)]
    counts = np.histogram2d(*np.array(samples).T[:2], bins=4, range=[(-1, 1)] * 2)[0]
    assert counts.sum() == 2000 and stats.chisquare(counts.ravel()).pvalue > 1e-3


@pytest.mark.parametrize(
    "draw, expected",
    [
        (lambda k: Rng(k, 0, 0).random(), stats.uniform()),
        (lambda k: Rng(0, k, 0).uniform(2, 5), stats.uniform(2, 3)),
        (lambda k: Rng(0, 0, k).normal(1, 2), stats.norm(1, 2)),
    ],
)
def test_neighbouring_streams_are_independent_and_rightly_distributed(draw, expected):
    values = [draw(k) for k in range(5000)]
    assert stats.kstest(values, expected.cdf).pvalue > 1e-3
    assert stats.pearsonr(values[1:], values[:-1]).pvalue > 1e-3


def test_an_empty_scene_is_all_sky():
    assert (render(Scene(sky=(0.25, 0.5, 1)), width=4, samples=2).pixels == (0.25, 0.5, 1)).all()


@pytest.mark.parametrize("height", [5, -5])
def test_a_camera_may_look_straight_down_or_up(height):
    marker = Sphere((0, 0, -1.4), 0.5, color=(1, 0, 0))
    scene = Scene([marker], Camera((0, height, 0), (0, 0, 0)))
    pixels = render(scene, tracers.flat, width=3, height=3, samples=1).pixels
    assert pixels[0, 1, 0] == 1 == pixels.sum()


@pytest.mark.parametrize(
    "settings",
    [
        {"width": 10**6},
        {"height": 0},
        {"width": 320.5},
        {"samples": 0},
        {"samples": 10**12},
        {"threads": 0},
        {"seed": -1},
    ],
)
def test_settings_out_of_range_are_refused_by_name(settings):
    with pytest.raises(ValueError, match=f"^{[*settings][0]} must be a whole number from"):
        render(SCENE, **settings)


def test_arguments_in_the_wrong_order_are_refused():
    with pytest.raises(TypeError, match="expected a Scene"):
        render(tracers.path, SCENE)


def test_only_a_long_render_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", 1e9)
    render(SCENE, width=40)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "PATIENCE", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    render(SCENE, width=40)
    assert "%|" in capsys.readouterr().err


def test_importing_rtedu_loads_nothing_heavy():
    heavy = {"llvmlite", "scipy", "matplotlib", "ipywidgets", "IPython"}
    code = f"import sys, rtedu.cli; sys.exit(sorted({heavy} & sys.modules.keys()) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_loading_the_courses_checks_loads_nothing_heavy():
    """Every first verdict, and every kernel of the grader, waits for this."""
    code = "import sys; from rtedu.checks import EXERCISES; len(EXERCISES); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "matplotlib", "llvmlite"} & set(loaded)
