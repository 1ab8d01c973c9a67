"""What was written against a release keeps working."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CODE = tomllib.loads((HERE / "code.toml").read_text("utf-8"))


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
