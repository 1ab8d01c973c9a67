"""The students' copy of a check gives the same verdicts, and holds no reference.

Set RTEDU_WHOLE_COURSE=1 to record every built-in exercise, and judge the whole corpus with it.
"""

import os
import pickle
import textwrap

import pytest
from checks.corpus import CORPUS, define, find

from course.courses import EVERY_KIND, RECIPE
from rtedu import evaluate
from rtedu.checks import EXERCISES
from rtedu.checks.handout.archive import load_exercise
from rtedu.checks.handout.portable import NotPortable
from rtedu.checks.handout.private import public
from rtedu.checks.handout.recorder import record
from rtedu.checks.handout.standins import ROUGH, Keys
from rtedu.checks.registry import load_exercises

QUICK = ["quarter_byte", "reflect", "to_bytes", "flat_color", "rational_integral"]
# These laws watch the reference's rays, or give it new inputs. A copy says what it can without.
SAID_BY_A_COPY = {
    "in_shadow: wrong-start": {"constant"},
    "count_bounces: ray-repeated": {"mismatch"},
    "reflect_all: rows-mixed": {"mismatch"},
}


@pytest.mark.parametrize("name", EXERCISES if os.environ.get("RTEDU_WHOLE_COURSE") else QUICK)
def test_a_built_in_exercise_is_judged_as_well_by_its_copy(name):
    files, _ = record(EXERCISES[name], find(name).answer(), list(EXERCISES.values()))
    copy = load_exercise(files)
    for entry in (entry for entry in CORPUS if entry.exercise == name):
        result = evaluate(copy, entry.answer(), search=False)
        assert result.passed == entry.right, f"{entry}\n{result.message}"
        expected = SAID_BY_A_COPY.get(str(entry), entry.diagnoses)
        assert set(result.diagnoses) == expected, f"{entry}\n{result.message}"


def load(folder, source):
    (folder / "solutions/checks").mkdir(parents=True)
    (folder / "solutions/checks/mine.py").write_text(textwrap.dedent(source))
    return load_exercises(folder)


@pytest.fixture(scope="module")
def lecturers(tmp_path_factory):
    return load(tmp_path_factory.mktemp("kinds"), EVERY_KIND)


# For each: a right answer, an edit that makes it wrong, and the diagnosis of that.
ANSWERS = {
    "luminance": ("lambda c: 0.2126 * c.x + 0.7152 * c.y + 0.0722 * c.z", "0.2126", "0.2", None),
    "ease": ("lambda t: t * t * (3 - 2 * t)", "t * t * (3 - 2 * t)", "t", "linear"),
    "halfway": ("lambda a, b: normalize(a + b)", "normalize", "", "not-halfway"),
    "falloff": ("lambda d: 1 / (1 + d * d)", "d * d", "d", "too-bright"),
    "cubes": ("lambda n, rng: 2 * np.mean((2 * rng.random(n)) ** 3)", "2 * np", "np", "no-volume"),
    "fog": (
        "lambda s, r, rng: Vec3(1, 1, 1) * (math.exp(-h.t / 4) if (h := s.intersect(r)) else 0)",
        "-h.t / 4",
        "-h.t * 4",
        "times-four",
    ),
    "lobe": (
        "lambda n, rng: direction_about(n, rng.random() ** (1 / 3), 2 * math.pi * rng.random())",
        "1 / 3",
        "1 / 1",
        "too-wide",
    ),
    "openness": (
        "lambda s, r, rng: s.sky * (0.0 if s.intersect(r) is not None else 2 * rng.random())",
        "2 * rng",
        "rng",
        "halved",
    ),
}


def answer(source):
    return define("f", f"from rtedu.sampling import direction_about\nf = {source}")


