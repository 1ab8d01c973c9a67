"""`live`, the demonstrations and the studio, as a lecturer uses them. They share one kernel."""

import io
import re
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from browser.lab import PANEL, until
from browser.watching import Shown, decode
from rtedu import Material, Vec3, demos, load_scene, render, tracers
from rtedu.figures.desk_file import save_desk

pytestmark = pytest.mark.xdist_group("browser")

SETUP = """
import gc, time, tracemalloc
import ipywidgets
from rtedu import Knob, Scene, Vec3, demos, live, load_scene, tracers
from rtedu.widgets import studio

level = Knob(0.0)

def grey(scene, ray, rng):
    return Vec3(1, 1, 1) * level.value / 255

def dimmer(tracer=grey):
    slider = ipywidgets.IntSlider(100, max=255, description="Level")
    return live(Scene(), tracer, controls={level: slider}, gamma=1)
"""
# So noisy that it does not converge while a test is looking.
ENDLESS = "live(Scene(), lambda scene, ray, rng: Vec3(1, 1, 1) * rng.normal(0.5, 20))"
TALL = "print('\\n' * 150)"


@pytest.fixture(scope="module")
def shared(lab):
    with lab.open([SETUP, "", TALL]) as notebook:
        notebook.run_all()
        yield notebook


@pytest.fixture
def notebook(shared):
    shared.errors.clear()
    yield shared
    assert shared.tracebacks() == []
    assert shared.errors == []


def show(notebook, code):
    return Shown(notebook.run(1, code))


def cpu_share(notebook):
    """How much of one core the kernel uses while the page is left alone."""
    clocks = "print(time.process_time(), time.monotonic())"
    before = np.array(notebook.ask(clocks).split(), float)
    notebook.page.wait_for_timeout(1500)
    used, passed = np.array(notebook.ask(clocks).split(), float) - before
    return used / passed


@pytest.mark.parametrize("name", demos.__all__)
def test_every_control_of_a_demonstration_changes_its_picture(notebook, name):
    # With one sample a picture comes to rest at once, and then only a control can change it.
    limit = 2 if name in ("focus", "toy_town") else 1  # one sample uses only the middle of a lens
    code = f"demo = demos.{name}()\nif hasattr(demo, 'render'): demo.render.limit = {limit}\ndemo"
    widget = show(notebook, code)
    controls = widget.panel.locator("[role=slider], select, input[type=text]").all()
    assert len(controls) == int(notebook.ask("print(len(demo.controls))")) > 0

    def use(control):
        if control.get_attribute("type") == "text":
            control.fill("#102030")
            control.press("Enter")
        elif control.get_attribute("role") == "slider":
            assert control.get_attribute("aria-label")
            control.press("ArrowRight")
        else:
            control.press("ArrowDown")

    for control in controls:
        widget.after(lambda control=control: use(control))
        assert widget.notice() == ""


def test_fifty_rapid_moves_end_on_the_last_value(notebook):
    widget = show(notebook, "dimmer()")
    widget.slider("Level").focus()
    for _ in range(50):
        notebook.page.keyboard.press("ArrowRight")
    widget.wait(lambda: (widget.at_rest() == 150).all(), "the last value")
    assert widget.status().endswith("converged")
    assert cpu_share(notebook) < 0.05


def test_mouse_and_keys_move_the_camera_and_reset_brings_it_back(notebook):
    widget = show(
        notebook, "view = live(load_scene('still_life'), tracers.mirror, samples=1); view"
    )
    home = render(load_scene("still_life"), tracers.mirror, samples=1).encode()
    assert np.array_equal(widget.at_rest(), home)
    widget.after(lambda: widget.drag(60, 20))
    assert notebook.ask("print(view.scene.camera.position.x < 0)") == "True"
    widget.after(lambda: notebook.page.mouse.wheel(0, -100))
    for key in "ArrowLeft", "ArrowDown", "-":
        widget.after(lambda key=key: notebook.page.keyboard.press(key))
    widget.press("Reset")
    widget.wait(lambda: np.array_equal(widget.at_rest(), home), "the first view")


def test_pause_holds_the_picture_and_save_downloads_it(notebook):
    widget = show(notebook, ENDLESS)
    widget.press("Pause")
    widget.wait(lambda: "paused" in widget.status(), "the pause")
    held = widget.at_rest()
    with notebook.page.expect_download() as saved:
        widget.press("Save PNG")
    assert np.array_equal(PIL.Image.open(saved.value.path()), held)
    widget.press("Resume")
    widget.wait(lambda: not np.array_equal(widget.pixels(), held), "more samples")


