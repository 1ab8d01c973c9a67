"""The course laid out for nbgrader, with an assignment for each lesson."""

import re
from pathlib import Path

from rtedu.checks.registry import EXERCISES
from rtedu.classroom.authoring import students_copy
from rtedu.classroom.course_checks import require_whole
from rtedu.courses import handouts
from rtedu.courses.bundles import write_missing
from rtedu.courses.workspace import VARIABLE, current_course, toml_string
from rtedu.engine import language
from rtedu.engine.folders import DESCRIPTION

INCLUDE = 'load_subconfig("rtedu_config.py")'
CONFIG = '''\
"""What nbgrader needs for rtedu's notebooks."""

from nbformat.v4 import new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions

from rtedu.classroom.release import release


class GiveStarterCode(ClearSolutions):
    """Bug hunts and predictions start from given code, where nbgrader would leave a stub."""

    def preprocess_cell(self, cell, resources, cell_index):
        if cell.cell_type != "code" or "BEGIN SOLUTION" not in cell.source.upper():
            return super().preprocess_cell(cell, resources, cell_index)
        notebook = new_notebook()
        notebook.cells = [cell]
        return release(notebook).cells[0], resources


c = get_config()
c.GenerateAssignment.preprocessors = [
    GiveStarterCode if step is ClearSolutions else step
    for step in GenerateAssignment.preprocessors.default()
]
c.Execute.timeout = 120  # a check may compile, and then sample for 20 s
'''


OWN_COURSE = """
# Autograding uses the course's own checks, with their private parts.
import os

os.environ[{variable!r}] = {folder!r}
"""
OWN_LANGUAGE = """
# The language of the stubs, and of the verdicts in the feedback.
import os

os.environ.setdefault({variable!r}, {code!r})
"""


def export_nbgrader(directory: Path) -> list[Path]:
    """Write into `directory` the files that it lacks, and return those. Overwrites nothing."""
    course, config, beside = current_course(), CONFIG, dict[str, bytes]()
    course.require_solutions()
    require_whole(course)
    if not course.is_built_in:  # each assignment is a small released course, for `check` to find
        config += OWN_COURSE.format(variable=VARIABLE, folder=str(course.root))
        beside = students_copy.course_files(course, students_copy.as_built_in(course), {})
    if (code := language.current_language()) != language.ENGLISH:
        config += OWN_LANGUAGE.format(variable=language.VARIABLE, code=code)
        # It tells a student's kernel. With no checks beside it, it makes no course of the folder.
        beside.setdefault(DESCRIPTION, f"language = {toml_string(code)}\n".encode())
    for name, path in course.files().items():
        if name.startswith("data/"):
            beside[name] = path.read_bytes()
        elif name.startswith("exercises/") and path.suffix != ".ipynb":
            contents, is_code = path.read_bytes(), path.suffix in (".py", ".toml")
            beside[name.removeprefix("exercises/")] = _moved(contents) if is_code else contents
    files = {"nbgrader_config.py": f"{INCLUDE}\n".encode(), "rtedu_config.py": config.encode()}
    for path in course.notebooks("solutions"):
        own = beside | {path.name: _moved(_assignment(handouts.read(path)).encode())}
        files |= {f"source/{path.stem}/{name}": contents for name, contents in own.items()}
    return write_missing(directory, files)


def _moved(text: bytes) -> bytes:
    """An assignment is one folder, so the course's data is inside it, and not beside it."""
    return re.sub(rb"""\.\./(?=data[/'"\\])""", b"", text)


def _assignment(notebook: handouts.Notebook) -> str:
    """With the course's points, and with nbgrader's metadata on cells that a lecturer added."""
    # Left out here and not on release, so that no configuration can hand them to students.
    notebook["cells"] = [c for c in notebook["cells"] if "solution" not in handouts.tags(c)]
    taken = set()
    for place, cell in enumerate(notebook["cells"]):
        checked = [name for name in handouts.checked(cell["source"]) if name in EXERCISES]
        answered = "BEGIN SOLUTION" in cell["source"].upper()
        if cell["cell_type"] == "code" and (checked or answered):
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            taken.add(name := name if name and name not in taken else f"cell-{place}")
            roles = {"grade": bool(checked), "solution": answered, "locked": not answered}
            points = {"points": sum(EXERCISES[each].points for each in checked)} if checked else {}
            cell["metadata"]["nbgrader"] = {
                "grade_id": name,
                "schema_version": 3,
                **roles,
                **points,
            }
    return handouts.dumps(notebook)
