"""Slides of a lecturer's own, which use nothing of the course's but the extension."""

import io

import numpy as np
import PIL.Image
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from browser import slides

pytestmark = pytest.mark.xdist_group("browser")

EMPTY_OUTPUTS = "display(*4 * [{'text/plain': ''}], raw=True)"
SQUARE = "PIL.Image.new('RGB', (90, 90), 'teal')"


def slide(text, kind="slide"):
    return new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}})


CELLS = [
    slide("# A picture that is not ours"),
    new_code_cell(f"import PIL.Image\n{EMPTY_OUTPUTS}\n{SQUARE}"),
    slide("## Much to say\n\n" + "Many words stand beside a picture. " * 9),
    new_code_cell(f"{SQUARE}  # a line that must stay whole", metadata={"tags": ["show-code"]}),
    slide("A note", "notes"),
    slide("## Far too much\n\n" + "Word after word. " * 400 + "<small><small>Tiny</small></small>"),
    slide(f"```\n{'a_long_name ' * 7}\n```\n\n" + "So $a + b = c + d = e + f$. " * 9),
    slide(f"<p style='word-break: break-all'>{'Unbreakable ' * 30}</p>"),
    slide("<p style='width: 1em'>$a + b$.</p>"),
    slide("## Diagrams"),
    new_code_cell("from rtedu import figures\nfigures.lambert()"),
    new_code_cell("figures.four_texels([[0, 1], [1, 0]], 1, 1)"),
    slide("<figure><figcaption>three_spheres</figcaption></figure>"),
]


@pytest.fixture(scope="module")
def talk(lab):
    with lab.open(CELLS) as notebook:
        notebook.run_all()
        slides.start_show(notebook)
        yield notebook


def faults_of(talk, number):
    slides.go_to(talk.page, number)
    return slides.faults(talk.page)


def test_pictures_fill_their_slides_and_code_shows_only_when_asked(talk):
    for number, index, shows_code, least in (1, 1, False, 570), (2, 3, True, 500):
        assert faults_of(talk, number) == []
        cell = slides.cell(talk.page, index)
        assert cell.locator("img").bounding_box()["height"] > least
        assert cell.locator(".rtedu-code").is_visible() == shows_code


def test_titles_keep_their_place_and_a_slide_without_one_keeps_the_last(talk):
    title, boxes, texts = talk.page.locator(".rtedu-slide h1"), [], []
    for number in range(1, 5):
        faults_of(talk, number)
        boxes.append(title.bounding_box())
        texts.append(title.inner_text())
    assert boxes == 4 * boxes[:1]
    assert texts[1:] == ["Much to say", "Far too much", "Far too much"]


def test_no_formula_and_no_line_of_code_is_broken(talk):
    assert faults_of(talk, 4) == []


def test_a_formula_keeps_its_full_stop(talk):
    assert faults_of(talk, 6) == []


def test_the_walk_finds_text_that_is_broken_cut_off_small_or_code(talk):
    assert faults_of(talk, 5) == ["a broken word: Unbreakable"]
    assert faults_of(talk, 8) == ["code in a caption: three_spheres"]
    found = "\n".join(faults_of(talk, 3))
    assert "cut off: Word after word" in found and "%: Tiny" in found


def test_diagrams_and_arrows_suit_the_dark_theme_and_an_image_keeps_its_shades(talk):
    def greys(part):
        return np.asarray(PIL.Image.open(io.BytesIO(part.screenshot())).convert("L"))

    page = talk.page
    slides.set_theme(talk, "Dark")
    try:
        faults_of(talk, 7)
        diagram, image = (greys(slides.cell(page, index).locator("img")) for index in (10, 11))
        arrow = greys(page.get_by_role("button", name="Forward"))
    finally:
        slides.set_theme(talk, "Light")
    assert np.median(diagram) == pytest.approx(np.median(arrow), abs=2) and np.median(arrow) < 30
    assert diagram.max() > 200 and arrow.max() > 100
    assert image[2, 2] == 255
