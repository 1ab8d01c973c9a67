"""An answer that fails because of another one."""

import pytest

from checks.corpus import define, find, line_of
from rtedu import evaluate
from rtedu.checks import EXERCISES

pytestmark = pytest.mark.usefixtures("ample_time")

WRONG_REFLECT = "def reflect(d, n):\n    return d + 2 * dot(d, n) * n\n"
BLANK_REFLECT = "def reflect(d, n):\n    raise NotImplementedError\n"


@pytest.mark.parametrize(("helper", "lines"), [(WRONG_REFLECT, (2,)), (BLANK_REFLECT, ())])
def test_a_wrong_helper_is_blamed_and_costs_marks_once(helper, lines):
    answer = define("count_bounces", helper + find("count_bounces").source)
    result = evaluate("count_bounces", answer)
    assert (result.diagnoses, result.blamed) == (("wrong-helper",), ("reflect",))
    assert "because of your `reflect`" in result.message
    assert (result.attempted, result.passed, result.lines) == (True, False, lines)

    graded = evaluate("count_bounces", answer, right_helpers=EXERCISES)
    assert (graded.score, graded.diagnoses, graded.blamed) == (1, (), ("reflect",))
    assert answer.__globals__["reflect"].__module__ == "__main__"


def test_an_answers_own_fault_is_told_apart_from_its_helpers():
    source = WRONG_REFLECT + find("count_bounces", "off-by-one").source
    answer = define("count_bounces", source)
    assert evaluate("count_bounces", answer).diagnoses == ("wrong-helper", "off-by-one")
    graded = evaluate("count_bounces", answer, right_helpers=["reflect"])
    assert (graded.diagnoses, graded.score) == (("off-by-one",), 0.5)
    assert line_of(source, "depth > 100") in graded.lines


def test_only_the_helper_at_the_bottom_is_blamed():
    shadow = "def in_shadow(scene, hit, light):\n    return False\n"
    diffuse = find("diffuse_color").source.replace(
        "scene.intersect(Ray(hit.position + 0.001 * hit.normal, LIGHT))",
        "in_shadow(scene, hit, LIGHT)",
    )
    mirror = find("mirror_color").source.replace("tracers.diffuse", "diffuse_color")
    result = evaluate(
        "mirror_color", define("mirror_color", shadow + diffuse + mirror), search=False
    )
    assert result.blamed == ("in_shadow",)


def test_a_helper_that_only_shares_an_exercises_name_is_not_blamed():
    helper = "def reflect(n, d, twice):\n    return d - twice * dot(d, n) * n\n"
    source = find("count_bounces", "off-by-one").source.replace(
        "reflect(ray.direction, hit.normal)", "reflect(hit.normal, ray.direction, 2)"
    )
    result = evaluate("count_bounces", define("count_bounces", helper + source), search=False)
    assert (result.diagnoses, result.blamed) == (("off-by-one",), ())


def test_a_later_exercise_cannot_be_left_blank_to_answer_an_earlier_one():
    source = "def reflect_all(d, n): raise NotImplementedError\n"
    source += "def f(d, n): return Vec3(*reflect_all(np.array([d]), np.array([n]))[0])"
    assert evaluate("reflect", define("f", source), right_helpers=EXERCISES).score == 0
