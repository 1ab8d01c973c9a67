"""How long a user waits: python benchmarks/waits.py [LESSON ...]

Each lesson runs in a new kernel, with nothing compiled beforehand. A cell's wait ends at its first
output, or when it finishes if it has none. Give lessons by their numbers to time only those.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

LESSONS = Path(__file__).parents[1] / "lessons"
OUTPUTS = "display_data", "execute_result", "stream"
COMMANDS = [
    "--version",
    "init course",
    *(f"render {name} --size 64x48 --samples 1 -o out.png" for name in ("box", "golden_hour")),
]


class Timed(NotebookClient):
    def waits(self) -> list[tuple[float, float, str]]:
        """Each cell's seconds to its first output and to its end, and its last line."""
        self._shown: dict[int, float] = {}
        began, ended = {}, {}
        self.on_cell_execute = lambda cell, cell_index: began.update({cell_index: time.time()})
        self.on_cell_executed = lambda cell_index, **_: ended.update({cell_index: time.time()})
        self.execute()
        lines = {k: self.nb.cells[k].source.splitlines()[-1] for k in began}
        return [
            (self._shown.get(k, ended[k]) - t, ended[k] - t, lines[k]) for k, t in began.items()
        ]

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if msg["msg_type"] in OUTPUTS:
            self._shown.setdefault(cell_index, time.time())
        return super().process_message(msg, cell, cell_index)


def lessons(numbers: list[str]) -> None:
    every = []
    print("| Lesson | Cells | Over 1 s | Longest wait, s | Slowest cell, s | Waiting for |")
    for path in sorted(LESSONS.glob("[0-9]*.ipynb")):
        if numbers and path.name[:2] not in numbers:
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.environ["RTEDU_CACHE"] = folder
            waits = Timed(nbformat.read(path, 4), resources={"metadata": {"path": folder}}).waits()
        every += (firsts := [first for first, *_ in waits])
        (longest, _, line), slowest = max(waits), max(whole for _, whole, _ in waits)
        row = len(waits), sum(t > 1 for t in firsts), f"{longest:.2f}", f"{slowest:.1f}", line[:60]
        print("|", " | ".join(map(str, (path.name[:2], *row))), "|", flush=True)
    within = sum(t <= 1 for t in every)
    print(f"{within} of {len(every)} cells show something within 1 s. At most {max(every):.1f} s.")


def commands() -> None:
    print("| Command | First time, s | Again, s |\n|---|--:|--:|")
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["RTEDU_CACHE"], times = folder, []
            for _ in range(4):
                began, words = time.time(), [sys.executable, "-m", "rtedu", *command.split()]
                subprocess.run(words, cwd=folder, capture_output=True, check=True)
                times.append(time.time() - began)
                Path(folder, "out.png").unlink(missing_ok=True)
        print(f"| `rtedu {command}` | {times[0]:.2f} | {statistics.median(times[1:]):.2f} |")


if __name__ == "__main__":
    if not sys.argv[1:]:
        commands()
    lessons(sys.argv[1:])
