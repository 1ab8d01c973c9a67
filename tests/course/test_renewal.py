"""A corrected notebook reaches a workspace, unless the student has changed it.

`workspaces.tar.xz` holds four notebooks of a workspace, as each release's `rtedu init` made it.
"""

import shutil
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course.courses import edit, make_course, run
from rtedu.classroom.saved_work import saved_work
from rtedu.classroom.workspace import differing
from rtedu.courses.bundles import zipped
from rtedu.courses.workspace import Workspace

HERE = Path(__file__).parent
LESSON, EXERCISES = "lessons/04_gamma.ipynb", "exercises/04_gamma.ipynb"


def change(path, how):
    how(notebook := nbformat.read(path, 4))
    nbformat.write(notebook, path)


def only_run(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[new_output("stream", text="1")], execution_count=3)
            cell.metadata.update(trusted=True, scrolled=True)
        cell.source = cell.source.replace("\n", "\r\n")
    notebook.cells.append(new_code_cell(""))
    notebook.metadata.kernelspec.name = "another"


@pytest.mark.parametrize("release", ["b3ef212", "2bbb456", "2bbb456-ja"])
def test_a_workspace_of_a_release_is_renewed_but_for_the_students_work(release, tmp_path):
    with tarfile.open(HERE / "workspaces.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / release
    change(root / "lessons/course_map.ipynb", only_run)

    def work(notebook):
        shown = new_output("display_data", {"text/plain": "a verdict"})
        failed = new_output("error", ename="CheckFailed", evalue="", traceback=[])
        for cell in notebook.cells:
            if cell.source.startswith(("def reflect", "def mirror_color")):
                cell.source = cell.source.replace("raise NotImplementedError", "return 1")
            if 'check("' in cell.source:
                cell.outputs = [shown] if "reflect" in cell.source else [shown, failed]

    change(own := root / "exercises/03_mirror.ipynb", work)
    if release != "b3ef212":  # the first kept no record. The answer to `flat_color` was not saved
        (root / ".rtedu/progress").mkdir()
        for name in "reflect", "flat_color":
            (root / ".rtedu/progress" / name).write_text("passed")
    before = own.read_bytes()
    assert "lessons/course_map.ipynb" in run("init", root).stdout
    assert own.read_bytes() == before
    assert "course-map-welcome" in (root / "lessons/course_map.ipynb").read_text("utf-8")
    assert differing(root) == [own]
    states = {n: s for n, s in saved_work(Workspace(root)).states.items() if s != "blank"}
    assert states == {"reflect": "passed", "mirror_color": "tried"}


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """A workspace of a lecturer's course, whose lesson and exercises were then corrected."""
    home = tmp_path_factory.mktemp("renewal")
    run("init", home / "mine", "--course", course := make_course(home / "course"))
    edit(course / LESSON, "Tuesday", "Wednesday")
    edit(course / "solutions/04_gamma.ipynb", "# Exercises 04", "# Wednesday's exercises 04")
    return home / "mine"


@pytest.mark.parametrize(
    "how",
    [
        lambda notebook: notebook.cells.append(new_markdown_cell("my note")),
        lambda notebook: notebook.cells[1].update(source=notebook.cells[1].source + "  # mine"),
        lambda notebook: notebook.cells[1].metadata.update(slideshow={"slide_type": "notes"}),
        lambda notebook: notebook.cells.pop(),
        lambda notebook: notebook.cells.reverse(),
    ],
)
def test_any_change_keeps_a_notebook_and_to_run_it_is_none(versions, how, tmp_path):
    root = shutil.copytree(versions, tmp_path / "mine")
    change(root / LESSON, only_run)
    change(root / EXERCISES, how)
    before = (root / EXERCISES).read_bytes()
    assert LESSON in run("init", root).stdout
    assert "Wednesday" in (root / LESSON).read_text("utf-8")
    assert (root / EXERCISES).read_bytes() == before
    assert "Renewed" not in run("init", root).stdout


def test_a_students_copy_knows_its_own_notebooks_with_no_list(tmp_path):
    with tarfile.open(HERE.parent / "released/courses-2bbb456.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    mine = shutil.copytree(tmp_path / "release", tmp_path / "mine")
    newer = tmp_path / "release"
    with zipfile.ZipFile(newer / "course.rtedu") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files[LESSON] = files[LESSON].replace(b"Gamma", b"Wednesday")
    (newer / "course.rtedu").write_bytes(zipped(files))
    edit(mine / EXERCISES, "quarter_byte = ...", "quarter_byte = 64")
    assert run("init", mine, "--course", newer).exit_code == 0
    assert "Wednesday" in (mine / LESSON).read_text("utf-8")
    assert "quarter_byte = 64" in (mine / EXERCISES).read_text("utf-8")
