"""What the widgets do in the kernel. tests/browser has what needs a page."""

import base64
import io
import math
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import ipywidgets
import nbclient
import nbformat
import numpy as np
import PIL.Image
import pytest
from scipy import integrate, special

from rtedu import Knob, Scene, Vec3, demos, length, live, load_scene, render, show, tracers
from rtedu.figures.desk_file import save_desk
from rtedu.figures.desk_lamp import desk
from rtedu.widgets import progressive
from rtedu.widgets.picking import outline

SMALL = {"width": 48, "height": 36}
SCENE = load_scene("three_spheres")


def settle(view, *events):
    """Pull frames as a browser does, and return the last."""
    frame = view.canvas.advance(*events)
    while frame.next_in is not None:
        frame = view.canvas.advance()
    return frame


def numbers(view):
    status = settle(view).status.replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", status)]


@pytest.mark.parametrize("sampler", ["random", "sobol"])
def test_live_ends_on_the_picture_that_render_gives(sampler):
    pair = {"a": tracers.first_path, "b": tracers.uniform_path}
    view = live(SCENE, pair, samples=11, seed=3, sampler=sampler, **SMALL)
    assert settle(view).status == "11 samples"
    for caption, tracer in pair.items():
        expected = render(SCENE, tracer, samples=11, seed=3, sampler=sampler, **SMALL)
        assert np.array_equal(view.image(caption).pixels, expected.pixels)


def test_denoising_can_be_switched_at_rest_and_costs_no_samples():
    pytest.importorskip("pyoidn")
    options = {"samples": 6, "sampler": "random", **SMALL}
    view = live(SCENE, denoise=True, **options)
    for denoise in True, False, True:
        frame = settle(view)
        expected = render(SCENE, tracers.path, denoise=denoise, **options)
        assert np.allclose(view.image().pixels, expected.pixels, atol=1e-3)
        assert np.array_equal(frame.pictures[""], view.image().encode())
        assert frame.status == "6 samples" + ", denoised" * denoise
        films = view.render.films
        view.canvas.advance({"type": "denoise"})
        assert view.render.films is films


def test_with_no_denoiser_a_view_says_so_and_goes_on(monkeypatch):
    monkeypatch.setattr(progressive.oidn, "_failure", lambda: "no wheel")
    frame = settle(live(SCENE, samples=2, denoise=True, **SMALL))
    assert frame.status == "2 samples" and "not denoised" in frame.notice and not frame.failed


def test_the_first_frame_is_coarse_and_the_last_is_sharp():
    view = live(SCENE, samples=2)
    assert view.canvas.advance().pictures[""].shape[1] < 480
    assert settle(view).pictures[""].shape == (360, 480, 3)


@pytest.mark.parametrize(("seconds", "sharp"), [(0.03, True), (0.5, False)])
def test_a_cheap_picture_skips_the_coarse_frame(seconds, sharp):
    view = live(SCENE, tracers.flat, samples=2, **SMALL)
    settle(view)
    view.render.cost = seconds
    frame = view.canvas.advance({"type": "drag", "dx": 0.1, "dy": 0})
    assert (frame.pictures[""].shape == (36, 48, 3)) == sharp


def test_a_still_gets_its_samples_however_long_the_machine_makes_it_wait(monkeypatch):
    add = progressive._add_samples
    monkeypatch.setattr(progressive, "_add_samples", lambda *args: (time.sleep(0.03), add(*args)))
    assert live(SCENE, **SMALL).snapshot().status == "32 samples"


def test_captions_are_text_and_stay_text():
    page = show({"<b>0.4</b>": np.zeros((2, 2, 3)), 7: np.ones((2, 2, 3))})._repr_mimebundle_()
    assert re.findall("<figcaption.*?>(.*?)<", page["text/html"]) == ["&lt;b&gt;0.4&lt;/b&gt;", "7"]


def test_converged_means_that_the_noise_is_under_one_screen_level():
    def noisy(scene, ray, rng):
        return Vec3(1, 1, 1) * rng.uniform(0.4, 0.8)

    frame = settle(live(Scene(), noisy, gamma=1, samples=100_000, **SMALL))
    # One sample's deviation is 255 × 0.4 / √12 = 29 levels, so one level takes about 870.
    assert frame.status in ("2,048 samples, converged", "4,096 samples, converged")
    assert np.std(frame.pictures[""] - 0.6 * 255) < 1


