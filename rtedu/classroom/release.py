"""Make exercises/ from solutions/. In a checkout, run: python -m rtedu.classroom.release

An answer lies between nbgrader's markers. The lines in it that start with `# >` are what the
learner is given in its place; with none, the learner gets a stub. Cells tagged "solution" go.
"""

import copy
import re

import nbformat
from nbformat import NotebookNode

from rtedu.classroom.workspace import COURSE, notebooks

_ANSWER = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.M | re.S)
_STARTER = re.compile(r"^( *)# > ?(.*)$", re.M)


def _stub(answer: re.Match[str]) -> str:
    indent, body = answer.groups()
    starter = [(margin + code).rstrip() for margin, code in _STARTER.findall(body)]
    return "\n".join(starter or [f"{indent}# YOUR CODE HERE", f"{indent}raise NotImplementedError"])


def release(solution: NotebookNode) -> NotebookNode:
    """The learner's version of a notebook of solutions."""
    exercise = copy.deepcopy(solution)
    exercise.cells = [c for c in exercise.cells if "solution" not in c.metadata.get("tags", ())]
    for cell in exercise.cells:
        cell.source, answers = _ANSWER.subn(_stub, cell.source)
        is_answer = cell.metadata.get("nbgrader", {}).get("solution", False)
        if re.search(r"(BEGIN|END) SOLUTION", cell.source) or is_answer != (answers > 0):
            raise ValueError(f"cell {cell.id}: its solution markers and its metadata do not match")
    return exercise


if __name__ == "__main__":
    for path in notebooks("solutions"):
        nbformat.write(release(nbformat.read(path, 4)), COURSE / "exercises" / path.name)