def test_the_denoise_button_smooths_the_picture_and_gives_the_noise_back(notebook):
    pytest.importorskip("pyoidn")
    widget = show(notebook, "live(load_scene('three_spheres'), samples=2, width=160, height=120)")
    noisy, clean = widget.at_rest(), widget.after(lambda: widget.press("Denoise"))
    assert np.abs(np.diff(clean, axis=0)).mean() < np.abs(np.diff(noisy, axis=0)).mean() / 2
    assert widget.root.get_by_role("button", name="Denoise", pressed=True).is_visible()
    assert np.array_equal(widget.after(lambda: widget.press("Denoise")), noisy)


def test_a_picture_out_of_sight_stops_until_it_is_back(notebook):
    widget = show(notebook, ENDLESS)
    notebook.cell(2).evaluate("cell => cell.scrollIntoView({block: 'end'})")
    widget.wait(lambda: cpu_share(notebook) < 0.05, "the kernel to fall idle")
    frames = widget.frames()
    notebook.cell(1).scroll_into_view_if_needed()
    widget.wait(lambda: widget.frames() > frames + 2, "more frames")


def test_a_canvas_that_comes_into_sight_does_not_rest_on_a_quick_frame(notebook):
    widget = show(notebook, "live(load_scene('still_life'), tracers.flat, samples=1)")
    home = widget.at_rest()
    rests_on_the_next_frame = """root => new Promise(resolve => {
        new MutationObserver((_, observer) => {
            observer.disconnect();
            document.dispatchEvent(new Event("visibilitychange"));
            resolve(root.ariaBusy === "false");
        }).observe(root, {attributeFilter: ["data-frames"]});
        [...root.querySelectorAll("button")].find(b => b.textContent === "Reset").click();
    })"""
    assert not widget.root.evaluate(rests_on_the_next_frame)
    assert np.array_equal(widget.at_rest(), home)


def test_ten_reruns_leave_no_work_no_widgets_and_no_memory_behind(notebook):
    def holdings():
        count = "sum(ipywidgets.Widget in type(o).__mro__ for o in gc.get_objects())"
        code = f"gc.collect(); print({count}, tracemalloc.get_traced_memory()[0])"
        return np.array(notebook.ask(code).split(), int)

    def run(times):
        for _ in range(times):
            widget = show(notebook, "display(demos.two_estimators())")
        widget.press("Pause")
        widget.wait(lambda: "paused" in widget.status(), "the pause")
        return holdings()

    run(1)
    notebook.ask("tracemalloc.start()")
    before = run(1)
    widgets, memory = run(10) - before
    notebook.ask("tracemalloc.stop()")
    assert widgets == 0
    assert memory < 384 * 288 * 3 * 8  # less than one of the twenty films that were made
    assert cpu_share(notebook) < 0.05


def test_a_learners_exception_shows_as_text_and_the_widget_recovers(notebook):
    code = """
def fragile(scene, ray, rng):
    if level.value == 101:
        raise ValueError("<b>too bright</b>")
    return grey(scene, ray, rng)
dimmer(fragile)"""
    widget = show(notebook, code)
    widget.slider("Level").press("ArrowRight")
    notice = widget.wait(widget.notice, "the error")
    assert "ValueError: <b>too bright</b>" in notice and "in fragile:\n    raise" in notice
    widget.slider("Level").press("ArrowRight")
    widget.wait(lambda: (widget.at_rest() == 102).all(), "the next picture")
    assert widget.notice() == ""


def test_a_stuck_tracer_and_an_interrupt_leave_the_widget_working(notebook):
    code = """
def stubborn(scene, ray, rng):
    while level.value == 101 and rng.random() < 2:
        pass
    return grey(scene, ray, rng)
dimmer(stubborn)"""
    widget = show(notebook, code)
    widget.at_rest()
    widget.slider("Level").press("ArrowRight")
    notebook.page.wait_for_timeout(1000)
    notebook.command("notebook:interrupt-kernel")
    # Which of the two ends it depends on the thread that JupyterLab gives widgets' messages.
    notice = widget.wait(widget.notice, "the loop to be stopped")
    assert "Interrupted" in notice or "a loop that never ends" in notice
    widget.slider("Level").press("ArrowRight")
    widget.wait(lambda: (widget.at_rest() == 102).all(), "the next picture")


