"""Each student's own picture, or their own tracer's, with names and without."""

import io
import re

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest

from grading.handins import Graded, notebook, rtedu, write
from rtedu import Camera, Material, Scene, Sphere, Vec3
from rtedu.checks import EXERCISES
from rtedu.classroom.grading.kernel.portraits import portrait
from rtedu.classroom.grading.ledger import Ledger
from rtedu.classroom.grading.submissions import Student

pytestmark = pytest.mark.xdist_group("grading-gallery")

COLORS = Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)
SPHERES = [Sphere(Vec3(x - 2, 0, 0), 0.4, COLORS[x % 3], Material(x % 2)) for x in range(5)]
SCENE = Scene(SPHERES, Camera(Vec3(0, 0, 8), Vec3(0, 0, 0)), Vec3(1, 1, 1))
# An exercise of a lecturer's, which any answer passes.
PROJECT = b"""
from rtedu.checks import Exercise, register
class Anything:
    names = ("all",)
    def run(self, trial):
        yield None
register(Exercise("showpiece", "extra", "", [Anything()]))
"""
IMPORTS = "from rtedu import *\nfrom rtedu.checks.projects import Project"
# The path is one that only the student's own computer has.
LOADS = r"def my_scene(): return load_scene(r'C:\course\exercises\my_scene.toml')"
GREEN = "def green(scene, ray, rng, depth=0): return Vec3(0, 1, 0)"


def signed_png():
    (signature := PIL.PngImagePlugin.PngInfo()).add_text("Author", "painter")
    picture = PIL.Image.new("RGB", (1500, 700), (10, 20, 200))
    picture.save(file := io.BytesIO(), "png", pnginfo=signature)
    return file.getvalue()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("gallery")
    files = {
        "in/builder/08.ipynb": notebook(IMPORTS, LOADS),
        "in/forgetful/08.ipynb": notebook(IMPORTS, "wood = load_image('wood.png')", LOADS),
        "in/painter/x.ipynb": notebook(
            IMPORTS,
            "import matplotlib.image\nscene = load_scene('box')",
            "matplotlib.image.imsave('final.png', render(scene).pixels)",
            "def showpiece(): return Project(scene, picture='final.png', validation='<i>Furnace')",
        ),
        "in/painter/final.png": signed_png(),
        "in/tracer/x.ipynb": notebook(
            IMPORTS,
            GREEN,
            "render(load_scene('box'), green).tone_mapped().save('showpiece.png')",
            "scene = load_scene('box').with_shapes([Mesh('meshes/own.obj')])",
            r"Mesh('/Users/' + 'me/Own.OBJ'), load_image('C:\\' + 'sky.png')",
            "def showpiece(): return Project(scene, green)",
        ),
        "in/tracer/sky.png": signed_png(),
        "in/tracer/own.obj": b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    }
    write(root, files | {"project.py": PROJECT})
    SCENE.save(root / "in/builder/my_scene.toml")
    run = rtedu("grade", "in", "-o", "out", "--exercises=project.py", cwd=root)
    assert run.returncode == 0, run.stderr
    return Graded(root / "out")


def picture_of(graded, name):
    page = (graded.folder / "gallery.html").read_text("utf-8")
    return graded.folder / re.search(f'src="([^"]*)" alt="The scene by {name}"', page)[1]


def test_a_scene_beside_the_notebook_is_graded_and_its_tracer_is_named(graded):
    assert graded.points("builder", ["my_scene"]) == [EXERCISES["my_scene"].points]
    assert "with the library's path" in graded.text("builder")
    assert "my_scene.toml was not handed in" in graded.rows["forgetful"]["attention"]
    assert "wood.png was not handed in" in graded.rows["forgetful"]["attention"]
    shown = re.findall(
        r'alt="The scene by (\w+)', (graded.folder / "class.html").read_text("utf-8")
    )
    assert shown == ["builder", "painter", "tracer"]
    assert graded.rows["builder"]["manual_points"] == ""


def test_a_path_of_the_students_own_computer_leads_to_the_file_that_was_handed_in(graded):
    assert "first error" not in graded.text("tracer")


def test_a_picture_that_was_handed_in_is_shown_at_full_size(graded):
    pixels = np.asarray(PIL.Image.open(picture_of(graded, "painter")))
    assert pixels.shape == (700, 1500, 3) and (pixels == (10, 20, 200)).all()
    assert "&lt;i&gt;Furnace" in (graded.folder / "gallery.html").read_text("utf-8")


def test_without_one_the_students_own_tracer_renders(graded):
    assert (np.asarray(PIL.Image.open(picture_of(graded, "tracer"))) == (0, 255, 0)).all()
    assert "the notebook's own green" in graded.text("tracer")


def test_the_folder_for_the_vote_names_nobody(graded):
    files = list((graded.folder / "gallery").iterdir())
    assert len(files) == 4
    for path in files:
        assert not re.search(b"builder|painter|tracer", path.name.encode() + path.read_bytes())


def test_numbers_stay_when_a_late_student_is_added_and_when_names_change():
    entries, ledger = [(Student("A", str(n)), "my_scene") for n in range(30)], Ledger()
    first = ledger.gallery_numbers(entries[1:])
    ledger.students = [Student("B", str(n)) for n in range(30)]
    second = ledger.gallery_numbers([(student, "my_scene") for student in ledger.students])
    assert all(second[("B", key), name] == number for ((_, key), name), number in first.items())
    assert sorted(second.values()) == list(range(1, 31))


def test_a_tracer_that_fails_is_replaced_and_that_is_said():
    made = portrait("my_scene", SCENE, lambda scene, ray, rng: scene.no_such_thing, {}, 60)
    assert (made.origin, made.tracer) == ("own tracer failed", "path")
