"""The notebooks that students get, made from a course's own.

An answer lies between nbgrader's markers. The lines in it that start with `# >` are what the
learner is given in its place; with none, the learner gets a stub. Cells tagged "solution" go.
"""

import copy
import json
import posixpath
import re
import shutil
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rtedu.courses import editions
from rtedu.engine.language import TRANSLATIONS, current_language, later, read_catalogue, tr

Notebook = dict[str, Any]

FOLDERS = "lessons", "exercises", "data"  # that are handed out
_YOUR_CODE, _YOUR_ANSWER = later("YOUR CODE HERE"), later("YOUR ANSWER HERE")
_ANSWER = re.compile(
    r"^([ \t]*)#+ *BEGIN SOLUTION[ \t]*\n(.*?)^[ \t]*#+ *END SOLUTION[ \t]*$", re.M | re.S | re.I
)
_HIDDEN = re.compile(r"^[ \t]*#+ *BEGIN HIDDEN TESTS.*?END HIDDEN TESTS\n?", re.M | re.S)
_MARKER = re.compile(r"#\s*(BEGIN|END)[\s_-]*(SOLUTION|HIDDEN TESTS)", re.I)
_STARTER = re.compile(r"^([ \t]*)# > ?(.*)$", re.M)
_CHECK = re.compile(r"""(?m)^[^#\n]*\bcheck\(\s*["'](\w+)["']""")
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^():#]+\.ipynb)(?:#[^()]*)?\)")


def files_in(folder: Path) -> list[Path]:
    """All files at any depth, but for hidden ones and those that Python or an editor left."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(p[0] == "." or p == "__pycache__" for p in path.relative_to(folder).parts)
        and not path.name.endswith("~")
    ]


def read(path: Path) -> Notebook:
    """A notebook, with each cell's source as one string."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
    except (ValueError, KeyError, TypeError):
        raise ValueError(tr("{path} is not a notebook, or is damaged", path=path)) from None
    return notebook


def dumps(notebook: Notebook) -> str:
    """The text of a notebook's file, laid out as Jupyter lays it out."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    whole = notebook | {"cells": cells}
    return json.dumps(whole, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def without_answers(solution: Notebook, language: str | None = None) -> Notebook:
    """The learner's version of a notebook of solutions."""
    own = TRANSLATIONS / (language or current_language()) / "files.po"  # to read all is slow
    exercise, say = copy.deepcopy(solution), read_catalogue(own).gettext
    exercise["cells"] = [cell for cell in exercise["cells"] if "solution" not in tags(cell)]
    for cell in exercise["cells"]:
        stub = partial(_stub, say(_YOUR_CODE)) if cell["cell_type"] == "code" else say(_YOUR_ANSWER)
        first_line = cell["source"].strip().partition("\n")[0]
        cell["source"], answers = _ANSWER.subn(stub, _HIDDEN.sub("", cell["source"]))
        is_answer = cell["metadata"].get("nbgrader", {}).get("solution", False)
        if _MARKER.search(cell["source"]) or (is_answer and not answers):
            raise ValueError(
                tr(
                    "the cell that starts {first_line!r} needs a pair of markers around each "
                    "answer: ### BEGIN SOLUTION and ### END SOLUTION, on lines of their own",
                    first_line=first_line,
                )
            )
    return without_outputs(exercise)


def without_outputs(notebook: Notebook) -> Notebook:
    """What a solution printed or drew may give it away."""
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
            cell["metadata"].pop("execution", None)
    return notebook


def code_of(notebook: Notebook) -> list[str]:
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]


def checked(code: str) -> list[str]:
    """The ids of the exercises that some code calls `check` on."""
    return _CHECK.findall(code)


def tags(cell: dict[str, Any]) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])


def made(
    source: Path, unlisted: Collection[str], language: str, only: str | None = None
) -> dict[str, Notebook]:
    """The notebooks of the course in `source` by their places, or those of the lesson `only`."""
    paths = [p for f in ("lessons", "solutions") for p in sorted(source.glob(f"{f}/[!.]*.ipynb"))]
    paths = [path for path in paths if path.stem not in unlisted]
    notebooks: dict[str, Notebook] = {}
    for path in (path for path in paths if only in (None, path.stem)):
        place = f"{path.parent.name}/{path.name}"
        catalogue = editions.catalogue_of(source / editions.FOLDER, language, place)
        notebooks[place] = editions.translate(without_outputs(read(path)), catalogue)
        try:
            notebooks[_given_as(path)] = without_answers(notebooks[place], language)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    places = {*map(_given_as, paths), *(f"{path.parent.name}/{path.name}" for path in paths)}
    for place, notebook in notebooks.items():
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = _without_dead_links(cell["source"], place, places)
    return notebooks


def _given_as(path: Path) -> str:
    return f"{'exercises' if path.parent.name == 'solutions' else 'lessons'}/{path.name}"


def write(source: Path, target: Path, unlisted: Collection[str], language: str) -> None:
    """Fill `target` from the course in `source`, leaving out the `unlisted` lessons."""
    for place, notebook in made(source, unlisted, language).items():
        (target / place).parent.mkdir(exist_ok=True)
        (target / place).write_text(dumps(notebook), encoding="utf-8", newline="\n")
    for path in (path for folder in FOLDERS for path in files_in(source / folder)):
        if path.suffix != ".ipynb":
            (copied := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copied)


def _stub(remark: str, answer: re.Match[str]) -> str:
    indent, body = answer.groups()
    starter = [(margin + code).rstrip() for margin, code in _STARTER.findall(body)]
    return "\n".join(starter or [f"{indent}# {remark}", f"{indent}raise NotImplementedError"])


def _without_dead_links(text: str, place: str, places: Collection[str]) -> str:
    """A link to a lesson that was cut becomes plain text, and a table's row for one goes."""

    def dead(link: re.Match[str]) -> bool:
        return posixpath.normpath(f"{place}/../{unquote(link[2])}") not in places

    lines = [
        _LINK.sub(lambda link: link[1] if dead(link) else link[0], line)
        for line in text.splitlines(keepends=True)
        if not (line.startswith("| [") and (first := _LINK.match(line, 2)) and dead(first))
    ]
    # A table that has lost every row goes too.
    return re.sub(r"(?m)^\|.*\n\|[-:| ]+$\n?(?!\n?\|)", "", "".join(lines))
