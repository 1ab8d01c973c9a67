"""A real lesson, run from top to bottom and then presented."""

from pathlib import Path

import nbformat
import numpy as np
import pytest

from browser.lab import PANEL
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
    assert lesson.tracebacks() == [] and lesson.errors == []
