"""One executed notebook as a page of the site."""

import posixpath
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import Tag
from jinja2 import Environment, PackageLoader
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pygments.formatters import HtmlFormatter

from rtedu.classroom.export.site_cells import body
from rtedu.classroom.workspace import COURSE_MAP
from rtedu.courses.course import Course
from rtedu.courses.workspace import current_course
from rtedu.engine.language import current_language, tr

GENERATOR = '<meta name="generator" content="rtedu">'


def place_of(notebook: Path) -> str:
    """Where a notebook lies within a workspace."""
    return notebook.relative_to(current_course().handout).as_posix()


def address(notebook: Path) -> str:
    """Where a notebook's page lies within the site."""
    place = place_of(notebook)
    return "index.html" if place == f"lessons/{COURSE_MAP}" else f"{place[:-6]}.html"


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
        return posixpath.dirname(place_of(self.path))

    def link(self, other: "Page | str") -> str:
        """To another page, or to a file by its place in the site."""
        target = other if isinstance(other, str) else address(other.path)
        return quote(posixpath.relpath(f"/{target}", f"/{address(self.path)}/.."))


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

    def html(self, page: Page, notebook: NotebookNode) -> tuple[str, list[str]]:
        """The page, and the places of the other files that it points to."""
        place, cells = self.pages.index(page), body(notebook)
        files = [
            self._relink(page, element, attribute)
            for attribute in ("href", "src")
            for element in cells.select(f"[{attribute}]")
        ]
        text = self.template.render(
            course=self.title,
            generator=GENERATOR,
            page=page,
            pages=self.pages,
            before=self.pages[:place][-1:],
            after=self.pages[place + 1 :][:1],
            root="../" * address(page.path).count("/"),
            body=str(cells),
            colors=re.sub(r" /\*.*", "", HtmlFormatter().get_style_defs(".highlight")),
        )
        return text, [file for file in files if file]

    def contents(self) -> NotebookNode:
        """A first page, for a course that has no map."""
        lessons = (p for p in self.pages if p.folder == "lessons" and p.path.name != COURSE_MAP)
        links = "".join(f"\n- [{escape(page.title)}](<{page.path.name}>)" for page in lessons)
        return new_notebook(cells=[new_markdown_cell(f"# {escape(self.title)}\n{links}")])

    def _relink(self, page: Page, element: Tag, attribute: str) -> str | None:
        """Make an address hold within the site. A link to a notebook with no page becomes text."""
        link = str(element[attribute])
        if re.match(r"[a-zA-Z][\w+.-]*:|[/#?]|$", link):
            return None
        parts = urlsplit(link)
        wanted = posixpath.normpath(f"{page.folder}/{unquote(parts.path)}")
        fragment = f"#{parts.fragment}" if parts.fragment else ""
        if not wanted.endswith(".ipynb"):
            element[attribute] = page.link(wanted) + fragment
            return wanted
        if other := next((each for each in self.pages if place_of(each.path) == wanted), None):
            element[attribute] = page.link(other) + fragment
        else:
            element.unwrap()
        return None
