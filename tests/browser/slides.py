"""Walk through lessons as slides, and report what is cut off or too small to read.

python tests/browser/slides.py [--pictures FOLDER] [LESSON ...]
"""

import argparse
import io
import sys
import tempfile
from pathlib import Path

import nbformat
import PIL.Image

sys.path.insert(0, str(Path(__file__).parents[1]))

from browser.lab import PANEL, start_lab  # noqa: E402
from rtedu.courses.course import Course  # noqa: E402

LESSONS = Course.built_in().handout / "lessons"  # in the language of RTEDU_LANGUAGE
SCREENS = (1280, 720), (1920, 1080)
FAULTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
READY = """async () => {
    await document.fonts.ready;
    const slide = ".jp-deck-mod-onscreen";
    const unready = `[data-rtedu-layout][aria-busy=true], ${slide} .jp-mod-placeholder,
        ${slide} .rtedu-canvas:not([data-frames]),
        ${slide} .rtedu-panel:not(:has(canvas)),
        ${slide} .jp-OutputArea-output.lm-Panel:not(.lm-mod-hidden, :empty, :has(*))`;
    for (let frame = 0; frame < 3; frame++) {
        await new Promise(requestAnimationFrame);
        if (document.querySelector(unready)) return false;
    }
    return !!document.querySelector("[data-rtedu-layout]");
}"""
FIRST_CELL = f"{PANEL}.content.widgets.findIndex(cell => cell.hasClass('jp-deck-mod-onscreen'))"


def slide_starts(path):
    kinds = (
        c.metadata.get("slideshow", {}).get("slide_type") for c in nbformat.read(path, 4).cells
    )
    return [index for index, kind in enumerate(kinds) if kind in ("slide", "subslide")]


def decks():
    return [path for path in sorted(LESSONS.glob("*.ipynb")) if len(slide_starts(path)) > 1]


def faults(page):
    """What is wrong with the slide on the screen, once it has settled."""
    for _ in range(600):
        if page.evaluate(READY):
            return page.evaluate(FAULTS)
        page.wait_for_timeout(100)
    return ["the slide never settled"]


def start_show(notebook):
    notebook.page.evaluate(f"{PANEL}.content.activeCellIndex = 0")
    notebook.command("deck:start")


def go_to(page, cell):
    """Press a clicker's keys until the slide with this cell is on the screen."""
    shown = f"{PANEL}.content.widgets[{cell}].hasClass('jp-deck-mod-onscreen')"
    for _ in range(100):
        if page.evaluate(shown):
            return
        page.keyboard.press("PageDown" if page.evaluate(FIRST_CELL) < cell else "PageUp")
    raise AssertionError(f"the keys do not lead to cell {cell}")


def walk(notebook, path, pictures=None):
    """The faults of every slide of a notebook that has been run, on each size of screen."""
    page, found = notebook.page, [f"{path.stem}: {error}" for error in notebook.tracebacks()]
    start_show(notebook)
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        shots = []
        for cell in slide_starts(path):
            go_to(page, cell)
            found += [f"{path.stem}, cell {cell}, {width}×{height}: {f}" for f in faults(page)]
            if pictures:
                shots.append(page.screenshot())
                (pictures / f"{path.stem}-{height}-{cell:02}.png").write_bytes(shots[-1])
        if pictures:
            contact_sheet(shots).save(pictures / f"{path.stem}-{height}.png")
    notebook.command("deck:stop")
    page.set_viewport_size(dict(zip(("width", "height"), SCREENS[0], strict=True)))
    return found


def contact_sheet(shots, columns=3, width=640, height=360):
    sheet = PIL.Image.new("RGB", (columns * (width + 6), -(-len(shots) // columns) * (height + 6)))
    for place, shot in enumerate(shots):
        row, column = divmod(place, columns)
        small = PIL.Image.open(io.BytesIO(shot)).resize((width, height))
        sheet.paste(small, (column * (width + 6), row * (height + 6)))
    return sheet


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="*", help="a name's start, as in 08, or a path; else all")
    parser.add_argument("--pictures", type=Path, help="save screenshots and contact sheets here")
    options = parser.parse_args()
    paths = [] if options.lessons else decks()
    for name in options.lessons:
        found = [Path(name)] if Path(name).is_file() else sorted(LESSONS.glob(f"{name}*.ipynb"))
        paths += found or parser.error(f"no lesson is named {name}")
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    failed = False
    with tempfile.TemporaryDirectory() as home, start_lab(Path(home)) as lab:
        for path in paths:
            with lab.open(path) as notebook:
                notebook.run_all()
                found = walk(notebook, path, options.pictures)
            failed |= bool(found)
            count = len(slide_starts(path))
            print(*found, f"{path.stem}: {count} slides, {len(found)} faults", sep="\n", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
