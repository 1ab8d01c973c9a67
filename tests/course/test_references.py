"""A reference is never taken for the answer, and the answer never takes the reference's place."""

import json

import nbformat
import pytest

from course.courses import RECIPE, run
from rtedu import evaluate
from rtedu.checks import EXERCISES

BY_RULE = RECIPE.replace("Cases,", "Rules, Wrong,").replace(
    "Cases(luminance, parts, mistakes)",
    'Rules(parts["colours"], {"a": lambda y, c: None if abs(y - luminance(c)) < 1e-9 else '
    'Wrong("red-for-blue", "")})',
)
RIGHT = "def luminance(c):\n    return 0.2126 * c.x + 0.7152 * c.y + 0.0722 * c.z"
SWAPPED = "WEIGHTS = Vec3(0.0722, 0.7152, 0.2126)\ndef luminance(c):\n    return dot(c, WEIGHTS)"
WRAPPED = "theirs = luminance\ndef luminance(c):\n    return theirs(c)"


@pytest.fixture(autouse=True)
def forgotten_afterwards():
    yield
    EXERCISES.pop("luminance", None)


@pytest.mark.parametrize("recipe", [RECIPE, BY_RULE], ids=["cases", "rules"])
@pytest.mark.parametrize(
    "cell, diagnosis",
    [
        ("", "not-attempted"),
        (RIGHT, None),
        (SWAPPED, "red-for-blue"),
        (WRAPPED, "library-function"),
    ],
    ids=["none", "right", "swapped", "wrapped"],
)
def test_in_one_namespace(recipe, cell, diagnosis):
    exec(recipe, names := {"__name__": "__main__"})
    exec(cell, names)
    assert evaluate("luminance", names["luminance"]).diagnosis == diagnosis


def test_a_helper_may_be_defined_after_the_exercise_is_registered():
    exec(RECIPE.replace("dot(color,", "later(color,") + "later = dot", {"__name__": "__main__"})
    exec(RIGHT, names := {})
    assert evaluate("luminance", names["luminance"]).passed


def test_a_reference_from_the_library_is_no_answer():
    exec(
        RECIPE.replace("Cases(luminance,", "Cases(length,").replace("dot\n", "length\n"),
        names := {},
    )
    assert evaluate("luminance", names["length"]).diagnosis == "library-function"


def test_in_grading(tmp_path):
    (tmp_path / "weights.py").write_text(RECIPE)
    patch = "import weights\nfrom rtedu import *\nweights.WEIGHTS = Vec3(0.0722, 0.7152, 0.2126)"
    notebooks = {
        "only the cell": ([RECIPE], False),
        "imported": (["from weights import luminance", 'check("luminance", luminance)'], False),
        "answered above the cell": ([RIGHT, RECIPE], True),
        "changes the reference": ([patch, SWAPPED], False),
    }
    for name, (cells, _) in notebooks.items():
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    paths = {str(tmp_path / f"{name}.ipynb"): passes for name, (_, passes) in notebooks.items()}
    result = run("check", *paths, "--json", "--exercises", tmp_path / "weights.py")
    entries = [each for each in json.loads(result.stdout)["exercises"] if each["id"] == "luminance"]
    assert {entry["source"]: entry["points"] == 2 for entry in entries} == paths
