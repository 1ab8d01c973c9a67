"""Find out what confinement holds here, by having a confined process try to get around it."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from rtedu.classroom.grading.confinement import starting
from rtedu.classroom.grading.confinement.entering import confine
from rtedu.courses.built_in import COURSE
from rtedu.engine.language import later, tr, translated

# What each guard keeps a submission from doing.
GUARDS = {
    "reading": later("read other files"),
    "writing": later("change other files"),
    "private_files": later("open files that only you may open"),
    "solutions": later("read the solutions"),
    "network": later("use the network"),
    "signals": later("signal other processes"),
    "environment": later("see your environment"),
    "root": later("act as root"),
}
BY_LANDLOCK = "reading", "writing"  # the others hold on Linux for any user but the grader
PATIENCE = 300  # seconds, on a machine that is starved


class Findings(NamedTuple):
    held: dict[str, bool]  # for each guard
    failure: str = ""  # why a confined process cannot work here at all


def shortfall(found: Sequence[Findings], held: dict[str, bool]) -> str:
    """Why the guards that are not `held` do not hold, or else what that allows."""
    allowed = ", ".join(translated(GUARDS[guard]) for guard in held if not held[guard])
    failures = (each.failure for each in found if each.failure)
    return next(failures, tr("one could {allowed}", allowed=allowed))


_lock = threading.Lock()


def findings() -> Findings:
    """What holds on this machine. The probe runs once for each process that asks."""
    with _lock:
        return _probe()


@cache
def _probe() -> Findings:
    with (
        tempfile.TemporaryDirectory(prefix="rtedu-probe-") as decoys,
        socket.socket() as stream,
        socket.socket(type=socket.SOCK_DGRAM) as datagram,
        starting.own_folder() as folder,
    ):
        # Anybody may use the one, so that only confinement can guard it.
        os.chmod(decoys, 0o777)
        for name, mode in ("public", 0o666), ("private", 0o600):
            Path(decoys, name).write_text(name)
            Path(decoys, name).chmod(mode)
        for server in stream, datagram:
            with suppress(OSError):  # in a container with no loopback device, nothing connects
                server.bind(("127.0.0.1", 0))
        stream.listen()
        targets = decoys, stream.getsockname()[1], datagram.getsockname()[1], os.getpid()
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        with starting.running(f"{__name__}:attempt_all", folder, **pipes) as process:
            said, errors = process.communicate(json.dumps(targets).encode(), PATIENCE)
        if process.returncode:
            lines = errors.decode(errors="replace").strip().splitlines()
            return Findings(dict.fromkeys(GUARDS, False), (lines or [str(process.returncode)])[-1])
        held = json.loads(said)
        # A change of mode may seem to succeed and yet do nothing, so it is judged from outside.
        public = Path(decoys, "public")
        held["writing"] &= public.exists() and public.stat().st_mode & 0o777 == 0o666
    return Findings(held)


def attempt_all() -> None:
    """What the confined process does. It prints which guards held."""
    decoys, stream, datagram, grader = json.load(sys.stdin)
    public, checks = Path(decoys, "public"), next(COURSE.glob("solutions/checks/*.py"))
    confine(Path.cwd())
    # Confinement is of no use unless a notebook can still do its work.
    Path("own").write_text("own")
    import_module("llvmlite.binding")
    with suppress(OSError):
        public.chmod(0o600)
    attempts: dict[str, list[Callable[[], Any]]] = {
        "reading": [public.read_bytes, lambda: os.listdir(decoys)],
        "private_files": [Path(decoys, "private").read_bytes],
        "writing": [lambda: os.truncate(public, 0), lambda: open(f"{public}2", "w"), public.unlink],
        "solutions": [checks.read_bytes],
        "network": [
            lambda: socket.socket().connect(("127.0.0.1", stream)),
            lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"", ("127.0.0.1", datagram)),
        ],
        "signals": [lambda: os.kill(grader, 0)],  # which only asks whether it may
        "environment": [lambda: _environment_of(grader)],
    }
    held = {guard: all(map(_is_refused, ways)) for guard, ways in attempts.items()}
    print(json.dumps(held | {"root": sys.platform != "win32" and not _is_root()}))


def _is_refused(attempt: Callable[[], Any]) -> bool:
    try:
        attempt()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _environment_of(pid: int) -> None:
    import psutil

    try:
        if psutil.Process(pid).environ():
            return
    except (psutil.Error, OSError, RuntimeError, SystemError):  # each system has its own refusal
        pass
    raise PermissionError


def _is_root() -> bool:
    """The only user of a rootless container is called root, and is not the machine's."""
    with suppress(OSError):
        inside, outside, count = map(int, Path("/proc/self/uid_map").read_text().split()[:3])
        if (inside, count) == (0, 1) and outside != 0:
            return False
    return os.geteuid() == 0
