"""The search for a line: in any kind of check, in any shape of answer, and doing no harm."""

import importlib
import json
import linecache
import math
import re
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from checks.corpus import CORPUS, define, find, line_of
from rtedu import evaluate
from rtedu.checks import EXERCISES, Cases, Exercise, Through, Wrong
from rtedu.checks.search.guards import Steps
from rtedu.checks.search.program import Program
from rtedu.checks.search.screening import LEVELS, Screening, could_pass
from rtedu.classroom.grading import marks

pytestmark = pytest.mark.usefixtures("ample_time")


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("refract", "math.sqrt(k)", "k"),
        ("bounce_weight", "(0.5 / math.pi)", "(1 / 2 * math.pi)"),
        ("radical_inverse", "//", "/"),
        ("diffuse_color", "max(0,", "min(0,"),
        ("mirror_color", "== 1", "== 'mirror'"),
        ("orthonormal_basis", "a - dot", "a + dot"),
        ("rational_integral", "** 2", "* 2"),
        ("ball_volume", "< 1", "> 1"),
        ("stratified_points", "/ k", "* k"),
        ("random_hemisphere", "1 - u * u", "1 + u * u"),
        ("path_color", "* 2 * dot", "/ 2 * dot"),
        ("world_normal", "[:3, :3]", "[:3][:3]"),
        ("BVH", "ordered[half:]", "ordered[half + 1 :]"),
    ],
)
def test_a_slip_is_marked_in_each_kind_of_check(exercise, old, new):
    right = find(exercise).source
    result = evaluate(exercise, define(exercise, right.replace(old, new, 1)))
    assert line_of(right, old) in result.lines
    assert len(result.lines) <= 3


@pytest.mark.parametrize(
    ("old", "new"), [("return best", "return i"), ("best_t = t", "t = best_t")]
)
def test_a_variable_that_was_only_none_and_a_backwards_assignment_are_tried(old, new):
    right = """def f(ray, spheres):
    best, best_t = None, math.inf
    for i, sphere in enumerate(spheres):
        if (t := hit_sphere(ray, sphere.center, sphere.radius)) < best_t:
            best_t = t
            best = i
    return best"""
    result = evaluate("nearest_sphere", define("f", right.replace(old, new)))
    assert line_of(right, old) in result.lines


BY_COMPONENTS = """def f(d, n):
    along = 2 * dot(d, n)
    x = d.x - along * n.x
    y = d.y - along * n.y
    z = d.z - along * n.z
    return Vec3(x, y, z)"""


def test_a_slip_that_is_made_for_each_component_marks_each_line_and_says_so():
    source = BY_COMPONENTS.replace("along * n", "along / n")
    result = evaluate("reflect", define("f", source))
    assert (result.lines, result.jointly) == ((3, 4, 5), True)
    assert "each of them" in result.message and "any one" not in result.message
    from_a_kernel = json.loads(json.dumps(vars(result)))
    assert marks._result("reflect", **from_a_kernel).marked_source == result.marked_source


def test_a_slip_that_is_made_three_times_on_one_line_marks_that_line():
    source = BY_COMPONENTS.replace("Vec3(x, y, z)", "Vec3(abs(x), abs(y), abs(z))")
    result = evaluate("reflect", define("f", source))
    assert (result.lines, result.jointly) == ((6,), False)


def test_one_line_that_will_do_is_preferred_to_three():
    source = BY_COMPONENTS.replace("2 * dot", "-2 * dot")
    result = evaluate("reflect", define("f", source))
    assert (result.lines, result.jointly) == ((2,), False)


BY_CHANNELS = """def f(samples):
    total = 0.0
    shown = []
    for channel in range(3):
        total = 0.0
        for sample in samples:
            total += sample[channel]
        mean = total / len(samples)
        if mean > 1:
            level = 1
        elif mean > 0:
            level = mean ** (1 / 2.2)
        else:
            level = 0
        shown.append(level)
    return np.array(shown)"""


