import pytest

from rtedu.checks.search import lines


@pytest.fixture
def ample_time(monkeypatch):
    """What is found must not depend on how fast or how busy this machine is."""
    monkeypatch.setattr(lines, "SECONDS", 60)
    monkeypatch.setattr(lines, "RANDOM_SECONDS", 61)
    monkeypatch.setattr(lines, "MARGIN", 0.2)
