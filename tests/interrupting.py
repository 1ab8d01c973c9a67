"""Press Ctrl-C at a chosen moment of a render, whatever the machine's speed."""

import itertools
from contextlib import contextmanager, nullcontext

import pytest

from rtedu.rendering.tally import Tally


@contextmanager
def interrupt(after=0, when=lambda tally: True, expected=True):
    """Once, as a job ends that has added to the sums and has not been counted."""
    commit, jobs = Tally.commit, itertools.count()

    def interrupted(tally, *arguments):
        if when(tally) and next(jobs) == after:
            raise KeyboardInterrupt
        commit(tally, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tally, "commit", interrupted)
        with pytest.raises(KeyboardInterrupt) if expected else nullcontext():
            yield
