"""How the inspector puts rays into words, for the printed tree and for the widget alike."""

from collections.abc import Iterable

from rtedu.geometry import Hit, Material, Quad
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.surfaces import OwnSurface, is_sound
from rtedu.mesh import Mesh
from rtedu.widgets.names import material_name, shape_name

HEADINGS = ("Ray", "Depth", "Meets", "Returns")
MAX_INDENT = 8  # a path of a hundred bounces must still fit the page
MAX_LINES = 120
UNTESTED = "* Not passed to scene.intersect: this is what it would have found."


def triple(numbers: Iterable[float]) -> str:
    return "({:.4g}, {:.4g}, {:.4g})".format(*(n + 0 for n in numbers))  # -0.0 + 0 is 0.0


def surface(hit: Hit) -> str:
    """The surface by name, with the number that it has in `scene.shapes`."""
    shape = hit.shape
    if isinstance(shape, OwnSurface):
        return f"your own {shape.name}" if shape.name else "a surface of your own"
    traits = ["light" if max(shape.emission) > 0 else material_name(shape.material)]
    if isinstance(shape, Mesh) and shape.material is not Material.FOG:
        traits.append(f"triangle {hit.part}")
    if hit.inside:
        traits.append("from behind" if isinstance(shape, Quad) else "inside")
    return f"{shape_name(shape)} {hit.index} ({', '.join(traits)})"


def meets(traced: TracedRay) -> str:
    """What the ray runs into."""
    if not is_sound(traced.ray):
        return "nothing: it has no place or no direction"
    mark = "" if traced.tested else " *"
    if (hit := traced.hit) is None:
        return f"the sky{mark}"
    return f"{surface(hit)} at t = {hit.t:.4g}{mark}"


def geometry(traced: TracedRay) -> str:
    """The ray's numbers, and its hit's."""
    number, hit = traced.number, traced.hit
    origin, direction = triple(traced.ray.origin), triple(traced.ray.direction)
    if hit is None:
        return f"Ray {number}: from {origin} along {direction}"
    end = triple(hit.position)
    if not any(hit.normal):
        return f"Ray {number}: from {origin} along {direction} to {end}"
    return f"Ray {number}: from {origin} along {direction} to {end}, normal {triple(hit.normal)}"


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
