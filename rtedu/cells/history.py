"""The cells that this kernel has run, and those that the learner has on the screen."""

import json
import math
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.cells.parsing import Cell, Statement, parse
from rtedu.engine.folders import notebook_in_use


class Run(NamedTuple):
    """One time that a cell was run."""

    cell: Cell
    stop: float | None = math.inf  # the line that raised an error; None if nobody was watching

    def setting(self, name: str) -> Statement | None:
        """The last statement that did set `name`."""
        stop = math.inf if self.stop is None else self.stop
        done = (each for each in self.cell.statements if (each.node.end_lineno or 0) < stop)
        return next((each for each in reversed(list(done)) if name in each.sets), None)


class Screen(NamedTuple):
    """A notebook's code cells."""

    cells: Sequence[Cell]
    place: int  # of the one that is running
    ids: Sequence[str] = ()  # none if the cells were read from the file, which may be behind


_stops: dict[tuple[int, str], float] = {}  # by a run's place in IPython's history, and its text


def kernel_shell() -> Any:
    """IPython's shell, if this is a notebook's kernel. It imports nothing."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def request(shell: Any) -> dict[str, Any]:
    """What came with the running cell. Editors name the cell, and batch runners do not."""
    return shell.parent_header.get("metadata") or {}


def note_end(shell: Any, result: Any, runs_since: int = 0) -> None:
    """IPython keeps the text of each run, but not how far it got."""
    texts = shell.history_manager.input_hist_raw
    place = len(texts) - 1 - runs_since
    if result and place > 0 and result.info.raw_cell.rstrip("\n") == texts[place]:
        frames = traceback.walk_tb(getattr(result.error_in_exec, "__traceback__", None))
        lines = (line for frame, line in frames if frame.f_globals is shell.user_global_ns)
        _stops[place, texts[place]] = math.inf if result.success else next(lines, 0)


def runs(shell: Any) -> list[Run]:
    """In order. The last is the present one."""
    *earlier, present = enumerate(shell.history_manager.input_hist_raw)
    return [*(Run(parse(key[1]), _stops.get(key)) for key in earlier), Run(parse(present[1]))]


def screen(shell: Any, running: Cell) -> Screen:
    """Our JupyterLab extension sends the cells with each check. Without it, the file must do."""
    metadata = request(shell)
    if metadata.get("cellId") in (sent := dict(metadata.get("rtedu", {}).get("cells", ()))):
        ids = list(sent)
        cells = [parse(source) for source in sent.values()]
        cells[place := ids.index(metadata["cellId"])] = running
        return Screen(cells, place, ids)
    cells = list(map(parse, _saved(shell.user_ns.get("__vsc_ipynb_file__") or notebook_in_use())))
    places = (place for place, cell in enumerate(cells) if cell.code == running.code)
    return Screen(cells, next(places, 0))


def _saved(path: str | Path | None) -> Iterable[str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        cells = json.loads(Path(path or "").read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return ()
