"""The widgets, the slides and the site in a second browser."""

import nbformat
import pytest
from marionette_driver.keys import Keys

from browser import slides
from browser.lab import PANEL
from browser.test_slides import slide
from browser.test_static_site import UNTYPESET
from browser.watching import decode
from rtedu.classroom.export import site

pytestmark = pytest.mark.xdist_group("browser")

CELLS = [
    slide("## Live, with $x_i^2$"),
    "from ipywidgets import IntSlider\n"
    "from rtedu import *\n"
    "from rtedu import demos\n"
    "level, scene = Knob(0), load_scene('still_life')\n"
    "def tracer(scene, ray, rng):\n"
    "    hit = scene.intersect(ray)\n"
    "    return hit.normal if hit else Vec3(1, 1, 1) * level.value / 255\n"
    "live(scene, tracer, controls={level: IntSlider(50)}, samples=1, gamma=1)",
    slide("## The inspector"),
    "inspect_rays(scene, tracer, pixel=(0, 0))",
    slide("## A diagram"),
    "demos.pixel_ray()",
]
AT_REST = "document.querySelector('dialog .rtedu-canvas[aria-busy=false] canvas')?.toDataURL()"
TITLE = "document.querySelector('.rtedu-inspector .title').textContent"


def test_the_widgets_work_on_slides(lab, firefox):
    def faults():
        firefox.until(f"({slides.READY})()")
        return firefox.evaluate(f"({slides.FAULTS})()")

    def picture_after(action):
        before = firefox.until(AT_REST)
        action()
        return decode(firefox.until(f"(url => url !== {before!r} && url)({AT_REST})"))

    firefox.resize(1280, 720)
    firefox.driver.navigate(lab.address(CELLS))
    kernel = f"window.{PANEL.replace('.', '?.')}?.sessionContext?.session?.kernel"
    firefox.until(f"{kernel}?.status === 'idle' && !document.querySelector('#jupyterlab-splash')")
    firefox.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    firefox.evaluate(f"{PANEL}.content.activeCellIndex = 0")
    firefox.evaluate("jupyterapp.commands.execute('deck:start')")
    assert faults() == []

    slider = firefox.find(".rtedu-show .rtedu-panel [role=slider]")
    lighter = picture_after(lambda: slider.send_keys(Keys.ARROW_RIGHT))
    assert (lighter[0, 0] == 51).all()
    assert (picture_after(lambda: firefox.drag(".rtedu-show canvas", 80)) != lighter).any()

    firefox.press(Keys.PAGE_DOWN)
    assert faults() == []
    firefox.find(".rtedu-inspector canvas").click()
    firefox.until(rf"/^Pixel \((239|240), (179|180)\)/.test({TITLE})")
    firefox.find("[name=x]").send_keys(Keys.END + 3 * Keys.BACK_SPACE + "7" + Keys.ENTER)
    firefox.until(f"{TITLE}.startsWith('Pixel (7, ')")

    firefox.press(Keys.PAGE_DOWN)
    assert faults() == [] and firefox.evaluate(slides.NUMBER) == 3
    firefox.evaluate(f"{PANEL}.sessionContext.shutdown()")
    firefox.evaluate(f"{PANEL}.context.save().then(() => null)")


def test_the_site_is_typeset_and_fits_a_narrow_window(firefox, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "execute", lambda path: nbformat.read(path, 4))
    lessons = [path for path in site.contents(solutions=False) if path.parent.name == "lessons"]
    firefox.resize(500, 800)
    for file in site.export_html(tmp_path, [p for p in lessons if p.stem[:2] in ("06", "gl")]):
        firefox.driver.navigate(file.as_uri())
        firefox.evaluate(
            "new Promise(done => MathJax.Hub.Register.StartupHook('End', () => done()))"
        )
        assert firefox.evaluate(f"({UNTYPESET})()") == []
        assert firefox.evaluate("document.querySelectorAll('.MathJax').length") > 20
        assert firefox.evaluate("document.documentElement.scrollWidth <= innerWidth")
