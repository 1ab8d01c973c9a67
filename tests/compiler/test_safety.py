"""What happens when the learner's code changes, cannot be compiled, or is wrong."""

import _thread
import functools
import math
import re
import threading
import traceback
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from rtedu import (
    Knob,
    Ray,
    Scene,
    Sphere,
    Vec3,
    load_scene,
    normalize,
    render,
    trace_pixel,
    tracers,
)
from rtedu.compiler.backend import machine
from rtedu.rendering.film import Film

SCENE = load_scene("three_spheres")
SMALL = {"width": 16, "height": 12, "samples": 2}


def color(tracer, scene=SCENE):
    return render(scene, tracer, **SMALL).pixels[0, 0].tolist()


@pytest.fixture
def compilations(monkeypatch):
    """The functions that get compiled from here on."""
    seen, compile_ = [], machine.MachineCode
    monkeypatch.setattr(machine, "MachineCode", lambda *args: seen.append(args) or compile_(*args))
    return seen


def test_redefined_helpers_and_changed_globals_change_the_next_picture():
    cells = {"Vec3": Vec3, "np": np}
    exec("GAIN, TABLE, TINTS = 1, np.ones(1), [Vec3(1, 1, 1)]", cells)
    exec("def inner(k=1): return k * GAIN * TABLE[0] * TINTS[0]", cells)
    exec("def outer(): return inner()", cells)
    exec("def tracer(scene, ray, rng): return outer()", cells)
    edits = ["", "GAIN = 2", "TABLE[0] = 3", "TINTS[0] = Vec3(2, 2, 2)", "def inner(k=7): return k"]
    seen = []
    for edit in [*edits, "def inner(k=8): return k"]:
        exec(edit, cells)
        seen.append(color(cells["tracer"])[0])
    assert seen == [1, 2, 6, 12, 7, 8]


def test_scenes_knobs_and_cells_run_again_do_not_recompile(compilations):
    cells = {"gain": Knob(1), "tint": Knob(Vec3(1, 1, 1))}
    cell = "def tracer(scene, ray, rng): return gain.value * tint.value * scene.sky"
    exec(cell, cells)
    assert color(cells["tracer"]) == [1, 1, 1]
    assert compilations
    compilations.clear()
    exec(cell, cells)
    cells["gain"].value, cells["tint"].value = 0.5, Vec3(2, 4, 8)
    assert color(cells["tracer"], Scene([Sphere((9, 9, 9), 1)], sky=(3, 2, 1))) == [3, 4, 4]
    assert not compilations


def with_scipy(scene, ray, rng):
    return shade_with_scipy(rng.random())


def shade_with_scipy(x):
    y = 2 * x
    return Vec3(special.erf(y), 0, 0)  # culprit


def with_a_growing_dict(scene, ray, rng):
    seen = {rng.random(): 1}
    return len(seen.popitem())  # culprit


def with_a_counter(scene, ray, rng):
    CALLS.append(1)  # culprit
    return ray.direction


def with_a_format(scene, ray, rng):
    label = f"{ray.direction.x:.2f}"
    return len(label)  # culprit


CALLS = [0]


@pytest.mark.parametrize(
    "tracer, cause",
    [
        (with_scipy, "`erf`"),
        (with_a_growing_dict, "popitem"),
        (with_a_counter, "It changes"),
        (with_a_format, "Text"),
    ],
)
def test_what_cannot_compile_is_interpreted_after_a_short_notice(tracer, cause, capsys):
    image = render(SCENE, tracer, width=8, height=6, samples=1)
    notice = capsys.readouterr().err
    assert "# culprit" in notice and "slower" in notice and len(notice.splitlines()) == 5
    assert cause in notice
    assert image.pixels[4, 3].tolist() == list(trace_pixel(SCENE, tracer, 3, 4, width=8, height=6))


def test_a_callable_object_compiles(capsys):
    class Paint:
        def __call__(self, scene, ray, rng):
            return 1, 2, 3

    assert color(Paint()) == [1, 2, 3]
    assert capsys.readouterr().err == ""


def test_a_partial_compiles():
    assert Film(SCENE, functools.partial(tracers.mirror, limit=1), 4, 3).compiled


def test_a_whole_number_to_a_negative_power_is_a_fraction(capsys):
    assert color(lambda scene, ray, rng, depth=1: 2**-depth) == [0.5] * 3
    assert capsys.readouterr().err == ""


def misspelt(scene, ray, rng):
    return scene.skye  # culprit


def undefined(scene, ray, rng):
    return not_yet_defined(ray)  # culprit  # noqa: F821


def no_test_for_a_miss(scene, ray, rng):
    return scene.intersect(ray).normal  # culprit


def past_the_spheres(scene, ray, rng):
    return scene.spheres[10**9].color  # culprit


def before_the_lights(scene, ray, rng):
    return scene.lights[-1]  # culprit


def past_a_vector(scene, ray, rng, depth=0):
    return ray.direction[depth + 3]  # culprit


def past_a_list(scene, ray, rng):
    return [1.0, 2.0][int(1e9 * rng.random())]  # culprit


def write_past_an_array(scene, ray, rng):
    values = np.zeros(3)
    values[int(1e9 * rng.random())] = 1  # culprit
    return values


def never_set(scene, ray, rng):
    for sphere in scene.spheres:
        if sphere.radius < 0:
            found = sphere
    return found.color  # culprit


