"""An executed notebook's cells as HTML, for a reader who has no kernel. nbconvert renders them."""

import logging
import re

from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_output
from traitlets.config import Config

from rtedu.engine.language import later, translated

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = later("A still picture of a live widget. Open the notebook to use its controls.")
UNANSWERED = later(
    "What this cell shows depends on your answer, so it appears only in the notebook."
)

# A cell with this tag, or a <span> of this class, makes sense only where cells can be run.
WORKSPACE_ONLY = "workspace-only"
SMALLEST_LETTERING = 10  # pixels. A diagram that would go below this scrolls sideways
# No scripts, since the page has no kernel and makes no requests.
_FORMS = "text/html text/markdown image/svg+xml text/latex image/png image/jpeg text/plain".split()
_QUIET = logging.Logger("rtedu.site", logging.ERROR)


def is_shown(cell: NotebookNode) -> bool:
    is_note = cell.metadata.get("slideshow", {}).get("slide_type") == "notes"
    return not is_note and WORKSPACE_ONLY not in cell.metadata.get("tags", ())


def body(notebook: NotebookNode) -> BeautifulSoup:
    notebook.cells = list(filter(is_shown, notebook.cells))
    notebook.metadata.pop("widgets", None)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [shown for output in cell.outputs for shown in _without_kernel(output)]
    exporter = HTMLExporter(
        Config({"NbConvertBase": {"display_data_priority": _FORMS}}),
        template_name="basic",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        log=_QUIET,
    )
    page = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    for part in page.select(f".{WORKSPACE_ONLY}, .rtedu-rerun"):
        part.extract()
    for image in page.select("img[width][data-lettering]"):
        shrunk = min(1, SMALLEST_LETTERING / float(str(image["data-lettering"])))
        style = f"--least:{round(int(str(image['width'])) * shrunk)}px"
        image.wrap(page.new_tag("div", attrs={"class": "diagram", "tabindex": "0", "style": style}))
    return page


def _without_kernel(output: NotebookNode) -> list[NotebookNode]:
    """An error becomes a remark, and a widget its still picture, if it has one."""
    if output.output_type == "error":  # only an exercise's page is made in spite of one
        return [_html(f'<p class="unanswered">{translated(UNANSWERED)}</p>')]
    data = output.get("data", {})
    if "image/gif" in data:  # which nbconvert does not know
        source = re.sub(r"\s", "", data["image/gif"])
        data.setdefault("text/html", f'<img src="data:image/gif;base64,{source}">')
    if data.pop(WIDGET, None) is None:
        return [output]
    data.pop("text/plain", None)
    return [output, _html(f'<p class="caption">{translated(STILL)}</p>')] if data else []


def _html(text: str) -> NotebookNode:
    return new_output("display_data", {"text/html": text})
