import gc
import os
import signal
import sys
import sysconfig
import tempfile
import tomllib
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

os.environ.pop("RTEDU_LANGUAGE", None)  # the tests read English unless they ask for another

if os.name == "nt":  # where submissions cannot be confined
    os.environ["RTEDU_TRUST_SUBMISSIONS"] = "1"

# A shell starts a job in the background with interrupts ignored, and some tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The README runs pytest without activating its environment, and nbgrader looks for `python`.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

if "RTEDU_CACHE" not in os.environ:  # one for the whole run and its kernels, and not the user's
    CACHE = tempfile.TemporaryDirectory(prefix="rtedu-cache-", ignore_cleanup_errors=True)
    os.environ["RTEDU_CACHE"] = CACHE.name


def pytest_addoption(parser):
    parser.addoption("--whole", action="store_true", help="run the slow tests too")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """With no path and no --whole, only the quick tier runs."""
    kept_one_in = tomllib.loads(Path(__file__).with_name("slow.toml").read_text("utf-8"))
    counts = Counter()
    for item in items:
        name = item.nodeid.removeprefix("tests/").partition("@")[0]
        if pattern := next((each for each in kept_one_in if fnmatchcase(name, each)), None):
            if not kept_one_in[pattern] or counts[pattern] % kept_one_in[pattern]:
                item.add_marker("slow")
            counts[pattern] += 1
    if config.args_source is not config.ArgsSource.ARGS and not config.option.whole:
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def reference():
    """A folder of pictures from other renderers, which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("no reference pictures beside this checkout")
    return folder


@pytest.fixture
def small_heap():
    """For a test with a short time limit, which one sweep of earlier tests' objects may use up."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def no_interrupted_render():
    """One that an earlier test left would be carried on, or be the reason for a notice."""
    if resuming := sys.modules.get("rtedu.rendering.resuming"):
        resuming.kept.clear()
