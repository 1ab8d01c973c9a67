"""A real lesson, run from top to bottom and then presented."""

from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from browser import slides
from browser.lab import PANEL, until
from browser.watching import Shown

pytestmark = pytest.mark.xdist_group("browser")

LESSON = Path(__file__).parents[2] / "lessons" / "08_path_tracing.ipynb"


def place_of(call):
    cells = nbformat.read(LESSON, 4).cells
    return next(
        i for i, cell in enumerate(cells) if cell.cell_type == "code" and call in cell.source
    )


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


def test_every_slide_is_whole_and_legible_on_both_screens(lesson):
    assert slides.walk(lesson, LESSON) == []


def test_a_long_path_in_the_inspector_moves_nothing_off_the_slide(lesson):
    place = place_of("inspect_rays(")
    slides.start_show(lesson)
    slides.go_to(lesson.page, place)
    assert slides.faults(lesson.page) == []
    widget = lesson.cell(place)
    before = widget.locator("canvas").bounding_box()
    spot = {"x": before["width"] * 169.5 / 480, "y": before["height"] * 263.5 / 360}
    widget.locator("canvas").click(position=spot)
    for name, value in ("y", "263"), ("x", "169"):
        widget.get_by_label(name, exact=True).fill(value)
        widget.get_by_label(name, exact=True).press("Enter")
    expect(widget.locator(".title")).to_contain_text("Pixel (169, 263)")
    assert slides.faults(lesson.page) == []
    assert widget.locator("canvas").bounding_box() == before
    lesson.page.keyboard.press("PageDown")
    widget.wait_for(state="hidden")
    lesson.command("deck:stop")


def test_a_lesson_presents_as_slides_with_a_working_widget(lesson):
    page, place = lesson.page, place_of("two_estimators(")
    lesson.cell(0).locator(".jp-InputPrompt").click()
    lesson.command("deck:start")
    lesson.cell(place).wait_for(state="hidden")
    for _ in range(2 * place):
        if page.evaluate(f"{PANEL}.content.activeCellIndex") == place:
            break
        page.keyboard.press("Space")
        page.wait_for_timeout(100)
    assert lesson.cell(place).is_visible() and lesson.cell(0).is_hidden()

    widget = Shown(lesson.cell(place))
    box = widget.panel.bounding_box()
    assert box["y"] >= 0 and box["y"] + box["height"] <= 720 and box["x"] + box["width"] <= 1280
    # The floor fills the bottom of the first scene, and the furnace has only white sky there.
    assert widget.pixels()[-1].mean() < 240
    widget.panel.get_by_label("Scene", exact=True).press("ArrowDown")
    widget.wait(lambda: (widget.pixels()[-1] > 250).all(), "the furnace")
    widget.canvas.press("ArrowRight")  # turns the view, and not the page
    assert page.evaluate(f"{PANEL}.content.activeCellIndex") == place

    # One press of a clicker is one slide, whatever has the focus, and it changes no control.
    starts, choice = slides.slide_starts(LESSON), widget.panel.get_by_label("Scene", exact=True)
    here = starts.index(place - 1)
    for control in widget.canvas, choice:
        for key, step in ("PageUp", -1), ("PageDown", 1):
            slides.go_to(page, place)
            control.focus()
            page.keyboard.press(key)
            until(lambda at=starts[here + step]: page.evaluate(slides.FIRST_CELL) == at, page, key)
    assert choice.input_value() == "furnace"
    assert lesson.tracebacks() == [] and lesson.errors == []
    lesson.command("deck:stop")
