"""The settings that `rtedu lab` starts JupyterLab with."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path

from rtedu.engine.variables import using_variable

_SEARCHED = "JUPYTER_CONFIG_PATH"
_DEFAULTS = {
    # A verdict names lines by their numbers.
    "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineNumbers": True}},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def course_defaults(language: str) -> Iterator[None]:
    """They are only defaults, so a choice under Settings still wins, and nothing is left behind."""
    packs = sorted(entry_points(group="jupyterlab.languagepack").names)
    locale = next((pack for pack in packs if language in (pack, pack.split("_")[0])), None)
    menus = {"@jupyterlab/translation-extension:plugin": {"locale": locale}} if locale else {}
    with tempfile.TemporaryDirectory(prefix="rtedu-") as folder:
        (file := Path(folder, "labconfig", "default_setting_overrides.json")).parent.mkdir()
        file.write_text(json.dumps(_DEFAULTS | menus), "utf-8")
        searched = filter(None, (os.environ.get(_SEARCHED), folder))
        with using_variable(_SEARCHED, os.pathsep.join(searched)):
            yield