@pytest.mark.parametrize("name", ANSWERS)
def test_every_kind_of_check_gives_verdicts_and_diagnoses_with_no_reference(lecturers, name):
    right, old, new, diagnosis = ANSWERS[name]
    files, _ = record(lecturers[name], answer(right), list(lecturers.values()))
    assert not any(b"hush" in contents for contents in files.values())
    copy = load_exercise(files)
    assert evaluate(copy, answer(right), seed=77).passed
    wrong = evaluate(copy, answer(right.replace(old, new)), seed=78)
    assert not wrong.passed and (diagnosis is None or diagnosis in wrong.diagnoses), wrong.message


def test_neither_a_reference_nor_its_recorded_results_pass_for_an_answer(lecturers):
    whole = lecturers["ease"]
    copy = load_exercise(record(whole, answer(ANSWERS["ease"][0]), [])[0])
    assert evaluate(copy, copy.tests[-1].reference).score == 0
    assert evaluate(whole, lambda t: whole.tests[0].reference(t)).diagnosis == "library-function"


def test_a_file_that_registers_its_exercise_can_be_put_among_the_checks(tmp_path):
    right = answer(ANSWERS["luminance"][0])
    files, _ = record(load(tmp_path, RECIPE)["luminance"], right, [])
    swapped = evaluate(load_exercise(files), lambda c: right(type(c)(c.z, c.y, c.x)))
    assert swapped.diagnosis == "red-for-blue" and b"WEIGHTS" not in files["exercise"]
    assert "luminance" not in EXERCISES


def test_a_private_parts_inputs_are_not_in_the_copy(lecturers):
    marked = pickle.dumps(0.987654321, 5)[-9:-1]
    whole, right = lecturers["ease"], answer(ANSWERS["ease"][0])
    assert marked in record(whole, right, [])[0]["exercise"]
    files, _ = record(public(whole, ["near the end"]), right, [])
    assert marked not in files["exercise"]
    result = evaluate(load_exercise(files), lambda t: right(t) if t < 0.9 else 0)
    assert result.passed and result.notes


def test_a_test_that_cannot_be_taken_apart_keeps_its_private_verdict_to_itself(lecturers):
    right = answer(ANSWERS["cubes"][0])
    files, _ = record(public(lecturers["cubes"], ["centred on the integral"]), right, [])
    result = evaluate(load_exercise(files), lambda n, rng: 2 * right(n, rng))
    assert result.passed and len(result.parts) == 2


@pytest.mark.parametrize(
    "rule, cause",
    [
        (
            "lambda got, x: None if double(got) == 4 * x else Wrong('no', '')",
            "depend on the answer",
        ),
        ("lambda got, x: None if __file__ else Wrong('no', '')", "__file__"),
    ],
)
def test_a_check_that_would_not_work_for_students_is_refused(tmp_path, rule, cause):
    source = f"""
        from rtedu.checks import Exercise, Rules, Wrong
        def double(x):
            return 2 * x
        EXERCISES = [Exercise("double", "01", "x", [Rules([(1.0,)], {{"a rule": {rule}}})])]
    """
    with pytest.raises(NotPortable, match=cause):
        record(load(tmp_path, source)["double"], lambda x: x + x, [])


def test_a_class_that_is_the_answer_is_never_handed_out(tmp_path):
    source = """
        from rtedu.checks import Exercise, Rules, Wrong
        class Lens:
            power = 2
        rule = lambda got: None if got.power == Lens.power else Wrong("no", "")
        EXERCISES = [Exercise("Lens", "01", "", [Rules([()], {"a rule": rule})])]
    """
    with pytest.raises(NotPortable, match="is a class"):
        record(load(tmp_path, source)["Lens"], type("Lens", (), {"power": 2}), [])


def test_an_input_is_found_though_another_machine_rounds_it_differently():
    here, there = (0.1 + 0.2, 1e-17), (0.3, -2e-17)
    assert Keys().of(here, ROUGH) == Keys().of(there, ROUGH) != Keys().of((0.31, 0.0), ROUGH)
