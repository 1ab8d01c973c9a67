"""A seeded part of the solutions' mutants. For all: python tests/checks/mutants.py"""

import pytest

from checks import mutants
from checks.corpus import define, edited, find
from rtedu import evaluate
from rtedu.checks import EXERCISES, Cases, Exercise
from rtedu.checks.marking import verdict

SLOW = {"Renders", "Sampler", "Cones", "Pictures", "Lawful", "Work"}
LATE = "0.8 if depth > 11 else 1.0"
# Edits of the corpus's plain answers that go wrong only on inputs of a special sort.
SUBTLE = [
    ("mirror_color", "0.001 * hit.normal", "0.001 * ray.origin"),
    ("mirror_color", "100", "200"),
    ("count_bounces", "1e-4 * hit.normal", "1e-4 * ray.origin"),
    ("orthonormal_basis", "Vec3(1, 0, 0)", "Vec3(1, 2, 0)"),
    ("path_color", "return Vec3(0, 0, 0)", "return scene.sky"),
    ("whitted_color", "bent, rng, depth + 1", "bent, rng, depth"),
    ("whitted_color", "max(0, dot(n, probe.direction))", "dot(n, probe.direction)"),
    ("whitted_color", "\n    return s.color * color + s.emission", "\n    return s.color * color"),
    ("roulette_color", "Vec3(0, 0, 0)", "Vec3(1, 1, 1)"),
    ("roulette_color", "0.8", LATE, "rng.random()", "(u := rng.random())",
     "/ q", "/ (1 - u if q < 1 else 1.0)"),
    ("World", "math.inf", "100"),
    ("PathTracer", "100: return Vec3(0, 0, 0)", "100: return self.sky"),
    ("hit_triangle", "t <= 0", "t < 0"),
    ("hit_triangle", "approach == 0", "abs(approach) < 1e-4"),
    ("sky_pdf", " % columns", ""),
    ("Phong", "1 / (self.n + 1)", "1 / (self.n + 0.5)"),
    ("my_material", "self.paint.evaluate(hit, o, i)", "1 / hit.color / math.pi"),
    ("cloud_color", "return Vec3(0, 0, 0)", "return Vec3(1, 1, 1)"),
]  # fmt: skip


@pytest.mark.parametrize("name", mutants.SURVIVORS)
def test_no_wrong_mutant_passes(name):
    slow = any(type(getattr(test, "test", test)).__name__ in SLOW for test in EXERCISES[name].tests)
    assert mutants.holes(EXERCISES[name], 4 if slow else 12) == []


@pytest.mark.parametrize("case", SUBTLE, ids=lambda case: f"{case[0]}: {case[-1].strip()}")
def test_a_subtle_mistake_does_not_pass(case):
    name, *edits = case
    answer = define(name, edited(find(name).source, edits))
    result = verdict(EXERCISES[name], answer, 0, 10, explain=False)
    assert not result.passed
    assert result.diagnosis != "exception" or name == "sky_pdf"


def test_a_check_with_a_hole_is_found_out():
    never_past_a_hemisphere = Cases(EXERCISES["cap_solid_angle"].right_answer, {"none": [(0.0,)]})
    weak = Exercise("cap_solid_angle", "06", "half_angle", [never_past_a_hemisphere])
    assert mutants.holes(weak)


@pytest.mark.parametrize("offset", ["1e-6", "0.003", "0.01"])
def test_a_shadow_rays_offset_passes_whatever_the_seed(offset):
    answer = define("in_shadow", find("in_shadow").source.replace("1e-4", offset))
    assert all(evaluate("in_shadow", answer, seed=s, search=False).passed for s in range(12))
