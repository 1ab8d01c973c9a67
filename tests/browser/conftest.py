"""One JupyterLab for all the browser tests: `with lab.open(["1 + 1"]) as notebook: ...`."""

import os
import shutil

import pytest

from browser.firefox import start_firefox
from browser.lab import find_chromium, start_lab


def require(browser, name):
    if browser is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"the browser tests need {name} on the PATH")
    return browser


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    require(find_chromium(), "chromium")
    with start_lab(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "firefox")
    with start_firefox(program, tmp_path_factory.mktemp("firefox")) as running:
        yield running
