import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from rtedu.classroom import workspace
from rtedu.classroom.export import site
from rtedu.cli import app

ROOT = Path(__file__).parents[1]


def export(directory, *options):
    return CliRunner().invoke(app, ["export", "html", str(directory), *options])


@pytest.fixture
def unexecuted(monkeypatch):
    monkeypatch.setattr(site, "execute", lambda path: nbformat.read(path, 4))


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An empty course in place of the real one."""
    for folder in "lessons", "exercises":
        (tmp_path / "course" / folder).mkdir(parents=True)
    monkeypatch.setattr(workspace, "COURSE", tmp_path / "course")
    return tmp_path / "course"


def test_a_lesson_has_its_pictures_and_stills_and_its_exercises_their_targets(course, tmp_path):
    for folder in "lessons", "exercises":
        shutil.copy(ROOT / folder / "01_colours.ipynb", course / folder)
    assert export(tmp_path / "site").exit_code == 0
    lesson, exercises = (
        (tmp_path / "site" / folder / "01_colours.html").read_text("utf-8")
        for folder in ("lessons", "exercises")
    )
    assert re.search(r'<figure><img src="data:image/png[^>]* alt="[^"]+"[^>]*><figcaption>', lesson)
    assert all(re.search(r' alt="[^"]', tag) for tag in re.findall("<img[^>]*>", lesson))
    assert "<pre>sphere 3, at t = " in lesson and "Speaker notes" not in lesson
    assert "<img" in exercises and "NameError" not in exercises and "<figure>" not in exercises


def test_printed_text_stays_text_and_a_failing_lesson_is_named(course, tmp_path):
    def write(code):
        cells = [new_markdown_cell("# A < B"), new_code_cell(code)]
        nbformat.write(new_notebook(cells=cells), course / "lessons" / "00_a.ipynb")

    write("print('<b>', flush=True); print('more')")
    assert export(tmp_path / "site").exit_code == 0
    page = (tmp_path / "site/lessons/00_a.html").read_text("utf-8")
    assert "<pre>&lt;b&gt;\nmore\n</pre>" in page and "<title>A &lt; B" in page
    write("1 / 0")
    result = export(tmp_path / "site")
    assert result.exit_code == 1 and "00_a.ipynb stopped with ZeroDivisionError" in result.stderr


def test_every_link_leads_to_a_file_and_solutions_come_only_when_asked(unexecuted, tmp_path):
    for options in ["--solutions"], []:
        assert export(tmp_path, *options).exit_code == 0
        pages = {page: page.read_text("utf-8") for page in tmp_path.rglob("*.html")}
        assert len(pages) == 2 + 14 * (3 if options else 2)
        assert any("BEGIN SOLUTION" in text for text in pages.values()) == bool(options)
        for page, text in pages.items():
            for target in re.findall(r'(?:href|src)="(?!data:|#)([^"?]+)', text):
                assert (page.parent / target).is_file(), (page, target)


def test_a_page_of_someone_elses_is_not_replaced(unexecuted, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = export(tmp_path)
    assert result.exit_code == 1 and "index.html was not written by rtedu" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
