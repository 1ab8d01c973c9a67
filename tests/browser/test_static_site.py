import nbformat
import pytest

from rtedu.classroom.export import site

pytestmark = pytest.mark.xdist_group("browser")

UNTYPESET = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("pre, code, script, .MathJax").forEach(part => part.remove());
    return [...copy.textContent.matchAll(/.*\\$.*/g), ...document.querySelectorAll(".noError")];
}"""


def test_the_lessons_are_typeset_and_fit_a_phone_with_no_network(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "execute", lambda path: nbformat.read(path, 4))
    lessons = [path for path in site.contents(solutions=False) if path.parent.name == "lessons"]
    context = lab.browser.new_context(viewport={"width": 390, "height": 800})
    page, requests, failures, formulas = context.new_page(), [], [], 0
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: failures.append(request.url))
    for file in site.export_html(tmp_path, lessons):
        page.goto(file.as_uri())
        page.evaluate("void MathJax.Hub.Register.StartupHook('End', () => window.typeset = true)")
        page.wait_for_function("window.typeset")
        assert page.evaluate(UNTYPESET) == [], file.name
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
        formulas += page.locator(".MathJax").count()
    context.close()
    assert formulas > 300 and failures == []
    assert all(url.startswith((tmp_path.as_uri(), "data:")) for url in requests)


@pytest.mark.slow
def test_other_alphabets_of_formulas_ask_for_no_missing_file(lab, tmp_path, monkeypatch):
    text = r"$\mathbb{R} \mathcal{L} \mathfrak{g} \mathscr{F} \boldsymbol{\omega} \leqslant$"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    monkeypatch.setattr(site, "execute", lambda path: notebook)
    [file] = site.export_html(tmp_path, site.contents(solutions=False)[:1])
    page, failures = lab.browser.new_page(), []
    page.on("requestfailed", lambda request: failures.append(request.url))
    page.goto(file.as_uri())
    page.evaluate("void MathJax.Hub.Register.StartupHook('End', () => window.typeset = true)")
    page.wait_for_function("window.typeset")
    untypeset, shown = page.evaluate(UNTYPESET), page.locator(".MathJax nobr").inner_text()
    page.close()
    assert failures == untypeset == [] and "ℝ" in shown
