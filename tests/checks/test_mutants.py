"""A seeded part of the solutions' mutants. For all: python tests/checks/mutants.py"""

import pytest

from checks import mutants
from checks.corpus import define, find
from rtedu import evaluate
from rtedu.checks import EXERCISES, Cases, Exercise

SLOW = {"Renders", "Sampler", "Cones", "Pictures"}


@pytest.mark.parametrize("name", mutants.SURVIVORS)
def test_no_wrong_mutant_passes(name):
    slow = any(type(test).__name__ in SLOW for test in EXERCISES[name].tests)
    assert mutants.holes(EXERCISES[name], 4 if slow else 12) == []


def test_a_check_with_a_hole_is_found_out():
    never_past_a_hemisphere = Cases(EXERCISES["cap_solid_angle"].right_answer, {"none": [(0.0,)]})
    weak = Exercise("cap_solid_angle", "06", "half_angle", [never_past_a_hemisphere])
    assert mutants.holes(weak)


@pytest.mark.parametrize("offset", ["1e-6", "0.003", "0.01"])
def test_a_shadow_rays_offset_passes_whatever_the_seed(offset):
    answer = define("in_shadow", find("in_shadow").source.replace("1e-4", offset))
    assert all(evaluate("in_shadow", answer, seed=s, search=False).passed for s in range(12))
