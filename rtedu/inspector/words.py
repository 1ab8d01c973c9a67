"""How the inspector puts rays into words, for the printed tree and for the widget alike."""

from collections.abc import Iterable

from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.tree import is_sound

HEADINGS = ("Ray", "Depth", "Meets", "Returns")
MAX_INDENT = 8  # a path of a hundred bounces must still fit the page
MAX_LINES = 120
UNTESTED = "* Not passed to scene.intersect: this is what it would have found."


def triple(numbers: Iterable[float]) -> str:
    return "({:.4g}, {:.4g}, {:.4g})".format(*(n + 0 for n in numbers))  # -0.0 + 0 is 0.0


def meets(traced: TracedRay) -> str:
    """What the ray runs into."""
    if not is_sound(traced.ray):
        return "nothing: it has no place or no direction"
    mark = "" if traced.intersected else " *"
    if (hit := traced.hit) is None:
        return f"the sky{mark}"
    surface = "light" if max(hit.sphere.emission) > 0 else hit.sphere.material.name.lower()
    return f"sphere {hit.index} ({surface}{', inside' * hit.inside}) at t = {hit.t:.4g}{mark}"


def geometry(traced: TracedRay) -> str:
    """The ray's numbers, and its hit's."""
    text = f"Ray {traced.number}: from {triple(traced.ray.origin)}"
    text += f" along {triple(traced.ray.direction)}"
    if (hit := traced.hit) is not None:
        text += f" to {triple(hit.position)}, normal {triple(hit.normal)}"
    return text


def _branch(traced: TracedRay) -> str:
    """The lines that join a ray's row to its parent's."""
    strokes: list[str] = []
    while (parent := traced.parent) is not None:
        last = traced is parent.children[-1]
        strokes.append(("│ ", "  ")[last] if strokes else ("├ ", "└ ")[last])
        traced = parent
    return "".join(reversed(strokes[1:][-MAX_INDENT:])) + "".join(strokes[:1])


def cells(traced: TracedRay) -> tuple[str, str, str, str]:
    """The ray's row of the tree, under HEADINGS."""
    returns = "" if traced.color is None else triple(traced.color)
    name = f"{_branch(traced)}{traced.number} {traced.kind}"
    return name, str(traced.depth), meets(traced), returns


def table(rays: list[TracedRay], limit: int = MAX_LINES) -> list[str]:
    """The tree as lines of text, without its middle if there are more than `limit` rays."""
    left_out, tail = len(rays) - limit, limit // 4
    shown = rays[: limit - tail] + rays[-tail:] if left_out > 0 else rays
    rows = [HEADINGS, *map(cells, shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if left_out > 0:
        lines.insert(-tail, f"… {left_out} more …")
    return lines
