import os
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from typer.testing import CliRunner

from rtedu import load_scene, render, tracers
from rtedu.cli import app
from rtedu.engine.film import Film

ROOT = Path(__file__).parents[1]


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_render_passes_on_every_option(tmp_path):
    options = "--tracer uniform_path --size 12x5 --samples 3 --seed 4 --sampler sobol".split()
    assert run("render", "furnace", "-o", tmp_path / "a.npy", *options).exit_code == 0
    scene = load_scene("furnace")
    settings = {"width": 12, "height": 5, "samples": 3, "seed": 4, "sampler": "sobol"}
    expected = render(scene, tracers.uniform_path, **settings)
    assert np.array_equal(np.load(tmp_path / "a.npy"), expected.pixels)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("nowhere -o a.png", "no such file"),
        ("box -o a.jpg", ".png, .ppm, .npy"),
        ("box -o missing/a.png", "no folder"),
        ("box -o a.png --size 640", "like 640x480"),
        ("box -o a.png --size 99999x99999", "8,192"),
        ("box -o a.png --samples 0", "samples must be"),
        ("box -o a.png --gamma 0", "--gamma must be positive"),
        ("box -o a.png --sampler halton", "random or sobol"),
        ("box -o a.png --tracer best", "first_path"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("render", *arguments.split())
    assert result.exit_code == 1 and cause in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_ctrl_c_saves_the_whole_samples_taken_so_far(tmp_path, monkeypatch):
    add = Film.add

    def interrupted_in_the_third_pass(film, samples, **options):
        if film.samples >= 2:
            options["progress"] = lambda count: signal.raise_signal(signal.SIGINT)
        add(film, samples, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Film, "add", interrupted_in_the_third_pass)
        result = run("render", "box", "-o", tmp_path / "a.npy", "--size", "40x30")
    taken = int(re.search(r"so far, with (\d+) of 64 samples", result.stdout)[1])
    expected = render(load_scene("box"), width=40, samples=taken)
    assert result.exit_code == 130 and np.array_equal(np.load(tmp_path / "a.npy"), expected.pixels)


def test_init_restores_what_is_missing_and_overwrites_nothing(tmp_path):
    assert run("init", tmp_path).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"lessons", "exercises"}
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


def test_lab_opens_the_course_map_of_a_new_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", given.extend)
    assert run("lab", "--port=8890").exit_code == 0
    assert given == ["--LabApp.default_url=/lab/tree/lessons/course_map.ipynb", "--port=8890"]
    assert Path.cwd().name == "rtedu-course" and Path("lessons/course_map.ipynb").is_file()


def test_importing_and_asking_for_help_load_nothing_heavy():
    code = "import sys, rtedu.cli; rtedu.cli.app(['--help'], standalone_mode=False);"
    code += "print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    heavy = b"numba scipy matplotlib ipywidgets anywidget IPython nbclient nbformat".split()
    assert b"rtedu.cli" in loaded.split() and not set(heavy) & set(loaded.split())


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    (site / "rtedu/course/lessons/from_the_wheel.ipynb").touch()

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "check": True}
    for command in "init 講義 --solutions", "render box -o box.png --size 8x6":
        subprocess.run([sys.executable, "-m", "rtedu", *command.split()], **outside)

    def notebooks(root):
        folders = "lessons", "exercises", "solutions"
        return {f"{f}/{path.name}" for f in folders for path in (root / f).glob("*.ipynb")}

    assert notebooks(tmp_path / "講義") == notebooks(ROOT) | {"lessons/from_the_wheel.ipynb"}
    assert (tmp_path / "box.png").exists()
    sources = {path.relative_to(ROOT) for path in (ROOT / "rtedu").rglob("*.[jct][so]*")}
    assert sources and all((site / path).exists() for path in sources)
