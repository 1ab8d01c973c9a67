"""The gallery has the picture that a student meant, and any other is named."""

import io
import re
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from grading.handins import Graded, invoke, notebook, write

pytestmark = pytest.mark.usefixtures("no_kernels")


def png(pixels, kind="png", **options):
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


GREY = np.full((2, 3, 3), 128, np.uint8)
MEANT, OTHER = png(GREY), png(GREY // 9)
PAGES = png(GREY, "tiff", save_all=True, append_images=[PIL.Image.new("RGB", (9, 9))])


def project(picture, more=""):
    return {"19.ipynb": notebook(f"{more}\ndef final_project(): Project(s, picture={picture!r})")}


CASES = {
    "in its folder": (
        project("renders/final.png") | {"renders/final.png": MEANT, "final.png": OTHER},
        "pictures that are not in the gallery: final.png",
    ),
    "from Windows": (
        project(r"C:\me\Out\final.png") | {"out/final.png": MEANT, "final.png": OTHER},
        "not in the gallery: final.png",
    ),
    "without its folder": (project("out/final.png") | {"final.png": MEANT}, "shows final.png for"),
    "as it is named": (project("./Final.PNG") | {"final.png": MEANT}, ""),
    "with a name added": (
        project("final.png") | {"Ann final (1).png": MEANT, "draft.png": OTHER},
        "shows Ann final (1).png for final.png; pictures that are not in the gallery: draft.png",
    ),
    "renamed, beside textures": (
        project("final.png", "load_image('wood.png'), load_image(f'sky{n}.png')")
        | {"s1234.png": MEANT, "wood.png": OTHER, "sky2.png": OTHER},
        "the gallery shows s1234.png for final.png",
    ),
    "uploaded twice": (
        project("final.png", "os.remove('final.png')") | {"final-1.png": MEANT, "1.png": OTHER},
        "pictures that are not in the gallery: 1.png",
    ),
    "numbered": (project("take-2.png") | {"take-1.png": OTHER, "take-2.png": MEANT}, "take-1.png"),
    "with a PDF": ({"report.pdf": b"%PDF", "marbles.png": MEANT}, "report.pdf"),
    "after a damaged one": (
        project("final.png") | {"final.png": MEANT[:40], "final_project.png": MEANT},
        "final.png is not in the gallery",
    ),
    "16-bit grey": (project("a.png") | {"a.png": png(np.full((2, 3), 128 * 257, np.uint16))}, ""),
    "BMP": (project("a.bmp") | {"a.bmp": png(GREY, "bmp")}, ""),
    "TIFF of two pages": (project("a.TIF") | {"a.TIF": PAGES}, ""),
    "TIFF of floats": (
        project("a.tiff") | {"a.tiff": png(np.full((2, 3), 0.22, np.float32), "tiff")},
        "",
    ),
    "half transparent": (
        project("a.png") | {"a.png": png(np.full((2, 3, 4), (0, 0, 0, 127), np.uint8))},
        "",
    ),
}


@pytest.mark.parametrize("files, attention", CASES.values(), ids=CASES)
def test_the_picture_that_was_meant_is_shown(files, attention, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("in/a"), files)
    with monkeypatch.context() as grader:
        grader.delattr(PIL.Image, "open")  # only a confined process may decode a student's file
        assert invoke("grade", "in", "-o", "out", "--lesson=19").exit_code == 0
    [file] = re.findall('src="(.*?)"', Path("out/gallery.html").read_text("utf-8"))
    assert (np.asarray(PIL.Image.open(Path("out", file))) == 128).all()
    said = Graded(Path("out")).rows["a"]["attention"]
    assert attention in said if attention else not said
