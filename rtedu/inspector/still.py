"""The inspector as a plain picture, for a notebook's output and for pages with no kernel."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from rtedu.display.showing import PAGE_WIDTH, Picture, picture
from rtedu.engine.language import tr, translated
from rtedu.inspector.recorder import TracedRay
from rtedu.inspector.views import RAY_COLORS, flatten
from rtedu.scene import Scene

HEIGHT = 280  # pixels
MAX_LABELS = 12


def _dashes(kind: str) -> str:
    return "--" if kind == "shadow" else "-"


def _draw_view(axes: Axes, view: dict[str, Any], rays: list[TracedRay], aspect: float) -> None:
    discs = view["polygons"] + view["discs"]
    patches = [
        Polygon(d["points"]) if "points" in d else Circle(d["center"], d["radius"]) for d in discs
    ]
    fills = [disc["color"] + ("28" if "points" in disc else "55") for disc in discs]
    axes.add_collection(PatchCollection(patches, facecolors=fills, edgecolors="0.45", lw=0.6))
    taken: list[np.ndarray] = []
    struck = {traced.hit.index for traced in rays if traced.hit}
    for disc in sorted(discs, key=lambda disc: disc["index"] not in struck):
        place = np.array(disc["center"])
        free = all(abs(place - other).max() > view["span"] / 15 for other in taken)
        if free and (len(discs) <= MAX_LABELS or disc["index"] in struck):
            taken.append(place)
            x, y = place
            axes.text(x, y, str(disc["index"]), size=10, ha="center", va="center", clip_on=True)

    drawn = [(traced, line) for traced, line in zip(rays, view["lines"], strict=True) if line]
    colors = [RAY_COLORS[traced.kind] for traced, _ in drawn]
    dashes: Any = [_dashes(traced.kind) for traced, _ in drawn]
    lines = [line for _, line in drawn]
    axes.add_collection(LineCollection(lines, colors=colors, linestyles=dashes, lw=1.3))
    axes.scatter([end[0] for _, end in lines], [end[1] for _, end in lines], s=9, c=colors)
    axes.plot(*view["eye"], "ko", markersize=4)
    axes.annotate(tr("eye"), view["eye"], (4, 4), textcoords="offset points", size=10)

    (x, y), half = view["middle"], view["span"] / 2
    axes.set(xlim=(x - half * aspect, x + half * aspect), ylim=(y + half, y - half))
    axes.set(xticks=[], yticks=[], aspect="equal")
    axes.set_title(view["title"], size=10, pad=4)


def draw(
    scene: Scene,
    rays: list[TracedRay],
    title: str,
    render: tuple[np.ndarray, int, int] | None = None,
) -> Picture:
    """The two views. `render` is a picture to go beside them, with the x and y to mark in it."""
    figure = Figure(figsize=(PAGE_WIDTH / 100, HEIGHT / 100))
    bottom = 26 / HEIGHT
    grid = {"left": 0.005, "right": 0.995, "top": 1 - 22 / HEIGHT, "bottom": bottom, "wspace": 0.03}
    panels = list(figure.subplots(1, 3 if render else 2, gridspec_kw=grid))
    if render is not None:
        pixels, x, y = render
        axes = panels.pop(0)
        axes.imshow(pixels)
        for color, width in (("black", 3), ("white", 1.2)):
            axes.plot(x, y, "o", markersize=10, fillstyle="none", color=color, mew=width)
        axes.set_axis_off()
    for axes, view in zip(panels, flatten(scene, rays), strict=True):
        _draw_view(axes, view, rays, aspect=1.08 if render else 1.63)

    kinds = [kind for kind in RAY_COLORS if any(traced.kind == kind for traced in rays)]
    keys = [
        Line2D([], [], color=RAY_COLORS[kind], ls=_dashes(kind), label=translated(kind))
        for kind in kinds
    ]
    place: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, bottom), "borderaxespad": 0}
    figure.legend(handles=keys, ncols=len(keys), frameon=False, fontsize=10, **place)
    return picture(
        figure,
        tr("{title}. The rays are drawn over the scene, from above and the side.", title=title),
    )
