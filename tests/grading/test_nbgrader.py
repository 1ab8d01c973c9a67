"""Real nbgrader releases and autogrades the exported course."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from grading.handins import invoke, shipped
from rtedu.checks import EXERCISES
from rtedu.classroom.workspace import notebooks

pytestmark = pytest.mark.xdist_group("grading-nbgrader")

NAMES = [path.stem for path in notebooks("solutions")]
WHOLE = os.environ.get("RTEDU_WHOLE_COURSE")
AUTOGRADED = NAMES if WHOLE else ["04_gamma"]


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    result = subprocess.run(command, cwd=course, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr


def code(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("nbgrader")
    assert invoke("export", "nbgrader", course).exit_code == 0
    nbgrader(course, "generate_assignment", "*" if WHOLE else AUTOGRADED[0])
    return course


@pytest.mark.parametrize("name", NAMES)
def test_an_assignment_has_the_courses_points(course, name):
    cells = nbformat.read(course / "source" / name / f"{name}.ipynb", 4).cells
    possible = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)
    assert possible == sum(e.points for e in EXERCISES.values() if e.lesson == name[:2])


@pytest.mark.parametrize("name", AUTOGRADED)
def test_the_release_has_the_code_of_the_exercise_notebook(course, name):
    assert code(course / "release" / name / f"{name}.ipynb") == code(shipped("exercises", name))


@pytest.mark.parametrize("name", AUTOGRADED)
def test_solutions_get_full_marks_and_stubs_none(course, name):
    for student, folder in ("solved", "source"), ("stubs", "release"):
        shutil.copytree(course / folder / name, course / "submitted" / student / name)
    nbgrader(course, "autograde", name)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        solved, stubs = (book.find_submission(name, student) for student in ("solved", "stubs"))
        assert solved.score == solved.max_score > 0 and stubs.score == 0


def test_a_lecturers_own_files_are_kept(tmp_path):
    (config := tmp_path / "nbgrader_config.py").write_text("# mine\n")
    result = invoke("export", "nbgrader", tmp_path)
    assert config.read_text() == "# mine\n" and "load_subconfig" in result.stdout
