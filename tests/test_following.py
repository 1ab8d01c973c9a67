"""Open widgets follow what later cells do, and a notice's call runs as pasted."""

import sys

import ipywidgets
import pytest
from IPython.core.interactiveshell import InteractiveShell
from test_widgets import settle
from traitlets.config import Config

from rtedu import Scene
from rtedu.widgets.still import WIDGET

RED, GREEN = (1, 0, 0), (0, 1, 0)


@pytest.fixture
def run(monkeypatch):
    """Runs a cell in a fresh IPython, and returns its value."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

    def run(code):
        result = shell.run_cell(code)
        result.raise_error()
        return result.result

    run("from functools import partial\nimport numpy as np\nfrom rtedu import Knob, Scene, Vec3")
    run("from rtedu import inspect_rays, live, load_scene, render, tracers")
    yield run
    InteractiveShell.clear_instance()


def opened(run, tracer):
    view = run(f"live(Scene(), {tracer}, width=4, height=3, samples=2)")
    settle(view, {"type": "drag", "dx": 0.1, "dy": 0})
    return view, run(f"inspect_rays(Scene(), {tracer}, width=4)")


def colors(view, inspector):
    seen = view.image().pixels[0, 0], inspector.image.pixels[0, 0], inspector.inspection.color
    return {tuple(color) for color in seen}


CLASS = "class T:\n    def __call__(self, scene, ray, rng): return Vec3{}\n    trace = __call__\n"
READS = "def t(scene, ray, rng): return "
WRAP = "def wrap(inner): return lambda scene, ray, rng: inner(scene, ray, rng)"


@pytest.mark.parametrize(
    ("once", "again", "tracer"),
    [
        ("", READS + "Vec3{}", "t"),
        ("", "t = lambda scene, ray, rng: Vec3{}", "t"),
        ("", "def t(scene, ray, rng, k): return k * Vec3{}", "partial(t, k=1)"),
        (READS + "helper()", "def helper(): return Vec3{}", "t"),
        (READS + "Paint().color()", "class Paint:\n    def color(self): return Vec3{}", "t"),
        (READS + "COLOR", "COLOR = Vec3{}", "t"),
        (f"k = Knob(Vec3(0, 0, 0))\n{READS}k.value", "k.value = Vec3{}", "t"),
        (f"a = np.zeros(3)\n{READS}Vec3(a[0], a[1], a[2])", "a[:] = {}", "t"),
        (f"class Box: pass\nbox = Box()\n{READS}box.color", "box.color = Vec3{}", "t"),
        (f"import types\nn = types.SimpleNamespace()\n{READS}n.color", "n.color = Vec3{}", "t"),
        (WRAP, READS + "Vec3{}", "wrap(t)"),
        ("", READS + "Vec3{}", "lambda scene, ray, rng, inner=t: inner(scene, ray, rng)"),
        ("", CLASS, "T()"),
        ("", CLASS, "T().trace"),
        ("", CLASS + "t = T()", "t.trace"),
    ],
)
def test_a_redefinition_changes_the_picture_and_keeps_the_camera(run, once, again, tracer):
    run(f"{once}\n{again.format(RED)}")
    view, inspector = opened(run, tracer)
    camera = view.scene.camera
    assert colors(view, inspector) == {RED}
    run(again.format(GREEN))
    assert colors(view, inspector) == {GREEN} and view.scene.camera == camera != Scene().camera


GREY = "Vec3(1, 1, 1) * "


@pytest.mark.parametrize(
    ("cell", "knob"),
    [
        (f"k = Knob(0.0)\n{READS}{GREY}k.value", "k"),
        (f"def t(scene, ray, rng, k=Knob(0.0)): return {GREY}k.value", "t.__defaults__[0]"),
        (f"_k = {{'a': [Knob(0.0)]}}\n{READS}{GREY}_k['a'][0].value", "_k['a'][0]"),
        (f"class C: k = Knob(0.0)\n{READS}{GREY}C.k.value", "C.k"),
        (f"def m(k): return lambda scene, ray, rng: {GREY}k.value\nt = m(k := Knob(0.0))", "k"),
        (
            "class T:\n    def __init__(self): self.k = Knob(0.0)\n"
            f"    def __call__(self, scene, ray, rng): return {GREY}self.k.value\nt = T()",
            "t.k",
        ),
    ],
)
def test_a_slider_keeps_its_value_and_drives_the_knob_of_a_cell_that_is_run_again(run, cell, knob):
    run(cell)
    slider = run(f"import ipywidgets\nc = {{{knob}: (s := ipywidgets.FloatSlider(3))}}\ns")
    opening = "live(Scene(), t, controls=c, width=4, height=3, samples=2)"
    view = run(opening)
    for _ in range(2):
        run(cell)
        assert (view.image().pixels == slider.value).all()
        slider.value += 1
        assert (view.image().pixels == slider.value).all() and not settle(view).notice
    view.close()
    run(cell)
    assert (run(opening).image().pixels == 5).all()  # though `c` still has the first knob


def test_a_slider_finds_its_knob_when_it_is_read_and_says_when_it_is_not(run):
    run(f"import ipywidgets\nk, other = Knob(0.0), Knob(7.0)\n{READS}Vec3{RED}")
    view = run("live(Scene(), t, controls={k: ipywidgets.FloatSlider(3)}, width=4, height=3)")
    for body, value in ("k.value", 3), ("other.value", 7), ("k.value", 3):
        run(f"k = Knob(0.0)\n{READS}{GREY}{body}")
        assert (view.image().pixels == value).all()
        assert ("no longer reads" in settle(view).notice) == (value == 7)


def test_a_value_that_a_cell_gives_a_knob_moves_its_slider(run):
    run("import ipywidgets\nk, s = Knob(0.0), ipywidgets.FloatSlider(1, max=4)")
    view = run(f"{READS}{GREY}k.value\nlive(Scene(), t, controls={{k: s}}, width=4, height=3)")
    for given, taken in (3, 3), (9, 4):
        run(f"k.value = {given}")
        assert run("s.value, k.value") == (taken, taken) and (view.image().pixels == taken).all()


def test_a_tracer_is_followed_as_it_gains_and_loses_a_decorator(run):
    run(f"{WRAP}\n{READS}Vec3{RED}")
    view, inspector = opened(run, "t")
    for decorator, color in ("@wrap", GREEN), ("", RED):
        run(f"{decorator}\n{READS}Vec3{color}")
        assert colors(view, inspector) == {color}


def test_other_cells_cost_no_samples_and_a_reused_name_is_no_redefinition(run):
    run(f"{READS}Vec3{RED}\ntracer = t")
    view, inspector = opened(run, "tracer")
    films, image = view.render.films, inspector.image
    run("tracer = tracers.normals\ndef other(): pass")
    settle(view)
    assert view.render.films is films and inspector.image is image


def test_a_failing_redefinition_keeps_the_last_good_picture_until_it_is_fixed(run):
    run(f"{READS}Vec3{RED}")
    view, inspector = opened(run, "t")
    good = settle(view).pictures[""]
    run(f"{READS}Vec3{GREEN} if ray.direction.y < 0.2 else oops")
    frame = settle(view)
    assert frame.failed and "NameError" in frame.notice and (frame.pictures[""] == good).all()
    assert "NameError" in inspector.report["problem"] and (inspector.image.pixels == RED).all()
    run("oops = Vec3(0, 1, 0)")
    assert not settle(view).failed and colors(view, inspector) == {GREEN}


def test_a_shape_in_the_scene_follows_its_class(run):
    wall = "class Wall(Sphere):\n    def normal_at(self, point): return Vec3{}"
    run(f"from rtedu import Sphere\n{wall.format(RED)}\n{READS}abs(scene.intersect(ray).normal)")
    view = run("live(Scene([Wall((0, 0, 0), 9)]), t, width=4, height=3)")
    assert (view.image().pixels == RED).all()
    run(wall.format(GREEN))
    assert (view.image().pixels == GREEN).all()


def test_a_texture_in_the_scene_is_followed_when_it_is_changed(run):
    run("class Tint:\n    def color_at(self, u, v, point): return self.color")
    run(f"from rtedu import Sphere\ntint = Tint()\ntint.color = Vec3{RED}")
    view = run("live(Scene([Sphere((0, 0, 0), 9, texture=tint)]), tracers.flat, width=4, height=3)")
    assert (view.image().pixels == RED).all()
    run(f"tint.color = Vec3{GREEN}")
    assert (view.image().pixels == GREEN).all()


def test_a_widget_keeps_its_still_under_ipywidgets_7(run, monkeypatch):
    """Whose widgets display themselves, and have no bundle."""
    monkeypatch.delattr(ipywidgets.Widget, "_repr_mimebundle_", raising=False)
    monkeypatch.setattr(ipywidgets.Widget, "_ipython_display_", lambda self: None, raising=False)
    for widget in opened(run, "tracers.flat"):
        data, _ = InteractiveShell.instance().display_formatter.format(widget)
        assert data[WIDGET]["model_id"] == widget.model_id and "image/png" in data


def test_a_scenes_function_is_followed_and_a_closed_view_is_not(run):
    run(f"def make(): return Scene(sky=Vec3{RED})")
    view = run("live(make, tracers.flat, width=4, height=3)")
    run(f"def make(): return Scene(sky=Vec3{GREEN})")
    assert (view.image().pixels == GREEN).all()
    view.close()
    assert run("len(get_ipython().events.callbacks['post_run_cell'])") == 0


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("render(bright, t, **SIZE)", "trace_pixel(bright, t, "),
        ("render(Scene(sky=Vec3(2, 2, 2)), partial(t), **SIZE)", ""),
        ("for scene in bright, Scene():\n    render(scene, t, **SIZE)", "(bright, t"),
        ("for scene in Scene(sky=Vec3(2, 2, 2)), Scene():\n    render(scene, t, **SIZE)", ""),
    ],
)
def test_the_call_in_a_nan_notice_runs_as_pasted(run, capsys, cell, named):
    run("scene, bright, SIZE = Scene(), Scene(sky=Vec3(2, 2, 2)), dict(width=4, samples=2)")
    run(f"{READS}scene.sky * (np.inf if scene.sky.x else 1.0)")
    run(cell)
    [call] = [line for line in capsys.readouterr().err.splitlines() if "trace_pixel(" in line]
    assert named in call and run(call).x == float("inf")
