"""Untidy habits in a notebook, and what a check makes of them."""

import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from rtedu.cells import guard, history, modules
from rtedu.cells.parsing import checks_in, parse
from rtedu.cells.pending import Kernel, Reason
from rtedu.courses import handouts
from rtedu.courses.course import Course

CHECK = 'check("f", f)'
IMPORTS, HELPER = "import math", "def g(x):\n    return math.sqrt(x)"
ANSWER, STUB = "def f(x):\n    return g(x)", "def f(x):\n    raise NotImplementedError"


class Notebook:
    """A real shell, with cells that are sent as `editor` would send them."""

    def __init__(self, shell, cells, editor="ours"):
        self.shell, self.cells, self.editor = shell, list(cells), editor

    def run(self, *places):
        for place in places:
            sent = {"rtedu": {"cells": [[str(p), cell] for p, cell in enumerate(self.cells)]}}
            named = {"cellId": str(place)}
            metadata = {"ours": sent | named, "other": named, "batch": {}}[self.editor]
            self.shell.parent_header = {"metadata": metadata}
            self.shell.shown.clear()
            self.shell.run_cell(self.cells[place], store_history=True)

    def check(self):
        """Gives the reasons for holding back, and the cells that the button would run."""
        self.run(next(p for p, cell in enumerate(self.cells) if CHECK in cell))
        for data, metadata in self.shell.shown:
            return data["text/plain"], [int(place) for place in metadata["rtedu"]["run"]]
        return None

    def waits(self, words, plan):
        said, planned = self.check()
        assert words in said and planned == plan


@pytest.fixture
def notebook(monkeypatch, tmp_path):
    config = Config({"HistoryManager": {"enabled": False}})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))
    shell.shown, shell.showtraceback = [], lambda *_, **__: None
    shell.display_pub.publish = lambda *shown: shell.shown.append(shown)
    shell.user_ns["check"] = lambda name, answer: guard.require_run(name)
    monkeypatch.setattr(history, "kernel_shell", lambda: shell)
    monkeypatch.setattr(history, "_stops", {})
    shell.events.register("post_run_cell", guard._after_cell)
    return lambda *cells, **options: Notebook(shell, cells, **options)


def test_only_what_the_answer_needs_is_run_after_a_restart(notebook):
    mine = notebook(IMPORTS, "1 / 0", HELPER, "slow = f(1)", ANSWER, CHECK)
    mine.waits("Run the cells above first", [0, 2, 4])
    mine.run(4, 2)
    mine.waits("`math` has not been run", [0])
    mine.run(0)
    assert mine.check() is None


@pytest.mark.parametrize(
    ("helper", "is_run", "words", "plan"),
    [
        ("def g(x):\n    return x", False, "`g` has changed", [1]),
        ("def g(x)\n    return x", True, "`g` has a syntax error", []),
        ("deff g(x):\n    return x", True, "`g` has a syntax error", []),
        ("1 / 0\ndef g(x):\n    return x", True, "`g` stopped with an error", [1]),
        ("", False, "No code cell defines `g`", []),
        ("def h(x):\n    return x", True, "No code cell defines `g`", []),
        ("# roots\n\ndef g( x ):\n  return math.sqrt(x)  # mine", False, None, None),
        ("def g(x):\n    return x\nprint(g())", True, None, None),
        ("%%time\ndef g(x):\n    return x", True, None, None),
        ("from math import sqrt as g", True, None, None),
    ],
)
def test_an_edit_to_a_helper(notebook, helper, is_run, words, plan):
    mine = notebook(IMPORTS, HELPER, ANSWER, CHECK)
    mine.run(0, 1, 2, 3)
    mine.cells[1] = helper
    mine.run(*[1] * is_run)
    for _ in range(2):
        if words:
            mine.waits(words, plan)
        else:
            assert mine.check() is None


def test_cells_may_be_split_merged_moved_and_copied(notebook):
    mine = notebook(f"{IMPORTS}\n{HELPER}", ANSWER, CHECK)
    mine.run(0, 1)
    for cells in (
        [IMPORTS, HELPER, ANSWER, CHECK],
        [ANSWER, ANSWER, IMPORTS, "print(1", CHECK, CHECK, HELPER],
        [IMPORTS, HELPER, f"{ANSWER}\n{CHECK}"],
    ):
        mine.cells = cells
        assert mine.check() is None


