"""Time from running a cell, or moving a slider, to its picture, in real JupyterLab.

python benchmarks/widgets.py [--plots]
"""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.lab import start_lab  # noqa: E402

MOVES = 20
PLOTS = (
    "pixel_ray gamma_split grey_ramp hemisphere_points integrand pi_darts matching_pdf point_sets"
).split()

# The slider flips the sky between two greys, so one pixel tells which value a picture shows.
SETUP = """
from dataclasses import replace
import ipywidgets
import matplotlib.pyplot as plt
from rtedu import Vec3, demos, live, load_scene, render

scene = load_scene("three_spheres")

def lit(bright):
    return replace(scene, sky=Vec3(1, 1, 1) * (0.9 if bright else 0.1))
"""
LIVE = "live(lit, controls={'bright': ipywidgets.IntSlider(0, max=1)}, samples=%d)"
MATPLOTLIB = """
slider, output = ipywidgets.IntSlider(0, max=1), ipywidgets.Output()

@output.capture(clear_output=True, wait=True)
def redraw(change=None):
    plt.figure(figsize=(4.8, 3.6), dpi=100).add_axes((0, 0, 1, 1)).set_axis_off()
    plt.imshow(render(lit(slider.value), samples=1).encode())
    plt.show()

slider.observe(redraw, "value")
redraw()
ipywidgets.VBox([slider, output])
"""
# Presses a key on the first slider, and counts milliseconds until the page answers.
MOVE = """async (area, [up, sign]) => {
    const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const frames = () => area.querySelector("[data-frames]")?.dataset.frames;
    const before = frames();
    function answered() {
        if (sign === "frame") return frames() !== before;
        const picture = area.querySelector("canvas, img");
        if (!picture || picture.complete === false) return false;
        if (sign === "sharp" && picture.width < 480) return false;
        probe.drawImage(picture, picture.width >> 1, picture.height >> 3, 1, 1, 0, 0, 1, 1);
        return probe.getImageData(0, 0, 1, 1).data[0] > 160 === up;
    }
    const began = performance.now();
    const press = new KeyboardEvent("keydown", {key: up ? "ArrowRight" : "ArrowLeft"});
    area.querySelector("[role=slider]").dispatchEvent(press);
    do await new Promise(requestAnimationFrame);
    while (!answered() && performance.now() - began < 10000);
    if (!answered()) throw new Error("the picture did not follow the slider");
    return performance.now() - began;
}"""

# Runs the first cell, and counts seconds until its output has a picture's place, and the widget.
RUN = """async () => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const [began, times] = [performance.now(), []];
    notebook.activeCellIndex = 0;
    jupyterapp.commands.execute("notebook:run-cell");
    for (const sign of [".jp-OutputArea figure", "[data-frames]"]) {
        while (!notebook.node.querySelector(sign)) await new Promise(requestAnimationFrame);
        times.push((performance.now() - began) / 1000);
    }
    return times;
}"""
FIRST_CELLS = {
    "live": "from rtedu import live, load_scene\nlive(load_scene('three_spheres'))",
    "studio": "from rtedu.widgets import studio\nstudio()",
}


def median_time(notebook: Any, code: str, sign: str) -> float:
    """Milliseconds until `sign`: the new "sky", the same at full size ("sharp"), or any "frame"."""
    area = notebook.run(1, code)
    area.locator("[data-frames], img").wait_for()
    times = []
    for move in range(MOVES):
        notebook.page.wait_for_timeout(400 + 7 * move)  # uneven, so as not to keep step with frames
        times.append(area.evaluate(MOVE, [move % 2 == 0, sign]))
    return statistics.median(times)


def main() -> None:
    cases = {
        "matplotlib, 480×360 at one sample": (MATPLOTLIB, "sky"),
        "live, full size, moved at rest": (LIVE % 1, "sharp"),
        "live, first picture, moved while converging": (LIVE % 4096, "sky"),
        "live, full size, moved while converging": (LIVE % 4096, "sharp"),
        **{
            f"demos.{name}": (f"demos.{name}()", "frame") for name in PLOTS if "--plots" in sys.argv
        },
    }
    with tempfile.TemporaryDirectory() as home, start_lab(Path(home)) as lab:
        print("| First cell of a kernel | Something on screen | The widget |\n|---|---|---|")
        for name, code in FIRST_CELLS.items():
            with lab.open([code]) as notebook:
                print("| {} | {:.2f} s | {:.2f} s |".format(name, *notebook.page.evaluate(RUN)))
        print()
        with lab.open([SETUP, ""]) as notebook:
            notebook.run(0)
            print(f"| Slider to picture | Median of {MOVES} | Against matplotlib |\n|---|---|---|")
            baseline = None
            for name, (code, sign) in cases.items():
                time = median_time(notebook, code, sign)
                baseline = baseline or time
                ratio = "" if sign == "frame" else f"{time / baseline:.2f}"
                print(f"| {name} | {time:.0f} ms | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
