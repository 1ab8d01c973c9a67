"""Making a workspace, finding it again, and what it shows of the learner's progress."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest

from course.courses import run
from rtedu import check
from rtedu.checks import EXERCISES, CheckFailed
from rtedu.checks.registry import by_lesson
from rtedu.classroom.course_map import progress
from rtedu.classroom.lab import EXTENSIONS
from rtedu.classroom.standing import next_step
from rtedu.courses.record import PASSED, TRIED

OURS = "--LabApp.default_url=/lab/tree/lessons/course_map.ipynb", EXTENSIONS


def test_init_restores_what_is_missing_and_overwrites_nothing(tmp_path):
    assert run("init", tmp_path).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} - {"data"} == {
        "lessons",
        "exercises",
        ".rtedu",
    }
    work, lost = tmp_path / "exercises/03_mirror.ipynb", tmp_path / "lessons/00_rays.ipynb"
    work.write_text("my work")
    lost.unlink()
    assert run("init", tmp_path, "--solutions").exit_code == 0
    assert work.read_text() == "my work" and lost.exists()
    assert (tmp_path / "solutions/03_mirror.ipynb").exists()


def test_init_lists_the_notebooks_that_differ_but_not_those_that_were_only_run(tmp_path):
    assert "differ" not in run("init", tmp_path).stdout
    only_run, older = tmp_path / "lessons/01_colours.ipynb", tmp_path / "lessons/04_gamma.ipynb"
    notebook = nbformat.read(only_run, 4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="hello")]
    notebook.cells.append(nbformat.v4.new_code_cell(""))  # as Shift+Enter on the last cell leaves
    nbformat.write(notebook, only_run)
    older.write_bytes(older.read_bytes().replace(b"Gamma", b"Gama"))
    (tmp_path / "exercises/00_rays.ipynb").write_text("{cut off")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    listed = re.findall(r"^  (.*)", run("init", tmp_path).stdout, re.M)
    assert listed == ["lessons/04_gamma.ipynb", "exercises/00_rays.ipynb"]
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Runs `rtedu lab` in a folder. Gives what it said, where it ended up, and Lab's options."""
    given = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", given.append)

    def lab(*words, within=""):
        monkeypatch.chdir(tmp_path / within)
        result = run("lab", *words)
        return result.output, Path.cwd().relative_to(tmp_path).as_posix(), given and given.pop()

    return lab


def test_lab_makes_a_workspace_once_and_then_finds_it_from_anywhere_in_it(lab, tmp_path):
    said, where, options = lab("--port=8890")
    assert "Made a new" in said and where == "rtedu-course" and options == [*OURS, "--port=8890"]
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    for words, within in [
        ((), ""),
        ((), "rtedu-course"),
        ((), "rtedu-course/exercises"),
        (("rtedu-course",), "rtedu-course"),
        (("rtedu-course/exercises/03_mirror.ipynb",), ""),
    ]:
        said, where, _ = lab(*words, within=within)
        assert "Reopened" in said and where == "rtedu-course"
    assert before == {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}


@pytest.mark.parametrize(
    "words", ["--no-browser mine", "mine --no-browser", "--port 8890 mine -y", "--ip=::1 mine"]
)
def test_the_workspace_may_stand_anywhere_among_the_options(lab, tmp_path, words):
    _, where, options = lab(*words.split())
    assert where == "mine" and options == [*OURS, *(w for w in words.split() if w != "mine")]
    assert lab("--port", "8890")[1] == "mine" and len(list(tmp_path.iterdir())) == 1


def test_lab_does_not_guess_between_two_workspaces(lab):
    lab("a"), lab("b")
    said, _, options = lab()
    assert "a, b" in said and not options


def old_workspace(folder):
    """As the first release left it: no settings, no record, and a map with no progress."""
    run("init", folder)
    shutil.rmtree(folder / ".rtedu")
    notebook = nbformat.read(path := folder / "lessons/course_map.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if not cell.metadata.get("tags")]
    nbformat.write(notebook, path)
    notebook = nbformat.read(path := folder / "exercises/03_mirror.ipynb", 4)
    shown = nbformat.v4.new_output("display_data", {"text/plain": "a verdict"})
    error = nbformat.v4.new_output("error", ename="CheckFailed", evalue="", traceback=[])
    for cell in notebook.cells:
        if cell.source.startswith("def mirror_color"):
            cell.source = cell.source.replace("raise NotImplementedError", "return scene.sky")
        if 'check("' in cell.source:
            cell.outputs = [shown] if "reflect" in cell.source else [shown, error]
    nbformat.write(notebook, path)


def test_a_workspace_of_the_first_release_opens_unchanged_with_its_progress(lab, tmp_path):
    old_workspace(tmp_path / "old")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    said, where, _ = lab(within="old/lessons")
    assert "Reopened" in said and where == "old" and "fix `mirror_color`" in said
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    assert progress().states == {"reflect": PASSED, "mirror_color": TRIED, "count_bounces": "blank"}

    assert "delete lessons/course_map.ipynb" in said
    Path("lessons/course_map.ipynb").unlink()
    assert "delete" not in lab(within="old")[0]
    nbformat.validate(notebook := nbformat.read("lessons/course_map.ipynb", 4))
    [page] = [o.data["text/html"] for cell in notebook.cells for o in cell.get("outputs", ())]
    assert 'href="../exercises/03_mirror.ipynb"' in page and f"1 of {len(EXERCISES)}" in page


def test_a_check_is_on_the_map_before_its_notebook_is_saved(tmp_path, monkeypatch):
    def right(d, n):
        return d - 2 * sum(d * n) * n

    run("init", tmp_path, "--solutions")
    monkeypatch.chdir(tmp_path / "solutions")
    check("reflect", right)
    assert progress().states == {}
    monkeypatch.chdir(tmp_path / "exercises")
    with pytest.raises(CheckFailed):
        check("reflect", lambda direction, normal: direction)
    assert progress().states == {"reflect": TRIED}
    check("reflect", right)
    assert progress().states == {"reflect": PASSED}


def test_rtedu_check_starts_no_kernel_for_what_is_not_begun(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no workspace here" in run("check").stderr
    run("init", "mine")
    monkeypatch.setattr("rtedu.classroom.grading.commands.check_work", None)
    result = run("check")
    assert result.exit_code == 1 and result.stdout.count("not-attempted") == len(EXERCISES)
    assert result.stdout.splitlines()[-1].startswith("Next: read lesson 00")


def test_the_next_step_goes_on_from_the_furthest_lesson_and_comes_back_for_the_rest():
    lessons = by_lesson()
    assert next_step({}).notebook == "lessons/00_rays.ipynb"
    states = dict.fromkeys(lessons["03"], PASSED) | {"flat_color": TRIED}
    assert next_step(states).notebook == "lessons/04_gamma.ipynb"
    step = next_step(states | {"to_bytes": TRIED})
    assert (step.exercise, step.notebook) == ("to_bytes", "exercises/04_gamma.ipynb")
    everything = dict.fromkeys(EXERCISES, PASSED)
    assert next_step(everything | {"flat_color": TRIED}).exercise == "flat_color"
    assert next_step(everything).notebook is None