def test_of_two_answers_the_lower_counts_as_in_grading(notebook):
    mine = notebook("def f(x): return x", STUB, CHECK, "def f(x): return -x")
    mine.run(1, 0)
    assert "Two cells define `f`" in mine.check()[0]
    mine.run(3)
    assert mine.check() is None
    mine.cells[3] = "def f(x): return 2 * x"
    mine.waits("Run its cells first", [3])


def test_an_old_answer_below_the_check_is_not_overlooked(notebook):
    mine = notebook("def f(x): return x", CHECK, "def f(x): return -x")
    mine.run(2, 0)
    mine.waits("Two cells define `f`", [2])
    mine.cells[2] = mine.cells[0]
    assert mine.check() is None


@pytest.mark.parametrize("start", ["from mine import g", "from mine import *"])
def test_a_file_that_was_edited_after_its_import(notebook, tmp_path, monkeypatch, start):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(modules, "_seen", {})
    (path := tmp_path / "mine.py").write_text("def g(x): return x")
    mine = notebook(start, ANSWER, CHECK, "import mine, importlib; importlib.reload(mine)")
    try:
        mine.run(0, 1)
        assert mine.check() is None
        path.write_text("def g(x): return 2 * x")
        mine.run(0)
        mine.waits("file of `mine` has changed", [])
        mine.run(3, 0)
        assert mine.check() is None
    finally:
        del sys.modules["mine"]


def test_a_slip_is_not_taken_for_a_cell_that_has_not_run(notebook):
    mine = notebook("print(typo", "def f(x): return rng.random() + typo", CHECK, "rng = 1")
    mine.run(1)
    assert mine.check() is None


def test_a_star_import_may_bring_a_name(notebook):
    mine = notebook("from math import *", "def f(x): return sqrt(x)", CHECK)
    mine.run(1)
    mine.waits("`sqrt` has not been run", [0])
    mine.run(0)
    assert mine.check() is None
    mine.cells.append("def sqrt(x): return x**0.5")
    assert mine.check() is None


def test_values_made_from_what_was_defined_again(notebook):
    cells = "class V: pass", "N = 2", "BLACK = V()", "DARK = [BLACK] * N", "f = lambda: DARK", CHECK
    mine = notebook(*cells)
    mine.run(0, 1, 2, 3, 4, 1)
    assert mine.check() is None
    mine.run(0)
    mine.waits("defines `BLACK` again. It used `V`", [2, 3])
    mine.run(2)
    mine.waits("defines `DARK` again", [3])
    mine.cells[1] = "N = 3"
    mine.run(3)
    mine.waits("`N` has changed", [1, 3])
    mine.run(1, 3)
    assert mine.check() is None


def test_a_name_that_is_used_again_further_down_outdates_nothing(notebook):
    mine = notebook("n = 1", "def f(x, k=n): return k", "n = 2", CHECK)
    for _ in range(2):
        mine.run(0, 1, 2)
        assert mine.check() is None


def test_another_editor_is_told_what_the_kernel_and_the_file_show(notebook, tmp_path, monkeypatch):
    mine = notebook("class V: pass", "ONE = V()", "def f(): return ONE", CHECK, editor="other")
    cells = [{"cell_type": "code", "source": source} for source in mine.cells]
    (tmp_path / "mine.ipynb").write_text(handouts.dumps({"cells": cells}))
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "mine.ipynb"))
    mine.run(2)
    mine.waits("Run the cells above first", [])
    mine.cells[1] = "ONE = V(); unsaved = 1"
    mine.run(0, 1)
    assert mine.check() is None
    mine.run(0)
    mine.waits("defines `ONE` again", [])
    mine.cells[2] = "def f(: return ONE"
    mine.run(1, 2)
    mine.waits("syntax error", [])
    mine.editor = "batch"
    assert mine.check() is None


@pytest.mark.parametrize("path", Course.built_in().notebooks("solutions"), ids=lambda p: p.stem)
def test_no_check_of_the_course_waits_when_all_is_run_twice(path):
    cells = [parse(source) for source in handouts.code_of(handouts.read(path))]
    defined = {name for cell in cells for each in cell.statements for name in each.sets}
    ids = list(map(str, range(len(cells))))
    checks = [(p, names) for p, cell in enumerate(cells) for names in checks_in(cell).values()]
    assert checks
    for place, names in checks:
        screen = history.Screen(cells, place, ids)
        for earlier in [], cells:
            runs = list(map(history.Run, [*earlier, *cells[: place + 1]]))
            assert Kernel(runs, defined, screen, names).pending(names) == []
        fresh = Kernel([history.Run(cells[place])], (), screen).pending(names)
        assert {each.reason for each in fresh} == {Reason.NOT_RUN}