def test_a_compiled_endless_loop_is_reported_by_its_silence_with_its_line(notebook):
    code = "def loop(scene, ray, rng):\n    while rng.random() < 2: pass\n    return scene.sky"
    notice = show(notebook, f"{code}\nlive(Scene(), loop)").notice()
    assert "no pixel was finished in 1.5 s" in notice and "while rng.random() < 2" in notice


def test_the_checkerboard_reaches_the_screen_unblended(notebook):
    widget = show(notebook, "demos.grey_ramp()")
    widget.at_rest()
    notebook.page.set_viewport_size({"width": 600, "height": 720})  # which squeezes the canvas
    try:
        screen = np.asarray(PIL.Image.open(io.BytesIO(widget.canvas.screenshot())).convert("L"))
    finally:
        notebook.page.set_viewport_size({"width": 1280, "height": 720})
    squares = screen[4:24, 4:-4]
    assert set(np.unique(squares)) == {0, 255}
    assert squares.mean() == pytest.approx(127.5, abs=5)


def test_the_studio_saves_what_was_built_with_its_controls(notebook, lab):
    code = "made = studio(path='built.toml'); made.render.limit = 1; made"
    widget, start = show(notebook, code), load_scene("three_spheres")

    def select(x, y, number):
        widget.canvas.click(position={"x": x, "y": y})
        choice = widget.panel.get_by_label("Sphere", exact=True)
        widget.wait(lambda: choice.input_value() == number, "the selection")
        widget.at_rest()

    select(240, 340, "0")
    select(340, 180, "2")
    widget.after(lambda: widget.press("Remove"))
    select(140, 180, "1")
    for name in "x", "Radius":
        widget.after(lambda name=name: widget.slider(name).press("ArrowRight"))
    widget.after(lambda: widget.panel.get_by_label("Material").select_option("glass"))
    color = widget.panel.locator(".widget-colorpicker", has_text="Colour").locator("[type=color]")
    widget.after(lambda: color.fill("#ff0000"))
    for _ in range(3):
        widget.press("Add")
    widget.press("Save scene")
    widget.panel.get_by_text("Saved as built.toml").wait_for()

    floor, ball, *added = load_scene(lab.folder / "built.toml").spheres
    assert floor == start.spheres[0] and len(added) == 3
    assert (ball.center, ball.radius) == (Vec3(-1.09, 0, 0), 1.01)
    assert (ball.material, ball.color) == (Material.GLASS, Vec3(1, 0, 0))


def test_the_studio_loses_nothing_to_a_double_click_or_a_second_run(notebook, lab):
    other = lab.folder / "other.toml"
    other.write_text("# somebody's work")
    code = "studio(load_scene('furnace'), 'other.toml', tracer=tracers.flat)"
    widget = show(notebook, code)
    edited = widget.after(lambda: widget.slider("Radius").press("ArrowLeft"))
    widget.panel.get_by_role("button", name="Save scene").dblclick(delay=300)
    widget.panel.get_by_role("button", name="Replace file").wait_for()
    notebook.ask("pass")
    assert other.read_text() == "# somebody's work"

    widget = show(notebook, code)
    assert np.array_equal(widget.at_rest(), edited)
    widget.press("Save scene")
    widget.press("Replace file")
    widget.panel.get_by_text("Saved as other.toml").wait_for()
    widget.drag(30, 0)
    widget.panel.get_by_text("Not saved yet").wait_for()
    widget.after(lambda: widget.press("Undo"))


def typed(widget, label, text):
    box = widget.panel.get_by_role("spinbutton", name=label, exact=True)
    box.fill(text)
    box.press("Enter")


