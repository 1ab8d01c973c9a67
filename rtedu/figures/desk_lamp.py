"""Lesson 20: a jointed lamp, as a tree of parts, and a desk to stand it on."""

from functools import lru_cache

import numpy as np

from rtedu import Mesh, MetallicRoughness, Part, Vec3, assets
from rtedu.transform import placement, rotation, scaling, translation

RED = Vec3(0.65, 0.04, 0.02)
# Each outline is a line of (radius, height) points, which is turned about y.
FOOT = [(0, 0), (0.36, 0), (0.38, 0.02), (0.38, 0.05), (0.35, 0.08), (0.1, 0.11), (0, 0.11)]
KNOB = [(0.08 * np.sin(angle), 1 - 0.08 * np.cos(angle)) for angle in np.linspace(0.5, np.pi, 8)]
ROD = [(0, -0.03), (0.04, -0.03), (0.04, 0), (0.04, 0.9), *KNOB]
OUTSIDE = [(0, -0.1), (0.08, -0.09), (0.11, -0.03), (0.12, 0.08), (0.2, 0.18), (0.29, 0.34)]
CONE = [*OUTSIDE, (0.31, 0.42), (0.3, 0.42), (0.28, 0.34), (0.19, 0.19), (0, 0.09)]


@lru_cache(maxsize=8)
def lamp_meshes(paint: Vec3) -> tuple[Mesh, Mesh, Mesh, Mesh]:
    """A foot, a rod of length 1, a cone and a glowing ball. Each is made along y, at the origin."""
    plastic, steel = MetallicRoughness(0, 0.3), MetallicRoughness(1, 0.55)
    return (
        Mesh(assets.lathe(FOOT, 40), smooth=True, color=paint, material=plastic),
        Mesh(assets.lathe(ROD, 16), smooth=True, color=Vec3(0.8, 0.8, 0.8), material=steel),
        Mesh(assets.lathe(CONE, 40), smooth=True, color=paint, material=plastic),
        Mesh(assets.ball(8), smooth=True, color=Vec3(0.9, 0.9, 0.8), emission=Vec3(22, 17, 10)),
    )


def desk_lamp(
    turn: float = 0, lean: float = 25, elbow: float = -85, nod: float = -90, paint: Vec3 = RED
) -> Part:
    """Each part turns about its own origin, and is then moved to its joint on its parent."""
    foot, rod, cone, ball = lamp_meshes(paint)
    bulb = Part("bulb", ball, translation((0, 0.34, 0)) @ scaling(0.14))
    shade = Part("shade", cone, translation((0, 1, 0)) @ rotation((0, 0, nod)), (bulb,))
    upper = Part("upper arm", rod, translation((0, 1, 0)) @ rotation((0, 0, elbow)), (shade,))
    lower = Part("lower arm", rod, translation((0, 0.1, 0)) @ rotation((0, 0, lean)), (upper,))
    return Part("base", foot, rotation((0, turn, 0)), (lower,))


def desk() -> Part:
    """The lamp on a table top, with a vase and a knot."""

    def thing(name: str, triangles: object, color: Vec3, matrix: np.ndarray) -> Part:
        look = MetallicRoughness(0, 0.45)
        return Part(name, Mesh(triangles, smooth=name != "top", color=color, material=look), matrix)

    upright = (0, 0, 0)
    things = (
        thing(
            "top",
            assets.box(),
            Vec3(0.4, 0.26, 0.14),
            placement((9, 0.2, 5), upright, (0, -0.1, 0)),
        ),
        thing(
            "vase", assets.vase(24), Vec3(0.1, 0.3, 0.6), placement(1.1, upright, (1.5, 0, -0.7))
        ),
        thing(
            "knot",
            assets.knot(12),
            Vec3(0.2, 0.5, 0.2),
            placement(0.3, (-90, 0, 0), (0.5, 0.16, 0.1)),
        ),
        Part("lamp", matrix=translation((-0.9, 0, 0)), children=(desk_lamp(),)),
    )
    return Part("desk", children=things)
