import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

CELL = """from rtedu import *
scene = load_scene("three_spheres")
image = render(scene, tracers.uniform_path, width=240, seconds=3600)"""


def test_a_long_render_shows_its_picture_keeps_it_at_a_stop_and_carries_on(lab):
    with lab.open([CELL]) as notebook:
        cell = notebook.cell(0)
        for carried_on in 0, 1:
            notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
            cell.locator("img[src^='data:image/jpeg']").wait_for()
            assert cell.get_by_text("Carrying on from").count() == carried_on
            notebook.command("notebook:interrupt-kernel")
            cell.get_by_text("KeyboardInterrupt").first.wait_for()
            assert cell.get_by_text("Run the same call again").count() == 1
            assert cell.locator("img").count() == 1
        assert notebook.ask("print(picture_so_far().width)").strip() == "240"
