"""The inspector in JupyterLab: clicks, keys, steps, and a tracer that fails."""

import itertools
import math

import pytest
from playwright.sync_api import expect

from browser.lab import PATIENCE

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=PATIENCE / 2 * 1000)

CELLS = [
    "from rtedu import inspect_rays, load_scene, tracers\n"
    "scene = load_scene('five_spheres')\n"
    "inspect_rays(scene, tracers.whitted, width=640, gamma=1, pixel=(0, 0))",
    "def broken(scene, ray, rng):\n"
    "    raise ValueError('<img src=x>')\n"
    "inspect_rays(scene, broken, width=8)",
]


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open(CELLS) as opened:
        opened.run(0)
        yield opened
        assert opened.tracebacks() == []


@pytest.fixture
def widget(notebook):
    return notebook.cell(0).locator(".rtedu-inspector")


def click(widget, center):
    """Click where the camera, at the origin with a field of 30 degrees, sees this point."""
    canvas = widget.locator("canvas")
    box = canvas.bounding_box()
    assert box["width"] < 500  # scaled down from 640
    scale = box["height"] / 2 / math.tan(math.radians(15)) / -center[2]
    x, y = box["width"] / 2 + scale * center[0], box["height"] / 2 - scale * center[1]
    canvas.click(position={"x": x, "y": y})


@pytest.mark.parametrize(
    "index, point", [(1, (0, 0, -20)), (2, (5, -1, -15)), (4, (-4, 0, -15)), (0, (0, -4, -16))]
)
def test_a_click_on_the_scaled_canvas_finds_the_right_sphere(widget, index, point):
    click(widget, point)
    expect(widget.locator("tbody tr").first).to_contain_text(f"sphere {index} ")


def test_the_keyboard_chooses_a_pixel_and_steps_through_its_rays(widget):
    for name, value in (("x", "300"), ("y", "250")):
        widget.get_by_label(name, exact=True).fill(value)
        widget.get_by_label(name, exact=True).press("Enter")
    for key in ("ArrowRight", "Shift+ArrowDown", "ArrowDown"):
        widget.locator("canvas").press(key)
    expect(widget.locator(".title")).to_contain_text("Pixel (301, 261):")

    drawn = widget.locator("svg").first.locator(".ray")
    widget.get_by_role("button", name="Next ray").press("Enter")
    expect(drawn).to_have_count(1)
    widget.locator(".tree").press("ArrowDown")
    expect(drawn).to_have_count(2)
    expect(widget.locator("tr[aria-current=true]")).to_contain_text("1 reflected")
    widget.get_by_role("button", name="All rays").press("Enter")
    expect(drawn).to_have_count(widget.locator("tbody tr").count())

    widget.get_by_role("button", name="Another sample").press("Enter")
    expect(widget.locator(".title")).to_contain_text("Pixel (301, 261), sample 0:")


def test_enter_in_one_box_is_enough_and_no_labels_overlap(widget):
    widget.get_by_label("x", exact=True).fill("77")
    widget.get_by_label("x", exact=True).press("Enter")
    expect(widget.locator(".title")).to_contain_text("Pixel (77, ")
    for view in widget.locator("svg").all():
        boxes = [label.bounding_box() for label in view.locator("text").all()]
        assert len(boxes) >= 4
        for a, b in itertools.combinations(boxes, 2):
            apart = (
                a[start] + a[size] <= b[start] + 2 or b[start] + b[size] <= a[start] + 2
                for start, size in (("x", "width"), ("y", "height"))
            )
            assert any(apart)


def test_a_failing_tracer_opens_with_its_error_as_plain_text(notebook):
    problem = notebook.run(1).locator(".problem")
    expect(problem).to_contain_text("ValueError: <img src=x>")
    expect(problem).to_contain_text("line 2, in broken")
    expect(problem.locator("img")).to_have_count(0)