@pytest.mark.parametrize(
    ("old", "new", "line"), [("        total = 0.0\n", "", 2), ("elif mean", "if mean", 11)]
)
def test_a_sum_that_is_not_begun_again_and_an_if_for_an_elif_are_marked(old, new, line):
    assert evaluate("finish_pixel", define("f", BY_CHANNELS)).passed
    assert line in evaluate("finish_pixel", define("f", BY_CHANNELS.replace(old, new))).lines


ROWS = """def f(d, n):
    along = (d * n).sum(axis=-1, keepdims=True)
    return d - 2 * along * n"""
NEAREST = """def f(ray, spheres):
    ts = [hit_sphere(ray, s.center, s.radius) for s in spheres]
    hits = [i for i, t in enumerate(ts) if t < math.inf]
    return min(hits, key=ts.__getitem__, default=None)"""
BYTES = """def f(display):
    made = np.zeros(display.shape, dtype=np.uint8)
    made[...] = np.round(255 * display)
    return made"""
BASIS = """def f(n):
    axis = Vec3(0, 1, 0) if abs(n.x) > 0.9 else Vec3(1, 0, 0)
    u = normalize(cross(axis, n))
    return u, cross(u, n)"""


@pytest.mark.parametrize(
    ("exercise", "right", "old", "new"),
    [
        ("reflect_all", ROWS, "axis=-1, keepdims=True", ""),
        ("nearest_sphere", NEAREST, ", default=None", ""),
        ("to_bytes", BYTES, ", dtype=np.uint8", ""),
        ("orthonormal_basis", BASIS, "abs(n.x) > 0.9", "abs(n.x > 0.9)"),
    ],
    ids=["axis and keepdims", "default", "dtype", "bracket"],
)
def test_a_forgotten_keyword_and_a_comparison_inside_a_call_are_marked(exercise, right, old, new):
    assert evaluate(exercise, define("f", right)).passed
    assert line_of(right, old) in evaluate(exercise, define("f", right.replace(old, new))).lines


def test_the_line_is_shown_as_it_is_and_the_edit_is_not():
    source = "def f(d, n):\n    along = dot(d, n)\n    return d - 3 * along * n  # <b>\n"
    result = evaluate("reflect", define("f", source))
    assert re.search(r">\s+3\s+return d - 3 \* along \* n  # <b>", result.message)
    assert "2 * along" not in result.message + result._repr_html_()
    assert "# &lt;b&gt;" in result._repr_html_()


def test_marks_do_not_depend_on_the_search_or_on_source():
    source = "def f(d, n):\n    return d + 2 * dot(d, n) * n"
    answer = define("f", source)
    with_lines, without = evaluate("reflect", answer), evaluate("reflect", answer, search=False)
    del linecache.cache[answer.__code__.co_filename]
    unreadable = evaluate("reflect", answer)
    assert (with_lines.lines, without.lines) == ((2,), ())
    assert unreadable == without
    assert (with_lines.parts, with_lines.diagnoses) == (without.parts, without.diagnoses)


def test_no_line_is_marked_where_no_small_edit_will_do():
    assert evaluate("fresnel", define("f", "def f(a, b, eta):\n    return a * b")).lines == ()


