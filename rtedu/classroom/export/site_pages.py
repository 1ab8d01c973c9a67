"""One executed notebook as a page of the site."""

import html
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from jinja2 import Environment, PackageLoader
from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from rtedu.classroom.workspace import COURSE_MAP

GENERATOR = '<meta name="generator" content="rtedu">'
WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = "A still picture of a live widget. Open the notebook to use its controls."


def address(notebook: Path) -> str:
    """Where a notebook's page lies within the site."""
    if notebook.name == COURSE_MAP:
        return "index.html"
    return f"{notebook.parent.name}/{notebook.stem}.html"


@dataclass(frozen=True)
class Page:
    path: Path
    title: str

    @classmethod
    def of(cls, path: Path) -> "Page":
        heading = nbformat.read(path, 4).cells[0].source.splitlines()[0]
        return cls(path, heading.lstrip("# "))

    @property
    def folder(self) -> str:
        return self.path.parent.name

    def link(self, other: "Page") -> str:
        return posixpath.relpath(f"/{address(other.path)}", f"/{address(self.path)}/..")


class Site:
    """All the pages, in reading order: the map, each lesson with its exercises, the glossary."""

    def __init__(self, pages: list[Page]) -> None:
        self.pages = sorted(pages, key=lambda page: (page.path.name != COURSE_MAP, page.path.name))
        environment = Environment(
            loader=PackageLoader("rtedu.classroom.export", "pages"), autoescape=True
        )
        self.template = environment.get_template("site.html")

    def html(self, page: Page, notebook: NotebookNode) -> str:
        place = self.pages.index(page)
        body = "\n".join(map(_cell, notebook.cells))
        body = re.sub(
            r'<a href="([^":]+\.ipynb)">(.*?)</a>', lambda link: self._relink(page, link), body
        )
        return self.template.render(
            generator=GENERATOR,
            page=page,
            pages=self.pages,
            before=self.pages[:place][-1:],
            after=self.pages[place + 1 :][:1],
            root="../" * address(page.path).count("/"),
            body=body,
            colors=re.sub(r" /\*.*", "", HtmlFormatter().get_style_defs(".highlight")),
        )

    def _relink(self, page: Page, link: re.Match[str]) -> str:
        """Point a link at the notebook's page. One to a notebook with no page becomes text."""
        wanted = (page.path.parent / link[1]).resolve()
        for other in self.pages:
            if other.path.resolve() == wanted:
                return f'<a href="{page.link(other)}">{link[2]}</a>'
        return link[2]


def _cell(cell: NotebookNode) -> str:
    if cell.metadata.get("slideshow", {}).get("slide_type") == "notes":
        return ""
    if cell.cell_type == "markdown":
        return markdown2html_mistune(cell.source)
    outputs = "".join(map(_output, cell.outputs))
    code = highlight(cell.source, PythonLexer(), HtmlFormatter())
    return code + (f'<div class="output">{outputs}</div>' if outputs else "")


def _output(output: NotebookNode) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" in data:
        shown = data["text/html"]
    elif "image/png" in data:
        about = output.metadata.get("image/png", {})
        alt = html.escape(about.get("alt", data.get("text/plain", "")))
        width = f' width="{about["width"]}"' if "width" in about else ""
        shown = f'<img src="data:image/png;base64,{data["image/png"]}" alt="{alt}"{width}>'
    elif "text/markdown" in data:
        shown = markdown2html_mistune(data["text/markdown"])
    else:
        text = data.get("text/plain", "")
        return f"<pre>{html.escape(text)}</pre>" if text.strip() and WIDGET not in data else ""
    return f"<figure>{shown}<figcaption>{STILL}</figcaption></figure>" if WIDGET in data else shown
