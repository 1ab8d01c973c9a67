"""A number that a project reads off a render is the same in grading as at home, or is not shown."""

import html
import re
import subprocess
import sys

import pytest

from grading.handins import Graded, notebook, rtedu, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("grading-renders")]

START = """import numpy as np, PIL.Image, time
from rtedu import *
from rtedu.checks.projects import Project
scene = Scene([Sphere((0, 0, -3), 1, (0.8, 0.4, 0.2))], sky=(1, 1, 1))
WORDS = 'I tested it in 3 ways, ' + 'and compared them with care ' * 4"""
LONG = "render(scene, width=4000, samples=10**5)"
# Each way in which a picture may come to differ between its render and its reading.
MEASURED = """
gain, tint, weights = 1, Knob(1), np.ones(2)
class Paint:
    level = 1
paint, shifts = Paint(), [0]
def make(extra):
    def tracer(scene, ray, rng):
        value = gain * tint.value * weights[0] * Paint.level + paint.own + shifts[-1] + extra
        return Vec3(value, 0, 0) if scene.intersect(ray) else Vec3(0, 0, 0)
    return tracer
paint.own, pictures = 0, []
def shoot():
    pictures.append(render(scene, make(0.5), width=8, samples=1).exposed(1))
shoot()
gain = 2; tint.value = 3; weights[0] = 5; Paint.level = 7; paint.own = 11; shifts.append(13)
shoot()
gain = 0
render(scene, width=8).tone_mapped().save('draft.png')
render(scene, width=6).save('other.png')
loaded = load_image('draft.png').pixels.mean(), np.asarray(PIL.Image.open('other.png')).mean()
rays = 0
def counting(scene, ray, rng):
    global rays
    rays += 1
    return Vec3(0, 0, 0)
render(scene, counting, width=8, height=6, samples=2)
def final_project():
    means = [round(float(picture.pixels.mean()), 4) for picture in pictures]
    numbers = f'{means} {loaded[0]:.4f} {loaded[1]:.2f} {rays} {gain}'
    return Project(scene, validation=f'{WORDS} {numbers}')
"""
NOTEBOOKS = {
    "measured": [MEASURED, f"image = {LONG}\nimage.tone_mapped().save('final.png')\nshow(image)"],
    "divides": [
        "a, b = (render(scene, width=8, seed=n).pixels for n in (1, 2))",
        "ratio = 1 / float(np.abs(a - b).max())",
        "def final_project(): return Project(scene, validation=f'{WORDS} {ratio}')",
    ],
    "too_long": [
        f"error = 0.0\ndef measure():\n    global error\n    error = {LONG}.pixels.mean()",
        "measure()",
        "def final_project(): return Project(scene, validation=f'{WORDS} off by {error:.1%}')",
    ],
    "predicted": [
        "render(scene, lambda *_: Vec3(1, 1, 1), width=4).save('white.png')",
        "render_minutes = PIL.Image.open('white.png').getpixel((0, 0))[0] - 235.8",
        "def final_project(): return [][0]",
    ],
    "timed": [
        "calls = []\ndef clock():\n    time.time()\n    return len(calls)",
        "began = clock()",
        "tick = calls.append\nrender(scene, lambda *_: tick(1) or 0, width=4, height=2, samples=1)",
        "took = clock() - began",
        "def final_project(): return Project(scene, validation=f'{WORDS} took {took}')",
    ],
    "unfinished": [
        f"error = {LONG}.pixels.mean()",
        "def final_project(): return Project(scene, validation=f'{WORDS} {error}')",
    ],
    "steered": [
        "render(scene, width=1280, seconds=3600, denoise=True).save('final.png')",
        "PIL.Image.open('final.png').load()",
        "image = render(scene, width=32, noise=1e-6, denoise=True).exposed(1)",
        "frames = [render(scene, width=8, seconds=60, seed=n).pixels for n in range(12)]",
        "numbers = f'{image.samples >= 1} {len(frames)} {image.denoised().pixels[0, 0, 0]:.0f}'",
        "def final_project(): return Project(scene, validation=f'{WORDS} {numbers}')",
    ],
    "forgetful": [
        "def final_project():\n    return Project(load_scene('marbles.toml'), validation=WORDS)"
    ],
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("renders")
    for name, cells in NOTEBOOKS.items():
        write(root / "in" / name, {"19.ipynb": notebook(START, *cells)})
        write(root / "in" / name, {"final_project.ppm": b"P6 1 1 255 abc"})
    run = rtedu("grade", "in", "-o", "out", "--lesson=19", cwd=root)
    assert run.returncode == 0, run.stderr
    return Graded(root / "out")


def validation(graded, name):
    page = (graded.folder / "gallery.html").read_text("utf-8")
    return html.unescape(re.search(f'(?s)scene by {name}".*?"prose">(.*?)</p>', page)[1])


def test_measurements_are_those_that_the_student_saw(graded, tmp_path):
    (tmp_path / "home.py").write_text(f"{START}{MEASURED}print(final_project().validation)")
    home = subprocess.run([sys.executable, "home.py"], cwd=tmp_path, capture_output=True, text=True)
    assert validation(graded, "measured") == home.stdout.strip() and " 96 0" in home.stdout
    assert graded.rows["measured"]["attention"] == "" and "first error" not in graded.text(
        "measured"
    )


def test_an_answer_that_divides_by_a_difference_of_renders_has_its_marks(graded):
    assert graded.points("divides", ["final_project"]) == [3]


def test_a_prediction_is_read_off_a_saved_render_and_a_project_that_raises_is_flagged(graded):
    assert graded.points("predicted", ["render_minutes"]) == [1]
    assert "final_project failed here with IndexError" in graded.rows["predicted"]["attention"]


def test_a_render_between_two_readings_of_a_clock_is_made_there(graded):
    assert int(validation(graded, "timed").split()[-1]) >= 8


def test_past_the_time_limit_no_number_is_shown_and_that_is_said(graded):
    assert re.fullmatch(r".* 3 ways.* off by \[not measured\]%", validation(graded, "too_long"))
    assert "ran out of time" in graded.rows["too_long"]["attention"]
    assert "a render takes longer" in graded.rows["unfinished"]["attention"]


def test_seconds_noise_and_denoise_cost_no_marks_and_no_time_limit(graded):
    assert graded.points("steered", ["final_project"]) == [3]
    assert graded.rows["steered"]["attention"] == "" and "first error" not in graded.text("steered")
    assert validation(graded, "steered").endswith("True 12 2")


def test_a_forgotten_file_is_named_once_and_the_picture_is_shown_all_the_same(graded):
    assert graded.rows["forgetful"]["attention"] == "marbles.toml was not handed in"
    assert "scene by forgetful" in (graded.folder / "gallery.html").read_text("utf-8")