SHAPES = {
    "a lambda": "f = lambda d, n: (d\n    + 2 * dot(d, n) * n)  # here",
    "a helper": """
def part(d, n):
    return cross(d, n) * n  # here
def f(d, n):
    return d - 2 * part(d, n)
""",
    "a constant": "TWICE = 3  # here\ndef f(d, n):\n    return d - TWICE * dot(d, n) * n",
    "a default": "def f(d, n, twice=3):  # here\n    return d - twice * dot(d, n) * n",
    "a closure under a decorator": """
import functools
def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)
    return wrapper
def make(twice):
    @logged
    @functools.cache
    def f(d, n):
        return d + twice * dot(d, n) * n  # here
    return f
f = make(2)
""",
    "a bound method, with super and a private name": """
class Base:
    def along(self, d, n):
        return dot(d, n) * n
class Mirror(Base):
    def __init__(self):
        self.__twice = 2
    def along(self, d, n):
        return super().along(d, n) / self.__twice  # here
    def bounce(self, d, n):
        return d - self.along(d, n)
f = Mirror().bounce
""",
    "an operator of a dataclass": """
from dataclasses import dataclass
@dataclass(frozen=True, slots=True)
class V:
    x: float
    y: float
    z: float
    def __matmul__(self, o):
        return self.x * o.x + self.y * o.x + self.z * o.z  # here
def f(d, n):
    return d - 2 * (V(*d) @ V(*n)) * n
""",
    "a method's two operands, after lines that could make up for them": """
def f(d, n):
    one = abs(dot(n, n))
    two = 2 * one
    longer = two * d
    side = longer.cross(n)  # here
    return side.cross(n) - d
""",
    "a misspelt name": "def f(d, n):\n    along = dot(d, n)\n    return d - 2 * alnog * n  # here",
    "two on one line": "def f(d, n):\n    return n + 2 * dot(d, n) * n  # here",
    "a missing return": "def f(d, n):\n    d - 2 * dot(d, n) * n  # here",
}


@pytest.mark.parametrize("source", SHAPES.values(), ids=SHAPES)
def test_the_slip_is_found_wherever_it_is_written(source):
    assert line_of(source, "# here") in evaluate("reflect", define("f", source)).lines


BALL = """
class Ball:
    def __init__(self, radius):
        self.radius = radius
    @property
    def area(self):
        return 4 * math.pi * self.radius * 2  # here
"""


@dataclass
class OwnTest:
    names = ("the area",)

    def run(self, trial):
        ball = trial.value(3.0)
        with trial.timed():
            right = math.isclose(ball.area, 36 * math.pi)
        yield None if right else Wrong("mismatch", "The area is wrong.")


@pytest.mark.parametrize(
    "test",
    [
        OwnTest(),
        Through(
            lambda ball: lambda radius: ball(radius).area,
            Cases(lambda r: 4 * math.pi * r * r, {"the area": [(1.0,), (3.0,), (0.5,)]}),
        ),
    ],
)
def test_a_lecturers_exercise_on_a_class_needs_nothing_more(test):
    exercise = Exercise("Ball", "14", "radius", [test])
    assert evaluate(exercise, define("Ball", BALL)).lines == (line_of(BALL, "# here"),)
    assert evaluate(exercise, define("Ball", BALL.replace("* 2 ", "** 2 "))).passed
    crashed = evaluate(exercise, define("Ball", BALL.replace("4 *", "four *")), search=False)
    assert (crashed.diagnosis, crashed.exception) == ("exception", "NameError")


def test_a_module_is_searched_unless_it_has_changed_since_it_was_imported(tmp_path, monkeypatch):
    (tmp_path / "my_vectors.py").write_text("\n\ndef along(d, n):\n    return -d.dot(n) * n\n")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()
    answer = define(
        "f", "import my_vectors\ndef f(d, n):\n    return d - 2 * my_vectors.along(d, n)"
    )
    marked = {
        (line.function, line.number) for line in evaluate("reflect", answer).listing if line.marked
    }
    assert marked == {("along", 4), ("f", 3)}

    (tmp_path / "my_vectors.py").write_text("\n\ndef along(d, n):\n    return -3 * d.dot(n) * n\n")
    linecache.checkcache()
    assert evaluate("reflect", answer).lines == (3,)


def test_edits_change_neither_the_learners_data_nor_their_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = """
calls = []
def f(d, n):
    calls.append(d)
    with open("log.txt", "a") as file:
        file.write("x")
    return d + 2 * dot(d, n) * n
"""
    counts = []
    for search in False, True:
        (tmp_path / "log.txt").write_text("")
        answer = define("f", source)
        evaluate("reflect", answer, search=search)
        counts.append((len(answer.__globals__["calls"]), (tmp_path / "log.txt").stat().st_size))
    assert counts[0] == counts[1]


