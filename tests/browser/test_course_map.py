"""A verdict leads on to the lesson."""

from browser.lab import Notebook
from rtedu.classroom.workspace import make_workspace


def test_a_failed_verdict_links_to_its_section(lab):
    make_workspace(lab.folder / "failed")
    url = lab.at("failed/exercises/04_gamma.ipynb")
    notebook = Notebook(lab.browser.new_context().new_page(), url)
    try:
        wrong = "from rtedu import *\ncheck('finish_pixel', lambda s: gamma_correct(s).mean(0))"
        link = notebook.run(1, wrong).get_by_role("link", name="Trap 2: gamma before averaging")
        notebook.follow_to_section(link, "04_gamma")
    finally:
        notebook.close()
