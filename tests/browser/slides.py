"""Walk through lessons as slides, and report what is cut off or too small to read.

python tests/browser/slides.py [--pictures FOLDER] [--dark] [LESSON ...]
"""

import argparse
import base64
import io
import sys
import tempfile
from pathlib import Path

import nbformat
import PIL.Image

sys.path.insert(0, str(Path(__file__).parents[1]))

from browser.lab import start_lab  # noqa: E402
from rtedu.courses.course import Course  # noqa: E402

LESSONS = Course.built_in().handout / "lessons"  # in the language of RTEDU_LANGUAGE
# A projector's width and height, and the scaling that the computer applies to it.
SCREENS = (1280, 720, 1), (1920, 1080, 1), (1280, 720, 1.5), (1920, 1080, 1.5)
FAULTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
READY = """async () => {
    await document.fonts.ready;
    const slide = ".rtedu-stage";
    const unready = `${slide}[aria-busy=true],
        ${slide} .rtedu-canvas:not([data-frames]),
        ${slide} .rtedu-panel:not(:has(canvas)),
        ${slide} .jp-OutputArea-output.lm-Panel:not(.lm-mod-hidden, :empty, :has(*))`;
    for (let frame = 0; frame < 3; frame++) {
        await new Promise(requestAnimationFrame);
        if (document.querySelector(unready)) return false;
    }
    return !!document.querySelector("[data-rtedu-layout]");
}"""
NUMBER = "parseInt(document.querySelector('.rtedu-show > footer > :last-child').textContent)"
WAITING = ".rtedu-stage :is([data-from][inert], [data-answer][hidden], [data-opens]:not([open]))"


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


def set_theme(notebook, shade):
    theme = f"JupyterLab {shade}"
    notebook.command("apputils:change-theme", theme=theme)
    notebook.page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
    notebook.page.wait_for_selector("#jupyterlab-splash", state="detached")


def start_show(notebook, number=1):
    notebook.command("deck:start")
    go_to(notebook.page, number)


def go_to(page, number):
    """Type a slide's number."""
    page.evaluate("document.querySelector('.rtedu-show').focus()")
    page.keyboard.type(f"{number}\n")
    assert page.evaluate(NUMBER) == number


def cell(page, index):
    """What the slide shows of the notebook's cell with this index."""
    return page.locator(f".rtedu-show .rtedu-cell[data-index='{index}']")


def reveal_picture(page):
    while page.locator(".rtedu-stage [data-from][inert]").count():
        page.keyboard.press("PageDown")


def views(page, count):
    """Press PageDown through a show. Yield each slide's number, and again at each answer."""
    go_to(page, 1)
    for number in range(1, count + 1):
        reveal_picture(page)  # which had its room already
        assert page.evaluate(NUMBER) == number
        yield number
        while page.locator(WAITING).count():
            page.keyboard.press("PageDown")
            yield number
        page.keyboard.press("PageDown")


def walk(notebook, path, pictures=None, screens=SCREENS):
    """The faults of every slide of a notebook that has been run, on each screen."""
    page, found = notebook.page, [f"{path.stem}: {error}" for error in notebook.tracebacks()]
    browser = page.context.new_cdp_session(page)  # Playwright cannot change a page's scaling

    def use(width, height, scaling):
        size = {"width": round(width / scaling), "height": round(height / scaling)}
        metrics = {**size, "deviceScaleFactor": scaling, "mobile": False}
        browser.send("Emulation.setDeviceMetricsOverride", metrics)
        assert page.evaluate("[innerHeight, devicePixelRatio]") == [size["height"], scaling]

    start_show(notebook)
    for width, height, scaling in screens:
        use(width, height, scaling)
        name, shots = f"{path.stem}-{height}-{100 * scaling:.0f}", []
        for number in views(page, len(slide_starts(path))):
            found += [f"{name}, slide {number}: {fault}" for fault in faults(page)]
            if pictures:
                shot = browser.send("Page.captureScreenshot", {"format": "jpeg"})["data"]
                shots.append(base64.b64decode(shot))
                (pictures / f"{name}-{number:02}-{len(shots):02}.jpg").write_bytes(shots[-1])
        if pictures:
            contact_sheet(shots).save(pictures / f"{name}.png")
    notebook.command("deck:stop")
    use(*SCREENS[0])
    return found


def contact_sheet(shots, columns=4, width=480, height=270):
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
    parser.add_argument("--dark", action="store_true", help="use JupyterLab's dark theme")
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
                set_theme(notebook, "Dark" if options.dark else "Light")
                notebook.run_all()
                found = walk(notebook, path, options.pictures)
            failed |= bool(found)
            count = len(slide_starts(path))
            print(*found, f"{path.stem}: {count} slides, {len(found)} faults", sep="\n", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
