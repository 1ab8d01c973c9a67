"""What was written against a release keeps working."""

import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import rtedu
from rtedu.engine import moved

HERE = Path(__file__).parent
CODE = tomllib.loads((HERE / "code.toml").read_text("utf-8"))
NAMES = dict(line.split(":") for line in (HERE / "names.txt").read_text().splitlines())

# In a shell of IPython's, where each cell's last value is displayed, as in a notebook.
RUN = """import sys, tomllib
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
if "checks" in sys.argv[2]:  # that page takes the reader's answer as given
    shell.run_cell("def reflect(d, n): return d - 2 * d.dot(n) * n")
for cell in tomllib.load(open(sys.argv[1], "rb"))[sys.argv[2]]:
    shell.run_cell(cell).raise_error()"""


@pytest.mark.parametrize("name", CODE)
def test_released_code_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    command = [sys.executable, "-X", "utf8", "-c", RUN, HERE / "code.toml", name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout[-2000:] + run.stderr[-2000:]
    assert "Cannot compile" not in run.stderr


def test_every_released_name_is_there():
    missing = [
        f"{module}.{name}"
        for module, names in NAMES.items()
        for found in [import_module(module)]
        for name in names.split()
        if not hasattr(found, name)
    ]
    assert missing == []


def test_an_old_name_gives_the_very_module():
    assert all(import_module(old) is import_module(new) for old, new in moved.MODULES.items())
    assert rtedu.workers.cores is rtedu.engine.workers.cores
