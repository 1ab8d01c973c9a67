"""One JupyterLab for all the browser tests: `with lab.open(["1 + 1"]) as notebook: ...`."""

import os

import pytest

from browser.lab import find_chromium, start_lab


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the browser tests need chromium on the PATH")
    with start_lab(tmp_path_factory.mktemp("jupyter")) as running:
        yield running
