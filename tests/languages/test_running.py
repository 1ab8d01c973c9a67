"""The Japanese notebooks run, the solutions pass, and all that they show is Japanese.

By default, one lesson whose strings are both captions and data. RTEDU_LESSONS=all runs every one.
"""

import html
import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from languages.english import WATCH_FIGURES, sentences
from rtedu.classroom.workspace import make_workspace
from rtedu.courses.course import Course
from rtedu.engine.language import using_language

PLACES = [
    f"{folder}/{path.name}"
    for folder in ("lessons", "solutions")
    for path in Course.built_in().notebooks(folder)
    if os.environ.get("RTEDU_LESSONS") == "all" or path.name.startswith("11")
]


def shown(output):
    data = output.get("data", {"text/plain": output.get("text", "")})
    if markup := data.get("text/html"):
        described = re.findall(r'(?:alt|title)="([^"]*)"', markup)
        text = re.sub(r"(?s)<(style|code)\b.*?</\1>|<[^>]*>", "\n", markup)
        return html.unescape("\n".join([text, *described]))
    if listing := data.get("text/markdown"):
        return "\n".join(re.findall(r'#.*|"""[\s\S]*?"""', listing))
    return data["text/plain"] if len(data) == 1 else ""


@pytest.mark.parametrize("place", PLACES)
def test_a_notebook_runs_and_shows_no_english(place, tmp_path):
    with using_language("ja"):
        make_workspace(tmp_path, solutions=True)
    notebook = nbformat.read(tmp_path / place, 4)
    extra = WATCH_FIGURES, "print(*lettering, sep='\\n')"
    first, last = map(nbformat.v4.new_code_cell, extra)
    notebook.cells = [first, *notebook.cells, last]
    resources = {"metadata": {"path": str((tmp_path / place).parent)}}
    NotebookClient(notebook, timeout=600, resources=resources).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [o.text for o in outputs if o.get("name") == "stderr" and "lyph" in o.text] == []
    english = [found for output in outputs for found in sentences(shown(output))]
    assert not english, "\n".join(english)
