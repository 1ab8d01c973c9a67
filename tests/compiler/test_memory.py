"""A thread's arena and stack start small, and grow when a sample needs more."""

import threading

import numpy as np
import pytest

from compiler.both_ways import SCENE, compare, define
from rtedu import tracers
from rtedu.compiler.backend import stacks
from rtedu.compiler.fallback import Cause
from rtedu.compiler.kernel import Kernel
from rtedu.rendering.film import Film
from rtedu.rendering.settings import RenderSettings


def one_sample(source):
    kernel = Kernel(RenderSettings(SCENE, define(source)["tracer"], 1, 1))
    total = np.zeros(3)
    left = kernel.run(range(1), range(1), total, np.zeros(1, np.uint8)).left
    return kernel, total[0], [failure.cause for *_, failure in left]


def test_an_ordinary_render_takes_a_few_megabytes_a_thread(monkeypatch):
    film, sizes, set_size = Film(SCENE, tracers.path, 32, 24, threads=16), [], threading.stack_size
    monkeypatch.setattr(threading, "stack_size", lambda size: sizes.append(size) or set_size(size))
    film.add(2)
    assert film.compiled
    assert max(sizes) + max(arena.size for arena in film._kernel._arenas) < 5 * 2**20


def test_the_arena_grows_in_the_middle_of_a_picture():
    source = """
        class Table:
            def __init__(self, size):
                try:
                    self.rows = np.ones(size)
                except ValueError:
                    self.rows = np.ones(1)
        ---
        return Table(10 ** (3 + k % 4)).rows[k] + rng.random() + len([x] * 10 ** (5 - k % 4))
    """
    assert compare(define(source)["tracer"]) == 0


@pytest.mark.slow
@pytest.mark.parametrize("mebibytes, expected", [(255, (1, [])), (257, (0, [Cause.MEMORY]))])
def test_a_sample_may_use_256_mebibytes(mebibytes, expected):
    assert one_sample(f"---\nreturn np.ones({mebibytes} * 2**17 + k)[k]")[1:] == expected


# Each level keeps 40 results of 40 numbers on the stack, which is 13 kB.
LARGE_FRAMES = f"""
def level(n, x):
    if n <= 0:
        return ({"x, " * 40})
    {"; ".join(f"r{i} = level({'n - 1' if i == 39 else 0}, x)" for i in range(40))}
    return ({" + ".join(f"r{i}[{i}]" for i in range(39))} + r39[0] + 1, {"x, " * 39})
---
return level(800 + k, 0.0 * x)[0] - k
"""


@pytest.mark.slow
def test_the_stack_grows_for_large_frames_and_never_overflows(monkeypatch):
    kernel, color, left = one_sample(LARGE_FRAMES)
    assert (color, left) == (800, []) and kernel._stack_bytes > 2 * stacks.SMALLEST
    monkeypatch.setattr(stacks, "LARGEST", 2 * stacks.SMALLEST)
    assert one_sample(LARGE_FRAMES)[1:] == (0, [Cause.MEMORY])
