"""Compiled code is used again only while it is right, and is let go of."""

import gc
import weakref

import pytest

from compiler.both_ways import SCENE, define
from rtedu import render
from rtedu.compiler import kernel
from rtedu.compiler.backend import machine
from rtedu.rendering.film import Film


def red(tracer):
    film = Film(SCENE, tracer, 4, 3)
    film.add(1)
    assert film.compiled
    return film.total[0, 0, 0]


@pytest.fixture
def texts(monkeypatch):
    """The programs that are linked from here on."""
    seen = []
    monkeypatch.setattr(
        kernel, "machine_code", lambda *a: seen.append(a[0]) or machine.machine_code(*a)
    )
    return seen


WORLD = """
    class Ball:
        def __init__(self, size):
            self.size = size
        def value(self):
            return self.size
    class World:
        def __init__(self, balls):
            self.balls = balls
        def trace(self, scene, ray, rng):
            return sum(ball.value() for ball in self.balls)
    world = World([Ball(1.0), Ball(2.0)])
    ---
    return world.trace(scene, ray, rng)
"""


def test_changed_objects_and_classes_change_the_next_picture():
    cells = define(WORLD)
    edits = {
        "": 3,
        "world.balls[0].size = 5.0": 7,
        "world.balls.append(Ball(1))": 8,
        "Ball.value = lambda self: 2 * self.size": 16,
        "world.balls[1].value = lambda: 100": 112,
        "class Ball:\n def value(self): return 9\nworld.balls = [Ball()]": 9,
    }
    for edit, expected in edits.items():
        exec(edit, cells)
        assert red(cells["tracer"]) == red(cells["world"].trace) == expected


def test_large_data_is_data(texts):
    for count in 10, 1000:
        cells = define(WORLD)
        exec(f"world.balls = [Ball(0.5) for _ in range({count})]", cells)
        assert red(cells["tracer"]) == count / 2
    exec("del world.balls[500:]", cells)
    assert red(cells["tracer"]) == 250
    assert len(texts) == 2 and texts[0] == texts[1]


def test_a_number_that_keeps_changing_compiles_twice_and_no_more(texts):
    cells = define("---\nreturn TIME")
    for cells["TIME"] in 0.5, 1.5, 2.5, 3.5:
        assert red(cells["tracer"]) == cells["TIME"]
    assert len(texts) == 2


def test_old_code_is_let_go(monkeypatch):
    monkeypatch.setattr(kernel, "KEPT", 2)
    first = weakref.ref(Film(SCENE, lambda scene, ray, rng: 0.125, 4, 3)._kernel.compiled.code)
    red(lambda scene, ray, rng: 0.25), red(lambda scene, ray, rng: 0.375)
    gc.collect()
    assert first() is None


def test_code_from_disk_draws_the_same_picture(tmp_path, monkeypatch):
    monkeypatch.setenv("RTEDU_CACHE", str(tmp_path))
    pictures = []
    for _ in range(2):
        monkeypatch.setattr(kernel, "_kept", [])
        monkeypatch.setattr(machine, "_in_use", {})
        pictures.append(render(SCENE, width=8, samples=2).pixels.tolist())
        monkeypatch.setattr(machine, "_compile", None)
    assert pictures[0] == pictures[1]
