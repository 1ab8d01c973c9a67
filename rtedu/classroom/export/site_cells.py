"""One executed cell as HTML, for a reader who has no kernel."""

import html
import re

from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from rtedu.engine.language import later, translated

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = later("A still picture of a live widget. Open the notebook to use its controls.")
UNANSWERED = later(
    "What this cell shows depends on your answer, so it appears only in the notebook."
)

# A cell with this tag, or a <span> of this class, makes sense only where cells can be run.
WORKSPACE_ONLY = "workspace-only"
_LEFT_OUT = re.compile(rf'<(span|p) class="(?:{WORKSPACE_ONLY}|rtedu-rerun)">.*?</\1>', re.DOTALL)
_DIAGRAM = re.compile(r'<img [^>]*width="(\d+)" data-lettering="([\d.]+)"[^>]*>')
SMALLEST_LETTERING = 10  # pixels. A diagram that would go below this scrolls sideways


def is_shown(cell: NotebookNode) -> bool:
    is_note = cell.metadata.get("slideshow", {}).get("slide_type") == "notes"
    return not is_note and WORKSPACE_ONLY not in cell.metadata.get("tags", ())


def cell_html(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        source = cell.source
        for name, files in cell.get("attachments", {}).items():
            for kind, data in files.items():
                source = source.replace(f"attachment:{name}", f"data:{kind};base64,{data}")
        return _LEFT_OUT.sub("", markdown2html_mistune(source))
    if cell.cell_type != "code":
        return ""
    outputs = _DIAGRAM.sub(_legible, _LEFT_OUT.sub("", "".join(map(_output, cell.outputs))))
    code = highlight(cell.source, PythonLexer(), HtmlFormatter())
    return code + (f'<div class="output">{outputs}</div>' if outputs else "")


def _legible(image: re.Match[str]) -> str:
    least = round(int(image[1]) * min(1, SMALLEST_LETTERING / float(image[2])))
    return f'<div class="diagram" tabindex="0" style="--least:{least}px">{image[0]}</div>'


def _output(output: NotebookNode) -> str:
    if output.output_type == "error":  # only an exercise's page is made in spite of one
        return f'<p class="unanswered">{translated(UNANSWERED)}</p>'
    data = output.get("data", {"text/plain": output.get("text", "")})
    kind = next((kind for kind in ("image/png", "image/jpeg", "image/gif") if kind in data), None)
    if "text/html" in data or "image/svg+xml" in data:
        shown = data.get("text/html") or data["image/svg+xml"]
    elif kind:
        about = output.metadata.get(kind, {})
        alt = html.escape(about.get("alt", data.get("text/plain", "")))
        width = f' width="{about["width"]}"' if "width" in about else ""
        shown = f'<img src="data:{kind};base64,{data[kind]}" alt="{alt}"{width}>'
    elif "text/markdown" in data:
        shown = markdown2html_mistune(data["text/markdown"])
    else:
        text = data.get("text/plain", "")
        return f"<pre>{html.escape(text)}</pre>" if text.strip() and WIDGET not in data else ""
    if WIDGET in data:
        return f"<figure>{shown}<figcaption>{translated(STILL)}</figcaption></figure>"
    return shown
