"""A walk through a Japanese workspace with wrong answers, in a JupyterLab started plainly."""

import os

import nbformat
import pytest
from languages.english import WATCH_FIGURES, sentences

from browser.lab import PANEL, Notebook, until
from rtedu.classroom.translating.sources import collected
from rtedu.classroom.workspace import make_workspace
from rtedu.engine.language import using_language
from rtedu.engine.pieces import translate_code

pytestmark = pytest.mark.xdist_group("browser")

NAMES = ["02_materials"]
if os.environ.get("RTEDU_LESSONS") == "all":
    NAMES += ["07_monte_carlo", "08_path_tracing"]

# By how the cell starts. The bug hunts are wrong as they are handed out.
WRONG = {
    "brightness_at_60": "brightness_at_60 = 0.8",
    "def diffuse_color": """def diffuse_color(scene, ray, rng, depth=0):
    hit = scene.intersect(ray)
    return scene.sky if hit is None else hit.sphere.color * max(dot(LIGHT, hit.normal), 0)""",
    "def rational_integral": """def rational_integral(n, rng):
    x = y = rng.random(n)
    return np.mean(x * y / (x + y + 1) ** 2)""",
    "def ball_volume(": """def ball_volume(n, rng):
    x, y, z = rng.uniform(-1, 1, (3, n))
    return np.mean(x**2 + y**2 + z**2 < 1)""",
    "samples_needed": "samples_needed = 4000",
    "def estimate_integral": "def estimate_integral(f, bounds, n, rng):\n    f(rng.random(n))",
    "def ball_volume_in": """def ball_volume_in(dimensions, n, rng):
    return 8 * np.mean((rng.uniform(-1, 1, (n, dimensions)) ** 2).sum(axis=1) < 1)""",
    "furnace_pixel": "furnace_pixel = 0.15",
    "def path_color": """def path_color(scene, ray, rng, depth=0):
    hit = scene.intersect(ray)
    if hit is None or depth > 100:
        return scene.sky if hit is None else Vec3(0, 0, 0)
    bounce = Ray(hit.position + 0.001 * hit.normal, random_hemisphere(hit.normal, rng))
    incoming = path_color(scene, bounce, rng, depth + 1)
    return hit.sphere.color * dot(bounce.direction, hit.normal) * incoming""",
    "def my_scene": 'def my_scene():\n    return load_scene("three_spheres")',
}
# Of a cell's prose and outputs, folded or not, with what a screen reader or a tooltip would say.
SHOWN = """cell => [...cell.querySelectorAll(".jp-RenderedMarkdown, .jp-OutputArea-output")]
    .flatMap(part => {
        const copy = part.cloneNode(true);
        copy.querySelectorAll("code, style, mjx-container, .jp-InternalAnchorLink")
            .forEach(each => each.replaceWith("…"));
        const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT), texts = [];
        while (walker.nextNode()) texts.push(walker.currentNode.data);
        const described = [...copy.querySelectorAll("*")].flatMap(each =>
            ["alt", "title", "aria-label", "placeholder"].map(name => each.getAttribute(name)));
        return [texts.join(""), ...described];
    }).join("\\n")"""
LOADING = ".jp-OutputArea-output.lm-Panel:not(.lm-mod-hidden, :empty, :has(*))"


@pytest.fixture(scope="module")
def workspace(lab):
    with using_language("ja"):
        make_workspace(lab.folder / "ja")
    return lab.folder / "ja"


def walk(lab, path):
    """Run a notebook. Gives it, still open, and all the text that it shows."""
    cells = (file := nbformat.read(path, 4)).cells
    for cell in cells:
        wrong = (code for start, code in WRONG.items() if cell.source.startswith(start))
        if path.parent.name == "exercises" and cell.cell_type == "code":
            cell.source = next(wrong, cell.source)
    nbformat.write(file, path)
    place = path.relative_to(lab.folder).as_posix()
    url = f"{lab._url}lab/workspaces/{path.parent.name}{path.stem}/tree/{place}?token={lab._token}"
    notebook = Notebook(lab.browser.new_context().new_page(), url)
    notebook.ask(WATCH_FIGURES)
    texts = []
    for index, cell in enumerate(cells):
        if cell.cell_type == "code":
            notebook.run(index)
            notebook.ask("pass")
        notebook.page.evaluate(f"{PANEL}.content.scrollToItem({index}, 'start')")
        node = notebook.page.evaluate_handle(f"{PANEL}.content.widgets[{index}].node")
        until(lambda node=node: not node.query_selector(LOADING), notebook.page, "a widget")
        texts.append(node.evaluate(SHOWN))
        if cell.cell_type == "code":
            texts += (p.text for p in collected(lambda t, c=cell: translate_code(c.source, t)))
        else:
            assert texts[-1].strip() and "**" not in texts[-1]
    return notebook, "\n".join([*texts, notebook.ask("print(*lettering, sep='\\n')")])


def last_verdict(notebook):
    linked = "cell => cell.node.querySelector('.jp-OutputArea a[href*=\"#\"]')"
    return notebook.page.evaluate(f"{PANEL}.content.widgets.findLastIndex({linked})")


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_shows_no_english_sentence(lab, workspace, name):
    notebook, text = walk(lab, workspace / "lessons" / f"{name}.ipynb")
    try:
        assert notebook.tracebacks() == [] and "まとめ" in text
        assert not (found := sentences(text)), "\n".join(found)
    finally:
        notebook.close()


@pytest.mark.parametrize("name", NAMES)
def test_wrong_answers_get_no_english_sentence(lab, workspace, name):
    notebook, text = walk(lab, workspace / "exercises" / f"{name}.ipynb")
    try:
        assert text.count("✗") >= 3
        assert not (found := sentences(text, "\n".join(WRONG.values()))), "\n".join(found)
        links = notebook.page.locator(".jp-OutputArea a[href*='#']")
        notebook.page.evaluate(f"{PANEL}.content.scrollToItem({last_verdict(notebook)})")
        notebook.follow_to_section(links.last, name)
    finally:
        notebook.close()
