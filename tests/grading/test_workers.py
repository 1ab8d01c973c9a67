"""What many jobs at once take from the machine."""

import os

import pytest

from grading.handins import FULL, RIGHT, Graded, notebook, rtedu, write


@pytest.mark.slow
def test_a_job_needs_few_open_files(tmp_path):
    """macOS allows 256, which must do for one job on each of its cores."""
    resource = pytest.importorskip("resource")
    write(tmp_path / "in", {f"s{n}/04_gamma.ipynb": notebook(*RIGHT) for n in range(3)})
    run = rtedu(
        *("grade", tmp_path / "in", "-o", tmp_path / "out", "--jobs", 3),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)),
    )
    assert run.returncode == 0, run.stderr
    assert [Graded(tmp_path / "out").points(f"s{n}") for n in range(3)] == [FULL] * 3


@pytest.mark.slow
@pytest.mark.parametrize(("students", "threads"), [(1, 6), (2, 3)])
def test_the_jobs_share_the_cores(tmp_path, students, threads):
    asks = notebook("from rtedu.workers import cores\nraise ValueError(f'{cores()} cores')", *RIGHT)
    write(tmp_path / "in", {f"s{n}/04_gamma.ipynb": asks for n in range(students)})
    rtedu("grade", tmp_path / "in", "-o", tmp_path / "out", env=os.environ | {"RTEDU_THREADS": "6"})
    assert f"ValueError: {threads} cores" in Graded(tmp_path / "out").text("s0")