def test_controls_reach_knobs_and_scene_functions_without_compiling_again(monkeypatch):
    from rtedu.compiler import kernel

    gain, slider = Knob(0.0), ipywidgets.FloatSlider(0.5)
    sky = ipywidgets.ColorPicker(value="white")

    def tracer(scene, ray, rng):
        return gain.value * scene.sky

    view = live(lambda sky: Scene(sky=sky), tracer, controls={gain: slider, "sky": sky}, **SMALL)
    assert np.allclose(view.image().pixels, 0.5)
    monkeypatch.setattr(kernel, "_compile", lambda *_: pytest.fail("it compiled again"))
    slider.value, sky.value = 2, "#ff8000"
    assert np.allclose(view.image().pixels, [2, 2 * (128 / 255) ** 2.2, 0])
    assert view.render.films[""].compiled

    view.close()
    slider.value = 3
    assert slider.comm is not None and gain.value == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scene": "box"}, "expected a Scene"),
        ({"tracer": {}}, "number of tracers"),
        ({"tracer": {"a": 3}}, "must be a function"),
        ({"width": 100_000}, "width must be"),
        ({"controls": [ipywidgets.IntSlider()]}, "must be a dict"),
        ({"controls": {Knob(1): 3}}, "ipywidgets control"),
        ({"controls": {Knob(1): ipywidgets.Text()}}, "holds a number"),
        ({"controls": {"radius": ipywidgets.IntSlider()}}, "function of `radius`"),
        ({"scene": lambda size: SCENE}, "do not fit.*size"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        live(**{"scene": SCENE} | arguments)


def not_a_number(scene, ray, rng):
    return Vec3(math.nan, 0, 0)


def interpreted(scene, ray, rng):
    return Vec3(1, 1, 1) * special.erf(ray.direction.y)


def leaves(scene, ray, rng):
    sys.exit("goodbye")


def never_accepts(scene, ray, rng):
    while rng.random() < 2:
        pass
    return scene.sky


@pytest.mark.parametrize(
    ("tracer", "notice", "failed"),
    [
        (not_a_number, "NaN.*trace_pixel", False),
        (interpreted, "Cannot compile line", False),
        (leaves, "SystemExit: goodbye.*in leaves", True),
        (never_accepts, "never ends.*in never_accepts", True),
    ],
)
def test_a_tracers_trouble_is_told_in_the_widget(tracer, notice, failed, monkeypatch):
    if tracer is never_accepts:
        monkeypatch.setattr(progressive, "STUCK", 1000)  # so that only its silence can stop it
        monkeypatch.setattr(progressive, "SILENT", 0.2)
    view = live(SCENE, tracer, samples=1, **SMALL)
    frame = settle(view)
    assert re.search(notice, frame.notice, re.DOTALL) and frame.failed == failed
    assert frame.notice in view._repr_mimebundle_()[0]["text/plain"]


def test_orbiting_keeps_the_distance_and_stays_above_the_floor():
    view = live(SCENE, tracers.flat, samples=1, **SMALL)
    for dy in [-0.1] * 10 + [0.3] * 10:
        settle(view, {"type": "drag", "dx": 0.1, "dy": dy})
        assert length(view.scene.camera.position) == pytest.approx(5)
        assert view.scene.camera.position.y > -1.02
    assert view.scene.camera.position.y == pytest.approx(5, abs=0.01)


def test_loading_the_demonstrations_compiles_nothing():
    code = "import sys; from rtedu import demos; sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_without_a_browser_every_widget_leaves_a_still(tmp_path):
    calls = [*(f"demos.{name}()" for name in demos.__all__), "studio()"]
    imports = "from rtedu import demos; from rtedu.widgets import studio\n"
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(imports + c) for c in calls]
    )
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    for cell in notebook.cells:
        [output] = cell.outputs
        picture = PIL.Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
        drawing = np.asarray(picture)[picture.height // 10 : picture.height * 8 // 10]  # no caption
        assert np.std(drawing) > 20, cell.source
        assert "Stopped" not in output.data["text/plain"]


def test_the_pixel_ray_follows_the_formula():
    demo = demos.pixel_ray()
    for control, value in zip(demo.controls, (0, 5, 50), strict=True):
        control.value = value
    half = math.tan(math.radians(25))
    through = np.array([(2 * 0.5 / 8 - 1) * half * 8 / 6, (1 - 2 * 5.5 / 6) * half, -1])
    assert numbers(demo)[-3:] == pytest.approx(through / np.linalg.norm(through), abs=5e-4)


def test_the_pixel_rays_label_stays_in_the_picture_at_the_widest_view():
    demo = demos.pixel_ray()
    demo.controls[2].value = demo.controls[2].max
    assert (settle(demo).pictures[""][-3:] == 255).all()


def test_even_angles_crowd_the_pole():
    demo = demos.hemisphere_points()
    sampler = demo.controls[0]
    for sampler.index, share in enumerate([1 - math.cos(math.pi / 6), 30 / 90]):
        assert numbers(demo)[1] == pytest.approx(100 * share, abs=4)  # three standard errors


@pytest.mark.parametrize("theta", [0, 40, 70])
def test_the_integrand_sums_to_the_outgoing_light(theta):
    demo = demos.integrand()
    demo.controls[0].value = theta
    # A cap wholly above the horizon counts as if it were overhead, times the cosine of its centre.
    cap = integrate.quad(lambda t: 2 * math.pi * math.cos(t) * math.sin(t), 0, math.radians(15))[0]
    expected = 0.8 / math.pi * (math.pi + 9 * cap * math.cos(math.radians(theta)))
    assert numbers(demo) == pytest.approx([expected], abs=0.01)


def test_the_darts_band_is_the_binomial_one():
    demo = demos.pi_darts()
    demo.controls[0].value = 20_000
    estimate, band = numbers(demo)[-3:-1]
    assert band == pytest.approx(1.96 * math.sqrt(math.pi * (4 - math.pi) / 20_000), abs=0.001)
    assert estimate == pytest.approx(math.pi, abs=2 * band)


def test_the_order_of_a_turn_and_a_move_decides_where_the_letter_ends():
    demo = demos.matrix_order()
    demo.controls[0].value, demo.controls[1].value = 120, 2
    assert numbers(demo) == pytest.approx([2, 0, -1, math.sqrt(3)], abs=0.05)


@pytest.mark.parametrize("height", [1, 0.5, 0.1])
def test_only_the_inverse_transpose_keeps_normals_at_right_angles(height):
    demo = demos.squashed_normals()
    demo.controls[0].value, demo.controls[1].value = height, 40
    # The worst is the normal at 45°, which the matrix tips down as far as it should tip up.
    worst = math.degrees(math.atan(1 / height) - math.atan(height))
    assert numbers(demo) == pytest.approx([worst, 0], abs=0.5)


def test_the_desks_file_has_its_camera_its_light_and_each_part_in_its_place(tmp_path):
    save_desk(tmp_path / "desk.glb")
    scene = load_scene(tmp_path / "desk.glb")
    light, model = scene.shapes
    assert light.position == Vec3(-2, 4, 4) and scene.camera.position == Vec3(0.1, 2.1, 5.6)
    places = {part.name: matrix for part, matrix in model.root.walk()}
    for part, matrix in desk().walk():
        assert places[part.name] == pytest.approx(matrix, abs=1e-6)
    assert model.notes == ()


def test_a_selected_spheres_outline_grazes_it():
    camera = replace(SCENE.camera, position=Vec3(2, 1, 4))
    for sphere in SCENE.spheres:
        points = outline(sphere, camera, 4 / 3)
        assert len(points) > 20
        for x, y in points:
            ray = camera.viewport(4, 3).ray(4 * x, 3 * y)
            miss = length(ray.direction.cross(sphere.center - ray.origin))
            assert miss == pytest.approx(sphere.radius, abs=0.005)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[1] / "docs" / "widgets.md").read_text(encoding="utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", manual, re.DOTALL), {}
    monkeypatch.chdir(tmp_path)
    assert examples
    for example in examples:
        *setup, last = example.strip().splitlines()
        exec("\n".join(setup), names)
        frame = eval(last, names).canvas.advance()
        assert frame.pictures and frame.notice == ""
