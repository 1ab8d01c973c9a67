"""How the inspector puts rays into words, for the printed tree and for the widget alike."""

from collections.abc import Iterable

from rtedu.engine import console
from rtedu.engine.language import later, tr, translated
from rtedu.geometry import Hit, Material, Quad
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.surfaces import OwnSurface, is_sound
from rtedu.mesh import Mesh
from rtedu.metallic_roughness import MetallicRoughness
from rtedu.rays import Mapped
from rtedu.widgets.names import material_name, shape_name

MAX_INDENT = 8  # a path of a hundred bounces must still fit the page
MAX_LINES = 120
UNTESTED = later("* Not passed to scene.intersect: this is what it would have found.")


def headings() -> tuple[str, str, str, str]:
    return tr("Ray"), tr("Depth"), tr("Meets"), tr("Returns")


def triple(numbers: Iterable[float]) -> str:
    return "({:.4g}, {:.4g}, {:.4g})".format(*(n + 0 for n in numbers))  # -0.0 + 0 is 0.0


def surface(hit: Hit) -> str:
    """The surface by name, with the number that it has in `scene.shapes`."""
    shape = hit.shape
    if isinstance(shape, OwnSurface):
        return tr("your own {name}", name=shape.name) if shape.name else tr("a surface of your own")
    material = shape.material
    if isinstance(material, MetallicRoughness):  # whose maps may make it a metal here alone
        material = hit.surface.bsdf
    traits = [tr("light") if max(hit.surface.emission) > 0 else material_name(material)]
    in_model = isinstance(hit.surface, Mapped) and hit.surface.instance >= 0
    if in_model:
        traits.insert(0, hit.surface.name[:40])
    if isinstance(shape, Mesh) and shape.material is not Material.FOG:
        traits.append(tr("triangle {part}", part=hit.part))
    if hit.inside:
        traits.append(tr("from behind") if isinstance(shape, Quad) else tr("inside"))
    kind = tr("model") if in_model else shape_name(shape)
    return f"{kind} {hit.index} ({', '.join(traits)})"


def meets(traced: TracedRay) -> str:
    """What the ray runs into."""
    if not is_sound(traced.ray):
        return tr("nothing: it has no place or no direction")
    mark = "" if traced.tested else " *"
    if (hit := traced.hit) is None:
        return tr("the sky") + mark
    return tr("{surface} at t = {t:.4g}", surface=surface(hit), t=hit.t) + mark


def geometry(traced: TracedRay) -> str:
    """The ray's numbers, and its hit's."""
    number, hit = traced.number, traced.hit
    origin, direction = triple(traced.ray.origin), triple(traced.ray.direction)
    if hit is None:
        return tr(
            "Ray {number}: from {origin} along {direction}",
            number=number,
            origin=origin,
            direction=direction,
        )
    end = triple(hit.position)
    if not any(hit.normal):
        return tr(
            "Ray {number}: from {origin} along {direction} to {end}",
            number=number,
            origin=origin,
            direction=direction,
            end=end,
        )
    return tr(
        "Ray {number}: from {origin} along {direction} to {end}, normal {normal}",
        number=number,
        origin=origin,
        direction=direction,
        end=end,
        normal=triple(hit.normal),
    )


def _branch(traced: TracedRay) -> str:
    """The lines that join a ray's row to its parent's."""
    strokes: list[str] = []
    while (parent := traced.parent) is not None:
        last = traced is parent.children[-1]
        strokes.append(("│ ", "  ")[last] if strokes else ("├ ", "└ ")[last])
        traced = parent
    return "".join(reversed(strokes[1:][-MAX_INDENT:])) + "".join(strokes[:1])


def cells(traced: TracedRay) -> tuple[str, str, str, str]:
    """The ray's row of the tree, under the headings."""
    returns = "" if traced.color is None else triple(traced.color)
    name = f"{_branch(traced)}{traced.number} {translated(traced.kind)}"
    return name, str(traced.depth), meets(traced), returns


def table(rays: list[TracedRay], limit: int = MAX_LINES) -> list[str]:
    """The tree as lines of text, without its middle if there are more than `limit` rays."""
    left_out, tail = len(rays) - limit, limit // 4
    shown = rays[: limit - tail] + rays[-tail:] if left_out > 0 else rays
    lines = console.table([headings(), *map(cells, shown)])
    if left_out > 0:
        lines.insert(-tail, tr("… {left_out} more …", left_out=left_out))
    return lines
