"""What each exported form of a course needs, if it is to give the right marks."""

import sys
from pathlib import Path
from subprocess import DEVNULL

import nbformat
import pytest
from course.courses import edit, make_course

from grading.handins import RIGHT, invoke, notebook, write
from rtedu.classroom.export import autograder
from rtedu.classroom.grading.confinement import starting


@pytest.mark.parametrize(
    "limit, megabytes", [(768 * 2**20, 505), (6 * 2**30, 2000), ("max", 2000), (2**63, 2000)]
)
def test_a_notebook_gets_no_more_memory_than_its_container_can_spare(
    limit, megabytes, tmp_path, monkeypatch
):
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr(autograder, "MEMORY_LIMITS", [tmp_path / "absent", tmp_path / "limit"])
    assert autograder.notebook_memory(2000) == megabytes


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ranks processes so")
def test_a_kernel_is_the_first_to_be_ended_if_memory_runs_out():
    with (
        starting.own_folder() as folder,
        starting.running("builtins:input", folder, stderr=DEVNULL) as process,
    ):
        assert Path(f"/proc/{process.pid}/oom_score_adj").read_text() == "1000\n"


@pytest.mark.slow
def test_an_nbgrader_assignment_has_the_data_that_its_notebook_opens(tmp_path, monkeypatch):
    course = write(make_course(tmp_path / "course"), {"data/greys.txt": b"0.18"})
    solution = nbformat.read(path := course / "solutions/04_gamma.ipynb", 4)
    opens = 'from pathlib import Path\n\ngrey = Path("../data/greys.txt").read_text()'
    solution.cells.append(nbformat.v4.new_code_cell(opens))
    nbformat.write(solution, path)
    assert invoke("export", "nbgrader", tmp_path / "out", "--course", course).exit_code == 0
    monkeypatch.chdir(tmp_path / "out/source/04_gamma")
    exec(nbformat.read("04_gamma.ipynb", 4).cells[-1].source, names := {})
    assert names["grey"] == "0.18"


@pytest.mark.slow
def test_a_class_is_not_graded_on_the_recorded_inputs_that_it_was_given(tmp_path):
    course, copy = make_course(tmp_path / "course"), tmp_path / "copy"
    edit(course / "course.toml", 'to_linear = true\nluminance = ["unseen colours"]\n', "")
    assert invoke("course", "release", course, "-o", copy).exit_code == 0
    write(tmp_path, {"in/a.ipynb": notebook(*RIGHT)})
    result = invoke("grade", tmp_path / "in", "-o", tmp_path / "out", "--course", copy)
    assert "a students' copy" in result.stderr and not (tmp_path / "out").exists()
