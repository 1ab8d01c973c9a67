"""Every answer in the corpus gets the verdict that it is filed under.

Set RTEDU_WHOLE_CORPUS=1 to run them all. Otherwise the costly exercises run their first few.
"""

import os

import pytest

from checks.corpus import CORPUS
from rtedu import evaluate
from rtedu.checks import EXERCISES

# How many right answers, and how many wrong ones, the usual run tries.
COSTLY = {
    **dict.fromkeys(["first_path_color", "path_color", "whitted_color"], (3, 6)),
    **dict.fromkeys(["cosine_hemisphere", "roulette_color", "towards_sphere"], (2, 4)),
    "random_facet": (2, 2),
    **dict.fromkeys(["Varnish", "PathTracer", "Phong", "my_material", "cloud_color"], (2, 3)),
}
GENERAL = {"mismatch", "exception", "no-return", "wrong-arguments", "library-function"}


def kin(exercise, right):
    return [entry for entry in CORPUS if entry.exercise == exercise and entry.right == right]


def chosen(entry):
    place = kin(entry.exercise, entry.right).index(entry)
    cheap = entry.exercise not in COSTLY or place < COSTLY[entry.exercise][not entry.right]
    return cheap or os.environ.get("RTEDU_WHOLE_CORPUS") == "1"


@pytest.mark.parametrize("entry", list(filter(chosen, CORPUS)), ids=str)
def test_the_answer_gets_its_verdict(entry, capfd):
    answer = entry.answer()
    result = evaluate(entry.exercise, answer, search=False)

    assert set(result.diagnoses) == entry.diagnoses, result.message
    assert result.passed == entry.right == (result.score == 1)
    if entry.label.endswith("starter"):
        assert result.score == 0
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("exercise", list(EXERCISES))
def test_each_exercise_has_other_right_methods_and_three_diagnoses(exercise):
    diagnoses = {name for entry in kin(exercise, False) for name in entry.diagnoses}
    assert len(kin(exercise, True)) >= 3
    assert len(diagnoses - GENERAL) >= 3
