from concurrent.futures import Future
from contextlib import contextmanager

import pytest

from rtedu.classroom.grading import commands
from rtedu.classroom.grading.job import Outcome


@pytest.fixture
def no_kernels(monkeypatch):
    """For tests of what becomes of marks: an answer passes unless its cell says `wrong`."""

    def submit(job):
        outcome, future = Outcome(), Future()
        for name in job.exercises:
            right = not any(name in cell and "wrong" in cell for cell in job.cells)
            outcome.verdicts[name] = {
                "diagnoses": [] if right else ["mismatch"],
                "evidence": "",
                "parts": [("all", right, 1)],
                "score": float(right),
            }
        future.set_result(outcome)
        return future

    monkeypatch.setattr(commands, "workers", contextmanager(lambda *_: (yield submit, 1)))
