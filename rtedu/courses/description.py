"""Read `course.toml`, and say what is wrong in it."""

import math
import tomllib
from typing import Any

from rtedu.engine.language import tr

NUMBERED = ("[0-9]*",)  # the lessons of a course that lists none
_KEYS = "title", "language", "lessons", "leave_out", "needs", "points", "private"


def read_description(text: str) -> dict[str, Any]:
    """The fields of a `Course`, from its TOML."""
    table = tomllib.loads(text)
    if unknown := [key for key in table if key not in _KEYS]:
        raise ValueError(
            tr(
                "there is no setting {unknown!r}; there are {keys}",
                unknown=unknown[0],
                keys=", ".join(_KEYS),
            )
        )
    if not isinstance(table.get("title"), str):
        raise ValueError(tr('it needs a title, as in title = "Ray tracing"'))
    if not isinstance(table.get("language", ""), str):
        raise ValueError(tr('language must be a code in quotes, as in language = "ja"'))
    for key in "lessons", "leave_out":
        if not _names(table.get(key, [])):
            raise ValueError(tr("{key} must be a list of names in quotes", key=key))
    for key in "needs", "points", "private":
        if not isinstance(table.get(key, {}), dict):
            raise ValueError(tr("{key} must be a table, under the heading [{key}]", key=key))
    for name, points in table.get("points", {}).items():
        if type(points) not in (int, float) or not 0 <= points < math.inf:
            raise ValueError(tr("under [points], {name} must be a number, 0 or more", name=name))
    for name, parts in table.get("private", {}).items():
        if not isinstance(parts, bool) and not _names(parts):
            raise ValueError(
                tr("under [private], {name} must be true, or a list of its parts", name=name)
            )
    for name, needed in table.get("needs", {}).items():
        if not _names(needed):
            raise ValueError(
                tr("under [needs], {name} must be a list of lessons in quotes", name=name)
            )
    order = [name.removesuffix(".ipynb") for name in table.pop("lessons", NUMBERED)]
    return table | {"order": tuple(order), "leave_out": tuple(table.get("leave_out", ()))}


def _names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)
