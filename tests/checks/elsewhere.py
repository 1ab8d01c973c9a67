"""A process for answers to live in, as in grading, but with no notebook and no confinement."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

from rtedu.checks.remote.link import Link
from rtedu.classroom.grading.judge.holdings import Holdings

SERVE = """from rtedu.checks.remote import frames, server
server.Server(*frames.take_streams()).serve()"""


@contextmanager
def elsewhere(secrets=()):
    """Gives the corpus's `define`, whose answers are then in the other process."""
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    with subprocess.Popen([sys.executable, "-c", SERVE], env=environment, **pipes) as process:
        hidden = Holdings({}).secrets | set(map(id, secrets))
        try:
            with Link(process.stdout, process.stdin, hidden, lambda seconds: None).in_use() as link:
                yield link.run(resolve_name, "checks.corpus:define")
        finally:
            process.kill()