def test_the_studio_takes_each_drag_and_each_typed_number_as_one_edit(notebook, lab):
    lamp = "Scene([Sphere((0, 0, -4), 1, emission=(8, 6, 2))])"
    code = f"made = studio({lamp}, 'new/lamp.toml', tracer=tracers.flat); made.render.limit = 1"
    widget = show(notebook, f"from rtedu import Sphere\n{code}\nmade")
    mouse, glow = notebook.page.mouse, widget.panel.get_by_role("spinbutton", name="Glow")

    def ball():
        """As its draft has it, which is written once the slider is let go."""
        notebook.ask("pass")
        drafts = list((lab.folder / "new" / ".lamp.drafts").glob("[!.]*.toml"))
        return load_scene(drafts[0]).shapes[0] if drafts else None

    glows = [8.0]
    for _ in range(2):
        widget.slider("Glow").hover()
        handle = widget.slider("Glow").bounding_box()
        mouse.down()
        for step in 10, 20, 30:
            before = glow.input_value()
            mouse.move(handle["x"] + handle["width"] / 2 + step, handle["y"])
            widget.wait(lambda before=before: glow.input_value() != before, "the box to follow")
        mouse.up()
        glows.append(float(glow.input_value()))
    widget.wait(lambda: ball() and ball().emission == glows[2] * Vec3(1, 0.75, 0.25), "the draft")
    undos = lambda: widget.press("Undo"), lambda: widget.canvas.press("Control+z")
    for earlier, undo in zip((glows[1], glows[0]), undos, strict=True):
        before = glow.input_value()
        undo()
        widget.wait(lambda before=before: glow.input_value() != before, "the Undo")
        assert float(glow.input_value()) == earlier

    typed(widget, "x", "50.123")
    widget.wait(lambda: widget.slider("x").get_attribute("aria-valuenow") == "50.1", "the slider")
    typed(widget, "Radius", "-1")
    widget.panel.get_by_text("Not changed: radius").wait_for()
    widget.press("Save scene")
    widget.panel.get_by_text("Saved as new/lamp.toml").wait_for()
    assert load_scene(lab.folder / "new" / "lamp.toml").shapes[0].center == Vec3(50.123, 0, -4)
    assert [file.name for file in (lab.folder / "new").iterdir()] == ["lamp.toml"]


def test_the_studio_picks_a_model_and_keeps_it_whole(notebook, lab):
    save_desk(lab.folder / "desk.glb")
    code = "made = studio(path='desk.glb', tracer=tracers.flat); made.render.limit = 1; made"
    widget, start = show(notebook, code), load_scene(lab.folder / "desk.glb")
    widget.canvas.click(position={"x": 240, "y": 260})
    widget.wait(lambda: widget.panel.locator("select").first.input_value() == "1 (model)", "it")
    moved = widget.after(lambda: typed(widget, "x", "0.5"))
    assert np.array_equal((widget := show(notebook, code)).at_rest(), moved)
    widget.press("Save scene")
    widget.panel.get_by_text("Saved as desk.toml").wait_for()
    light, model = load_scene(lab.folder / "desk.toml").shapes
    assert (light, model) == (start.shapes[0], replace(start.shapes[1], translate=(0.5, 0, 0)))


def test_a_slider_drives_the_knob_of_a_cell_that_was_run_again(notebook):
    widget = show(notebook, "dimmer()")
    widget.after(lambda: widget.slider("Level").press("ArrowRight"))
    notebook.run(0)
    widget.panel.scroll_into_view_if_needed()
    widget.slider("Level").press("ArrowRight")
    widget.wait(lambda: (widget.at_rest() == 102).all(), "the slider's value")


def test_a_cell_shows_the_pictures_place_before_its_tracer_has_run(notebook, lab):
    code = """
import os
def waiting(scene, ray, rng):
    while not os.path.exists("go"):
        time.sleep(0.01)
    return Vec3(1, 1, 1)
live(Scene(), waiting, width=8, height=6)"""
    notebook.run(1, "")
    notebook.page.evaluate(
        f"""code => {{
            {PANEL}.content.activeCell.model.sharedModel.setSource(code);
            jupyterapp.commands.execute("notebook:run-cell");
        }}""",
        code,
    )
    notebook.cell(1).locator(".jp-OutputArea").get_by_text("Starting…").wait_for()
    assert notebook.cell(1).locator(".rtedu-panel").count() == 0
    (lab.folder / "go").touch()
    assert (Shown(notebook.cell(1)).at_rest() == 255).all()
    assert notebook.cell(1).locator(".jp-OutputArea-output").count() == 1


def test_a_view_and_an_inspector_follow_their_tracer(notebook):
    def define(body):
        notebook.run(2, f"def mine(scene, ray, rng):\n    return {body}")
        notebook.cell(1).evaluate("cell => cell.scrollIntoView({block: 'start'})")

    define("Vec3(1, 0, 0)")
    both = "display(live(Scene(), mine, height=60), inspect_rays(Scene(), mine, width=8))"
    widget = show(notebook, f"from rtedu import inspect_rays\n{both}")
    inspector = notebook.cell(1).locator(".rtedu-inspector")
    define("Vec3(0, 1, 0)")
    widget.wait(lambda: (widget.at_rest() == (0, 255, 0)).all(), "the new tracer")
    inspector.get_by_text("(0, 1, 0), from 1 ray").wait_for()
    corner = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]"
    widget.wait(lambda: inspector.locator("canvas").evaluate(corner)[:3] == [0, 255, 0], "green")

    define("scene.a_name_that_is_long_enough_to_reach_the_end_of_the_line")
    assert "AttributeError" in widget.wait(widget.notice, "the error")
    assert (widget.at_rest() == (0, 255, 0)).all()
    broken_words = """notice => [...notice.textContent.matchAll(/\\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(notice.firstChild, word.index);
        range.setEnd(notice.firstChild, word.index + word[0].length);
        return word[0].length < 40 && range.getClientRects().length > 1;
    })"""
    assert widget.root.locator(".rtedu-notice").evaluate(broken_words) == []
    notebook.run(2, TALL)


