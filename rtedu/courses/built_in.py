"""Where the course that comes with rtedu lies."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the course inside the package; in a checkout it lies beside it.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
