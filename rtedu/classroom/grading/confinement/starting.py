"""Start a process in a folder of its own, with none of the grader's environment, and end it."""

import os
import shutil
import signal
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import psutil

from rtedu.engine import language

FIXED = {
    "LANG": "C.UTF-8",
    "MPLBACKEND": "agg",
    # Linux confines one thread and those that it starts later, so no library may start one early.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
}
# These say where Python and its libraries are. Windows also looks for libraries on the path.
INHERITED = ["LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONNOUSERSITE", "RTEDU_DEBUG", "SYSTEMROOT"]
INHERITED += ["COMSPEC", "PATH", "PATHEXT", "WINDIR"] if sys.platform == "win32" else []
HOMES = "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"
IN_HOME = "Desktop", "Documents", "Downloads", "Pictures"  # where notebooks save their pictures
# Imports leave no garbage, so the collector is off until the process has loaded what it needs.
LAUNCH = "import gc, sys; gc.disable(); from {0} import {1} as main; main()"


@contextmanager
def own_folder() -> Iterator[Path]:
    """A new folder, which is removed afterwards without following any link that was left in it."""
    folder = Path(tempfile.mkdtemp(prefix="rtedu-")).resolve()
    try:
        for name in "tmp", *(f"home/{each}" for each in IN_HOME):
            (folder / name).mkdir(parents=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def environment(folder: Path, threads: int) -> dict[str, str]:
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, entries)),
        "PYTHONUSERBASE": site.getuserbase(),
        "RTEDU_CACHE": str(folder / "cache"),
        "RTEDU_THREADS": str(threads),
        language.VARIABLE: language.current_language(),
        **FIXED,
        **dict.fromkeys(HOMES, str(folder / "home")),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")),
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
    }


@contextmanager
def running(main: str, folder: Path, threads: int = 1, **streams: Any) -> Iterator[psutil.Popen]:
    """A process with a pipe for input, that runs "module:function" in `folder` for this block."""
    process = psutil.Popen(
        [sys.executable, "-P", "-c", LAUNCH.format(*main.split(":"))],
        cwd=folder,
        env=environment(folder, threads),
        stdin=PIPE,
        start_new_session=True,
        **streams,
    )
    with suppress(OSError):  # if Linux runs out of memory, it is to end this and not the grader
        Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
    with process:
        try:
            yield process
        finally:
            kill_all(process, folder)
            with suppress(OSError):  # what it has not read is lost
                process.stdin.close()


def kill_all(leader: psutil.Process, folder: Path) -> None:
    """A process, its descendants, and orphans that are known by the environment they inherit."""
    doomed, born = [leader], 0.0
    with suppress(psutil.Error):
        born = leader.create_time() - 1
        doomed += leader.children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader.pid, signal.SIGKILL)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() >= born and process.environ().get("HOME") == str(
                folder / "home"
            ):
                doomed.append(process)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