def by_zero(scene, ray, rng, depth=0):
    return ray.direction / depth  # culprit


def no_limit(scene, ray, rng, depth=0):
    return 0.5 * no_limit(scene, ray, rng, depth + 1)  # culprit


def never_accepts(rng):
    return rng.random() if rng.random() > 2 else never_accepts(rng)  # culprit


def wrong_call(scene, ray, rng):
    return normalize(1, 2, 3)  # culprit


@pytest.mark.parametrize(
    "tracer, kind",
    [
        (misspelt, AttributeError),
        (undefined, NameError),
        (no_test_for_a_miss, AttributeError),
        (past_the_spheres, IndexError),
        (before_the_lights, IndexError),
        (past_a_vector, IndexError),
        (past_a_list, IndexError),
        (write_past_an_array, IndexError),
        (never_set, UnboundLocalError),
        (by_zero, ZeroDivisionError),
        (no_limit, RecursionError),
        (lambda scene, ray, rng: never_accepts(rng), RecursionError),
        (wrong_call, TypeError),
    ],
)
def test_a_bug_is_an_ordinary_exception_at_the_learners_line(tracer, kind, capsys):
    with pytest.raises(kind) as caught:
        render(SCENE, tracer, **SMALL)
    frames = [f for f in traceback.extract_tb(caught.tb) if f.filename == __file__]
    assert "# culprit" in frames[-1].line
    others = [Path(f.filename) for f in traceback.extract_tb(caught.tb) if f not in frames]
    assert not any("compiler" in path.parts for path in others)
    assert capsys.readouterr().err == ""


def test_a_missing_return_is_named():
    def forgetful(scene, ray, rng):
        if scene.intersect(ray) is None:
            return scene.sky

    with pytest.raises(TypeError, match="forgetful must return a colour.*`return`"):
        render(SCENE, forgetful, **SMALL)


def rejects_for_ever(scene, ray, rng):
    while rng.random() < 2:
        pass
    return scene.sky


def spins(scene, ray, rng):
    while True:
        try:
            ray = Ray(ray.origin, -ray.direction)
        except:  # noqa: E722
            pass
        if ray.origin.x > 1:
            return scene.sky


def branches(scene, ray, rng, depth=0):
    if depth > 90:
        return rng.random()
    return branches(scene, ray, rng, depth + 1) + branches(scene, ray, rng, depth + 1)


@pytest.mark.parametrize("tracer", [rejects_for_ever, spins, branches])
def test_interrupt_stops_a_stuck_render_and_its_threads(tracer):
    assert Film(SCENE, tracer, 4, 3).compiled
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        render(SCENE, tracer, **SMALL)
    for worker in [thread for thread in threading.enumerate() if thread.name == "rtedu"]:
        worker.join(20)
        assert not worker.is_alive()
    assert color(tracers.flat) == [1, 1, 1]


@pytest.mark.parametrize("interpret", [False, True])
def test_a_timeout_ends_a_stuck_film(interpret):
    with pytest.raises(TimeoutError):
        Film(SCENE, rejects_for_ever, 4, 3, interpret=interpret).add(1, timeout=0.2)


def rare_nan(scene, ray, rng):
    return normalize(Vec3(0, 0, rng.random() < 0.99))


def rare_nan_ray(scene, ray, rng):
    hit = scene.intersect(Ray(ray.origin, rare_nan(scene, ray, rng)))
    return scene.sky if hit is None else hit.normal


def rare_negative_root(scene, ray, rng):
    return math.sqrt(rng.random() - 0.01)


@pytest.mark.parametrize("tracer", [rare_nan, rare_nan_ray, rare_negative_root])
def test_nan_is_kept_and_reported_with_a_call_that_reproduces_it(tracer, capsys):
    image = render(SCENE, tracer, width=16, height=12, samples=4, seed=3)
    notice = capsys.readouterr().err
    x, y = map(int, re.search(r"pixel \((\d+), (\d+)\)", notice).groups())
    assert np.isnan(image.pixels[y, x]).any() and image.encode()[y, x].tolist() == [255, 0, 255]
    names = globals() | {"tracer": tracer}
    *imports, call = notice.splitlines()[-1].strip().split("; ")
    exec("\n".join(imports), names)
    if tracer is rare_nan:
        assert math.isnan(eval(call, names).x)
    else:
        with pytest.raises((FloatingPointError, ValueError), match="NaN|domain|nonnegative"):
            eval(call, names)


def test_print_is_silent_in_a_render_and_works_on_one_pixel(capsys):
    def chatty(scene, ray, rng):
        print(f"z is {ray.direction.z:.0f}")
        return scene.sky

    render(SCENE, chatty, **SMALL)
    printed = capsys.readouterr()
    assert printed.out == "" and re.search(r"trace_pixel\(.*, 8, 6, width=16", printed.err)
    trace_pixel(SCENE, chatty, 240, 180)
    assert capsys.readouterr().out == "z is -1\n"


def test_the_debugger_stops_in_one_pixel(monkeypatch):
    def paused(scene, ray, rng):
        breakpoint()
        return scene.sky

    stops = []
    monkeypatch.setattr("sys.breakpointhook", lambda: stops.append(threading.current_thread()))
    trace_pixel(SCENE, paused, 0, 0)
    assert stops == [threading.current_thread()]