def test_edits_cannot_spoil_a_checks_own_inputs():
    sizes = [1.0, 2.0, 4.0]

    class Shared:
        names = ("the total",)

        def run(self, trial):
            yield None if trial.value(sizes) == 99.5 else Wrong("mismatch", "No.")

    source = "def f(sizes):\n    own = [0]\n    own.append(1)\n    return len(own)"
    evaluate(Exercise("f", "00", "sizes", [Shared()]), define("f", source))
    assert sizes == [1.0, 2.0, 4.0]


def test_edits_that_never_end_or_make_huge_numbers_are_stopped():
    source = """
def f(index, base):
    total, power = 0, 1
    while index > 0:
        power = power * base
        total += index % base / power
        index, _ = divmod(index, base)
    return 2 * total
"""
    assert 8 in evaluate("radical_inverse", define("f", source)).lines


@pytest.mark.parametrize("deeper", ["f(n - 1) ** 2", "(below := f(n - 1)) * below"])
def test_a_number_cannot_grow_on_its_way_out_of_a_recursion(deeper):
    source = f"def f(n):\n    return {deeper} if n else 3"
    guarded = Program(define("f", source), Steps(1000)).guarded()
    assert guarded(2) == 81
    with pytest.raises(OverflowError):
        guarded(14)


def test_a_helper_that_passes_its_own_check_is_not_marked_to_make_up_for_a_slip():
    source = find("reflect").source + "\ndef f(d, n):\n    return -reflect(d, n)  # here"
    bounce = Exercise("f", "14", "d, n", EXERCISES["reflect"].tests)
    assert evaluate(bounce, define("f", source)).lines == (line_of(source, "# here"),)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_an_edit_cannot_take_much_memory_in_the_whole_check_either():
    granted = []

    class Larger:
        names = ("the sum",)

        def run(self, trial):
            total = trial.value(trial.effort(20_000, (2, 2, 2)))
            granted.append(np.size(total))
            yield None if np.ndim(total) == 2 else Wrong("mismatch", "No.")

    source = "def f(n):\n    return np.zeros((n, n))[0]"
    evaluate(Exercise("f", "00", "n", [Larger()]), define("f", source))
    assert 4 in granted and 20_000**2 not in granted


def test_an_edit_may_not_pass_by_calling_the_library():
    source = "def cosine_hemisphere_(normal, rng):\n    return random_hemisphere(normal, rng)"
    assert evaluate("cosine_hemisphere", define("cosine_hemisphere_", source)).lines == ()


def test_a_notebook_gets_the_verdict_first_and_the_line_in_the_same_place():
    shell = InteractiveShell.instance()
    try:
        shell.run_cell("import rtedu\n%who\ndef f(d, n):\n    return d + 2 * d.dot(n) * n")
        with capture_output() as captured:
            shell.run_cell("rtedu.check('reflect', f)")
    finally:
        InteractiveShell.clear_instance()
    first, second = captured.outputs
    assert "marked line" not in first.data["text/html"]
    assert "return d + 2 * d.dot(n) * n" in second.data["text/html"]
    assert second.update and second.transient == first.transient


SCREENED = (
    "ball_volume_in",
    "cosine_hemisphere",
    "path_color",
    "roulette_color",
    "towards_sphere",
    "BVH",
    "mis_color",
)


@pytest.mark.parametrize("name", SCREENED)
def test_the_screens_let_right_answers_through(name):
    exercise = EXERCISES[name]
    for entry in [entry for entry in CORPUS if entry.exercise == name and entry.right][:3]:
        trial = Screening(exercise, entry.answer(), 0, Steps(1), {})
        for level in LEVELS:
            trial.level = level
            assert all(could_pass(test, trial) for test in exercise.tests), (entry, trial.level)


def test_a_bug_in_the_search_costs_only_the_line_unless_debugging(monkeypatch):
    def wrong(direction, normal):
        return direction

    monkeypatch.setattr("rtedu.checks.search.lines.ranked", lambda *args: 1 / 0)
    monkeypatch.delenv("RTEDU_DEBUG", raising=False)
    assert not evaluate("reflect", wrong).lines
    monkeypatch.setenv("RTEDU_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        evaluate("reflect", wrong)
