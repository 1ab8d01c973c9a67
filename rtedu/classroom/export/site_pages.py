"""One executed notebook as a page of the site."""

import posixpath
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

import nbformat
from jinja2 import Environment, PackageLoader
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pygments.formatters import HtmlFormatter

from rtedu.classroom.export.site_cells import cell_html, is_shown
from rtedu.classroom.workspace import COURSE_MAP
from rtedu.courses.course import Course
from rtedu.engine.language import current_language, tr

GENERATOR = '<meta name="generator" content="rtedu">'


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
        prose = (c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")
        heading = re.search(r"^#+ +(.+)", "\n".join(prose), re.MULTILINE)
        return cls(path, heading[1].strip() if heading else path.stem)

    @property
    def folder(self) -> str:
        return self.path.parent.name

    def link(self, other: "Page") -> str:
        return quote(posixpath.relpath(f"/{address(other.path)}", f"/{address(self.path)}/.."))


class Site:
    """All the pages, in reading order: the map, each lesson with its exercises, the glossary."""

    def __init__(self, course: Course, pages: list[Page]) -> None:
        order = [Path(COURSE_MAP).stem, *course.lessons.values()]
        places = {name: place for place, name in enumerate(order)}
        self.title = tr("Ray tracing") if course.is_built_in else course.title
        self.pages = sorted(pages, key=lambda page: places.get(page.path.stem, len(order)))
        environment = Environment(
            loader=PackageLoader("rtedu.classroom.export", "pages"), autoescape=True
        )
        environment.globals.update(tr=tr, current_language=current_language)
        self.template = environment.get_template("site.html")

    def html(self, page: Page, notebook: NotebookNode) -> str:
        place = self.pages.index(page)
        body = "\n".join(cell_html(cell) for cell in notebook.cells if is_shown(cell))
        body = re.sub(
            r'<a href="([^":]+\.ipynb)(#[^"]*)?">(.*?)</a>',
            lambda link: self._relink(page, link),
            body,
        )
        if page.path.name == COURSE_MAP:  # which has moved up, out of lessons/
            body = re.sub(r'(<img src=")(?![a-z]+:|/)', r"\1lessons/", body)
        return self.template.render(
            course=self.title,
            generator=GENERATOR,
            page=page,
            pages=self.pages,
            before=self.pages[:place][-1:],
            after=self.pages[place + 1 :][:1],
            root="../" * address(page.path).count("/"),
            body=body,
            colors=re.sub(r" /\*.*", "", HtmlFormatter().get_style_defs(".highlight")),
        )

    def contents(self) -> NotebookNode:
        """A first page, for a course that has no map."""
        lessons = (p for p in self.pages if p.folder == "lessons" and p.path.name != COURSE_MAP)
        links = "".join(f"\n- [{escape(page.title)}](<{page.path.name}>)" for page in lessons)
        return new_notebook(cells=[new_markdown_cell(f"# {escape(self.title)}\n{links}")])

    def _relink(self, page: Page, link: re.Match[str]) -> str:
        """Point a link at the notebook's page. One to a notebook with no page becomes text."""
        wanted = posixpath.normpath(f"{page.folder}/{unquote(link[1])}")
        for other in self.pages:
            if f"{other.folder}/{other.path.name}" == wanted:
                return f'<a href="{page.link(other)}{link[2] or ""}">{link[3]}</a>'
        return link[3]