def test_a_lists_arrow_shows_in_the_dark_theme(notebook):
    widget = show(notebook, "demos.hemisphere_points()")
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    try:
        notebook.page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
        notebook.page.wait_for_selector("#jupyterlab-splash", state="detached")
        shot = PIL.Image.open(io.BytesIO(widget.panel.locator("select").screenshot()))
        arrow = np.asarray(shot.convert("L"))[4:-4, -22:-4]
        assert np.median(arrow) < 80 and arrow.max() > 180
    finally:
        notebook.command("apputils:change-theme", theme="JupyterLab Light")
        notebook.page.wait_for_selector("body[data-jp-theme-light=true]", state="attached")
        notebook.page.wait_for_selector("#jupyterlab-splash", state="detached")


def test_a_widget_works_after_the_page_is_reloaded(notebook):
    show(notebook, "dimmer()").at_rest()
    notebook.reload()
    until(notebook.cell(1).locator(".rtedu-panel").count, notebook.page, "the widget")
    widget = Shown(notebook.cell(1))
    assert (widget.at_rest() == 100).all()
    widget.slider("Level").press("ArrowRight")
    widget.wait(lambda: (widget.at_rest() == 101).all(), "the next picture")


def test_a_restart_brings_back_the_studios_work_and_each_views_last_picture(lab):
    """It has a kernel of its own, which it restarts."""
    opening = "studio(load_scene('{}'), 'kept.toml', tracer=tracers.flat)"
    broken = "def mine(scene, ray, rng):\n    return {}"
    cells = SETUP, broken.format("oops"), TALL, "dimmer(mine)", "dimmer()", TALL
    with lab.open([*cells, opening.format("three_spheres")]) as notebook:
        for index in 0, 1, 2, 5:
            notebook.run(index)
        assert "NameError" in Shown(notebook.run(3)).notice()
        widget = Shown(notebook.run(4))
        widget.slider("Level").press("ArrowRight")
        widget.wait(lambda: (widget.at_rest() == 101).all(), "the next picture")
        notebook.cell(1).evaluate("cell => cell.scrollIntoView({block: 'start'})")
        notebook.run(1, broken.format("Vec3(0, 1, 0)"))  # while its view is out of sight

        widget = Shown(notebook.run(6))
        widget.panel.get_by_role("button", name="Add").evaluate(
            """async button => {
                const top = button.closest(".jp-Notebook").querySelector(".jp-Cell");
                top.scrollIntoView();
                await new Promise(resolve => setTimeout(resolve, 300));
                for (let count = 0; count < 3; count++) button.click();
            }"""
        )
        widget.wait(lambda: "5" in widget.panel.locator("option").all_text_contents(), "3 balls")
        widget = Shown(notebook.run(6, opening.format("furnace")))
        widget.drag(40, 0)
        widget.panel.get_by_text("Not saved yet").wait_for()
        widget.press("Save scene")
        widget.panel.get_by_text("Saved as kept.toml").wait_for()

        notebook.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        notebook.cell(6).get_by_text("Run the cell again").wait_for()
        assert not widget.panel.is_visible()
        notebook.reload()
        for index, color in (3, (0, 255, 0)), (4, 101):
            output = notebook.cell(index).locator(".jp-OutputArea-output")
            notebook.cell(index).scroll_into_view_if_needed()
            output.get_by_text("Run the cell again").wait_for()
            assert not re.search("model not found|Error|Stopped", output.inner_text())
            assert (decode(output.locator("img").get_attribute("src")) == color).all()
        output.get_by_role("button", name="Run All Cells").click()
        notebook.cell(6).locator(".rtedu-panel").wait_for(state="attached")
        widget = Shown(notebook.cell(6))
        widget.panel.get_by_text("which you saved from this scene").wait_for()
        widget.press("Open")
        widget.panel.get_by_text("Not saved yet").wait_for()
        widget.press("Save scene")
        widget.panel.get_by_text("Saved as kept.toml").wait_for()
        assert len(load_scene(lab.folder / "kept.toml").spheres) == 6
        assert notebook.tracebacks() == []
