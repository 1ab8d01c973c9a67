"""A real lesson, run from top to bottom and then presented."""

from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from browser import slides
from browser.watching import Shown

pytestmark = pytest.mark.xdist_group("browser")

LESSON = Path(__file__).parents[2] / "lessons" / "08_path_tracing.ipynb"


def place_of(call):
    cells = nbformat.read(LESSON, 4).cells
    return next(
        i for i, cell in enumerate(cells) if cell.cell_type == "code" and call in cell.source
    )


def present(lesson, call):
    """Start the show at the slide with this call, and reveal it. Returns its cell on the slide."""
    place = place_of(call)
    slides.start_show(lesson, sum(start <= place for start in slides.slide_starts(LESSON)))
    slides.reveal_picture(lesson.page)
    assert slides.faults(lesson.page) == []
    return slides.cell(lesson.page, place)


@pytest.fixture(scope="module")
def lesson(lab):
    with lab.open(LESSON) as notebook:
        notebook.run_all()
        yield notebook


def test_a_lesson_runs_and_its_live_picture_changes(lesson):
    cell = lesson.cell(place_of("live("))
    cell.scroll_into_view_if_needed()
    widget = Shown(cell)
    widget.wait(lambda: widget.pixels().shape[1] == 480, "a sharp picture")
    before = widget.pixels()
    widget.wait(lambda: not np.array_equal(widget.pixels(), before), "more samples")
    assert lesson.tracebacks() == [] and lesson.errors == []

    fetched = lesson.page.evaluate("performance.getEntriesByType('resource').map(r => r.name)")
    home = lesson.page.evaluate("location.origin")
    assert fetched and all(url.startswith((home, f"blob:{home}", "data:")) for url in fetched)


def test_every_slide_is_whole_and_legible_on_the_smallest_and_largest_screens(lesson):
    assert slides.walk(lesson, LESSON, screens=slides.SCREENS[1:3]) == []


def test_a_long_path_in_the_inspector_moves_nothing_off_the_slide(lesson):
    widget = present(lesson, "inspect_rays(")
    tree, stage = (lesson.page.locator(part).bounding_box() for part in (".tree", ".rtedu-stage"))
    assert tree["y"] + tree["height"] > stage["y"] + 0.95 * stage["height"]
    before = widget.locator("canvas").bounding_box()
    spot = {"x": before["width"] * 169.5 / 480, "y": before["height"] * 263.5 / 360}
    widget.locator("canvas").click(position=spot)
    for name, value in ("y", "263"), ("x", "169"):
        widget.get_by_label(name, exact=True).fill(value)
        widget.get_by_label(name, exact=True).press("Enter")
    expect(widget.locator(".title")).to_contain_text("Pixel (169, 263)")
    assert slides.faults(lesson.page) == []
    assert widget.locator("canvas").bounding_box() == before
    assert widget.locator(".tree").evaluate("tree => tree.scrollHeight <= tree.clientHeight")
    lesson.command("deck:stop")


def test_a_lesson_presents_as_slides_with_a_working_widget(lesson):
    page = lesson.page
    widget = Shown(present(lesson, "two_estimators("))
    here, choice = page.evaluate(slides.NUMBER), widget.panel.get_by_label("Scene", exact=True)
    # The floor fills the bottom of the first scene, and the furnace has only white sky there.
    assert widget.pixels()[-1].mean() < 240
    choice.press("ArrowDown")
    widget.wait(lambda: (widget.pixels()[-1] > 250).all(), "the furnace")
    widget.canvas.press("ArrowRight")  # turns the view, and not the page
    assert page.evaluate(slides.NUMBER) == here

    # A clicker leaves the slide whatever has the focus, and it changes no control.
    for control in widget.canvas, choice:
        control.focus()
        for _ in range(1 + page.locator(slides.WAITING).count()):
            page.keyboard.press("PageDown")
        assert page.evaluate(slides.NUMBER) == here + 1
        page.keyboard.press("PageUp")
    assert choice.input_value() == "Furnace"
    lesson.command("deck:stop")
    assert lesson.cell(place_of("two_estimators(")).locator("canvas").count() == 2
    assert lesson.tracebacks() == [] and lesson.errors == []
