"""The course as a static site: every notebook run, as pages that need no network."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from rtedu.classroom.export.site_cells import is_shown
from rtedu.classroom.export.site_pages import GENERATOR, Page, Site, address, place_of
from rtedu.classroom.workspace import COURSE_MAP, notebooks
from rtedu.courses.bundles import Files, read_all, write_all
from rtedu.courses.handouts import FOLDERS
from rtedu.courses.workspace import current_course
from rtedu.engine.language import tr
from rtedu.engine.writing import write_whole
from rtedu.workers import cores

MOST_KERNELS = 4
STILL_SECONDS = 20  # of processor time, for a widget's still to get all its samples
# The parts of MathJax that typeset TeX with one font.
MATHJAX = "LICENSE MathJax.js config extensions/TeX fonts jax/element jax/output/HTML-CSS".split()


def _data_files() -> Files:
    course = current_course()
    return read_all(course.handout, (p for p in course.files().values() if p.suffix != ".ipynb"))


def execute(path: Path) -> NotebookNode:
    """Run a notebook in a kernel and a workspace of its own."""
    notebook = nbformat.read(path, 4)
    notebook.cells = list(filter(is_shown, notebook.cells))
    unanswered = place_of(path).startswith("exercises/")
    if unanswered:  # all that is worth showing is the targets, and the bugs to hunt
        for cell in notebook.cells:
            if cell.metadata.get("nbgrader", {}).get("grade") or "NotImplemented" in cell.source:
                cell.metadata["tags"] = ["skip-execution"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_all(Path(folder), _data_files())
        (home := Path(folder, place_of(path)).parent).mkdir(parents=True, exist_ok=True)
        where = {"metadata": {"path": str(home)}}
        client = NotebookClient(
            notebook, allow_errors=unanswered, coalesce_streams=True, resources=where
        )
        environment = os.environ | {"RTEDU_STILL_SECONDS": str(STILL_SECONDS)}
        try:
            return client.execute(stderr=subprocess.DEVNULL, env=environment)
        except CellExecutionError as error:
            raise ValueError(
                tr(
                    "{name} stopped with {ename}: {evalue}",
                    name=place_of(path),
                    ename=error.ename,
                    evalue=error.evalue,
                )
            ) from None


def contents(solutions: bool) -> list[Path]:
    """The notebooks that become pages. The lecture's demonstrations are nothing without motion."""
    folders = ["lessons", "exercises"] + ["solutions"] * solutions
    linked = (path for path in current_course().files().values() if path.suffix == ".ipynb")
    paths = dict.fromkeys([*(path for name in folders for path in notebooks(name)), *linked])
    return [path for path in paths if path.stem != "demonstrations"]


def export_html(directory: Path, paths: list[Path]) -> Iterator[Path]:
    """Write a page for each notebook, and yield each file when it is done."""
    pages = {path: Page.of(path) for path in paths}
    site, data = Site(current_course(), list(pages.values())), _data_files()
    first = Page(current_course().handout / "lessons" / COURSE_MAP, site.title)
    _prepare(directory, {directory / address(path) for path in (first.path, *paths)})
    if first.path not in paths:
        site.pages.insert(0, first)
        write_whole(directory / address(first.path), site.html(first, site.contents())[0])

    def write(path: Path) -> Path:
        target, (text, files) = directory / address(path), site.html(pages[path], execute(path))
        write_all(
            directory, {address(path): text.encode()} | {f: data[f] for f in files if f in data}
        )
        return target

    # A notebook with a stopwatch in it gets the machine to itself.
    timed = [path for path in paths if "perf_counter" in path.read_text(encoding="utf-8")]
    with ThreadPoolExecutor(min(cores(), MOST_KERNELS)) as pool:
        yield from pool.map(write, [path for path in paths if path not in timed])
    yield from map(write, timed)


def _prepare(directory: Path, pages: set[Path]) -> None:
    """Make sure that no one else's page is replaced, and that no page but `pages` stays of ours.

    An earlier export may have had the solutions, or a lesson that has since been cut.
    """
    there = {page for top in (*FOLDERS, "solutions") for page in directory.glob(f"{top}/**/*.html")}
    there |= {page for page in pages if page.exists()}
    ours = {page for page in there if GENERATOR.encode() in page.read_bytes()}
    if others := pages & there - ours:
        raise ValueError(
            tr(
                "{page} was not written by rtedu: move it, or choose another folder",
                page=min(others),
            )
        )
    for page in ours - pages:
        page.unlink()
    source = Path(str(resources.files("jupyter_server_mathjax") / "static"))
    target = directory / "rtedu-mathjax"
    target.mkdir(parents=True, exist_ok=True)
    for part in MATHJAX:
        if (source / part).is_dir():
            shutil.copytree(source / part, target / part, dirs_exist_ok=True)
        else:
            shutil.copyfile(source / part, target / part)
