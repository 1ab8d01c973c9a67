"""A judge's life: load the course, and grade the jobs that come on its input until that ends."""

import _thread
import math
import os
import pickle
import queue
import signal
import sys
import tempfile
import threading
import time
from contextlib import chdir, suppress
from pathlib import Path
from typing import BinaryIO

from rtedu.checks.remote import frames
from rtedu.classroom.grading.job import Outcome, Settings
from rtedu.classroom.grading.judge.examiner import examine
from rtedu.classroom.grading.judge.holdings import Holdings
from rtedu.classroom.grading.packing import unpack
from rtedu.courses.workspace import use_course
from rtedu.engine.errors import add_library, summary
from rtedu.workers import cores


def main() -> None:
    inbox, outbox = frames.take_streams()
    messages, cancelled = queue.SimpleQueue[bytes](), threading.Event()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_listen, args=[inbox, messages, cancelled], daemon=True).start()
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    holdings, usable = None, cores()
    with (
        tempfile.TemporaryDirectory(prefix="rtedu-judge-", ignore_cleanup_errors=True) as folder,
        chdir(folder),
    ):
        for job, confined in map(pickle.loads, iter(messages.get, b"")):
            os.environ["RTEDU_THREADS"] = str(max(1, usable // job.at_once))
            try:
                holdings = holdings or _load(job.settings, Path(folder).resolve())
                outcome = examine(job, holdings, confined, cancelled)
            except Exception as error:
                if os.environ.get("RTEDU_DEBUG"):
                    raise
                outcome = Outcome(failure=summary(error))
            frames.send(outbox, pickle.dumps(outcome))


def _load(settings: Settings, folder: Path) -> Holdings:
    """A check may open or import the files that are handed out beside the notebooks."""
    (beside := folder / "exercises").mkdir(exist_ok=True)
    use_course(unpack(settings.course, beside))
    os.chdir(beside)
    sys.path.append(str(beside))
    add_library(beside)  # so that what a check takes from there is sent by its name
    return Holdings(settings.extras)


def _listen(inbox: BinaryIO, messages: "queue.SimpleQueue[bytes]", ended: threading.Event) -> None:
    with suppress(EOFError, OSError):
        while True:
            messages.put(frames.receive(inbox, math.inf))
    ended.set()  # which stops a kernel
    messages.put(b"")
    time.sleep(1)
    _thread.interrupt_main()  # a check is busy with work of its own
    time.sleep(10)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main()
    os._exit(0)  # without waiting for a compiler's threads
