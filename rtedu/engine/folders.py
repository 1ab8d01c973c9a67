"""Where to look for the files that make a folder a workspace or a course."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

DESCRIPTION, SETTINGS = "course.toml", ".rtedu/settings.toml"  # of a course; of a workspace


def upwards(path: Path) -> Iterator[Path]:
    """A course is code, so the search stops short of a folder that all may write in, like /tmp."""
    path = path.resolve()
    for folder in path, *path.parents:
        if folder.is_dir():
            if folder.stat().st_mode & stat.S_ISVTX and folder != path:
                return
            yield folder


def notebook_in_use() -> Path | None:
    """The notebook whose kernel this is, if Jupyter has told."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    return notebook if notebook.is_absolute() else None
