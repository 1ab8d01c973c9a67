"""What many jobs at once take from the machine."""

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
