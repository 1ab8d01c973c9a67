"""Making a workspace, finding it again, and checking it."""

import re
from pathlib import Path

import nbformat
import pytest

from course.courses import edit, run
from rtedu.classroom.grading import commands
from rtedu.classroom.lab import EXTENSIONS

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


def test_lab_goes_on_with_a_renamed_notebook_and_init_gives_a_fresh_one(lab, tmp_path):
    lab()
    given = tmp_path / "rtedu-course/exercises/00_rays.ipynb"
    text = given.read_text("utf-8").replace("raise NotImplementedError", "return 0")
    given.with_name("my week1.ipynb").write_text(text, "utf-8")
    given.unlink()
    given.with_name("01_colours.ipynb").unlink()
    said = lab()[0]
    assert "lacked: exercises/01_colours.ipynb\n" in said and not given.exists()
    assert "Added 1 notebook" in run("init").stdout and given.exists()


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


def test_rtedu_check_starts_no_kernel_for_what_is_not_begun(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no workspace here" in run("check").stderr
    run("init", "mine")
    monkeypatch.setattr("rtedu.classroom.grading.commands.check_work", None)
    result = run("check")
    assert result.exit_code == 1 and "No exercise has been begun" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("Next: read lesson 00")


def test_rtedu_check_lists_in_sentences_what_is_begun_or_asked_for(tmp_path, monkeypatch):
    run("init", tmp_path, "--language", "ja")
    monkeypatch.chdir(tmp_path / "exercises")
    edit(Path("04_gamma.ipynb"), "quarter_byte = ...", "quarter_byte = 'much'")
    said = run("check").stdout
    assert re.search(r"04 +quarter_byte +0 / 1 +.*[ぁ-ん]", said) and "to_bytes" in said
    assert not re.search("wrong-type|not-attempted|mirror_color", said)

    asked = []
    monkeypatch.setattr(commands, "check_work", lambda paths, _: asked.extend(paths) or 1 / 0)
    run("check", "3", "03", "reflect", "03_mirror", "../lessons/03_mirror.ipynb")
    assert asked == [tmp_path.resolve() / "exercises/03_mirror.ipynb"]


@pytest.mark.parametrize("command", ["lab", "check", "grade", "course new", "export nbgrader"])
def test_help_names_no_type_of_pythons(command):
    assert not re.search(r"<(path|str|list)", run(*command.split(), "--help").stdout)
