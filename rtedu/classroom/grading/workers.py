"""Where jobs run: on all of this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from rtedu.classroom.grading import runner
from rtedu.classroom.grading.confinement import probe
from rtedu.classroom.grading.job import Job, Outcome, Settings
from rtedu.engine.language import tr
from rtedu.workers import cores

Submit = Callable[[Job], "Future[Outcome]"]


def proven(settings: Settings, scheduler: str | None, trusted: bool) -> Settings:
    """`settings`, with the guards that hold on every machine. Unless `trusted`, all must."""
    if scheduler:
        with _cluster(scheduler) as client:
            found = list(client.run(probe.findings).values())
    else:
        found = [probe.findings()]
    held = {guard: all(each.held[guard] for each in found) for guard in probe.GUARDS}
    if not trusted and not all(held.values()):
        raise ValueError(
            tr(
                "nothing was graded, because submissions cannot be confined here: {cause}.\n"
                "Grade in WSL 2 or a container, on Linux 5.13 or later, or on macOS. Or add "
                "--trust-submissions, to run them with your rights. See docs/confinement.md.",
                cause=probe.shortfall(found, held),
            )
        )
    return replace(settings, confinement=held)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(tr("--scheduler needs Dask: pip install distributed")) from None
    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=60)
        yield client


@contextmanager
def workers(count: int | None = None, scheduler: str | None = None) -> Iterator[tuple[Submit, int]]:
    """A way to start a job, and how many can run at once."""
    if scheduler:
        with _cluster(scheduler) as client:
            executor = client.get_executor(pure=False)
            yield partial(executor.submit, runner.run), count or sum(client.nthreads().values())
        return
    # Threads are enough, since each only waits for a judge.
    count, judges = count or cores(), runner.Judges()
    pool = ThreadPoolExecutor(count)
    try:
        yield (lambda job: pool.submit(judges.run, job)), count
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        judges.close()
        pool.shutdown()
