"""The course laid out for nbgrader, with an assignment for each lesson."""

from pathlib import Path

import nbformat

from rtedu.classroom.workspace import notebooks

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
        if cell.cell_type != "code" or "### BEGIN SOLUTION" not in cell.source:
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


def export_nbgrader(directory: Path) -> list[Path]:
    """Write into `directory` the files that it lacks, and return those. Overwrites nothing."""
    files = {"nbgrader_config.py": INCLUDE + "\n", "rtedu_config.py": CONFIG}
    for path in notebooks("solutions"):
        notebook = nbformat.read(path, 4)
        # Left out here and not on release, so that no configuration can hand them to students.
        notebook.cells = [c for c in notebook.cells if "solution" not in c.metadata.get("tags", ())]
        files[f"source/{path.stem}/{path.name}"] = nbformat.writes(notebook) + "\n"
    missing = {directory / name: text for name, text in files.items()}
    missing = {path: text for path, text in missing.items() if not path.exists()}
    for path, text in missing.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return list(missing)
