"""The built-in scenes of lessons 15 to 19. `load_scene` finds each by its function's name."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from rtedu.assets import meshes, pictures
from rtedu.camera import Camera
from rtedu.environment import Environment
from rtedu.geometry import Quad, Sphere
from rtedu.mesh import Mesh
from rtedu.scene import Scene
from rtedu.vector import Vec3 as V
from rtedu.vector import normalize

MADE_BY_CODE: dict[str, Callable[[], Scene]] = {}
BLACK, PLASTER = V(0, 0, 0), V(0.73, 0.73, 0.73)
GOLD, COPPER, STEEL = V(1, 0.72, 0.28), V(0.95, 0.55, 0.4), V(0.8, 0.82, 0.85)
ROOM_CAMERA = Camera(V(0, 1, 3.7), V(0, 1, 0), 40)


def _built_in(make: Callable[[], Scene]) -> Callable[[], Scene]:
    MADE_BY_CODE[make.__name__] = cache(make)
    return make


def _floor(reach: float, **surface: Any) -> Quad:
    return Quad(V(-reach, 0, reach), V(2 * reach, 0, 0), V(0, 0, -2 * reach), **surface)


def _walls() -> list[Quad]:
    """The floor, the ceiling, and the back, left and right walls."""
    return [
        _floor(1, color=PLASTER),
        Quad(V(-1, 2, -1), V(2, 0, 0), V(0, 0, 2), color=PLASTER),
        Quad(V(-1, 0, -1), V(2, 0, 0), V(0, 2, 0), color=PLASTER),
        Quad(V(-1, 0, 1), V(0, 0, -2), V(0, 2, 0), color=V(0.63, 0.06, 0.05)),
        Quad(V(1, 0, -1), V(0, 0, 2), V(0, 2, 0), color=V(0.13, 0.45, 0.12)),
    ]


def _ceiling_lamp(side: float, emission: V) -> Quad:
    corner = V(-side / 2, 1.99, -side / 2)
    return Quad(corner, V(side, 0, 0), V(0, 0, side), color=BLACK, emission=emission)


@_built_in
def cornell_box() -> Scene:
    """Two blocks in a room with a red wall, a green wall and a square lamp."""
    tall = Mesh(meshes.box(), V(0.6, 1.2, 0.6), V(0, 18, 0), V(-0.35, 0.6, -0.3), color=PLASTER)
    short = Mesh(meshes.box(), 0.6, V(0, -17, 0), V(0.35, 0.3, 0.35), color=PLASTER)
    return Scene([*_walls(), _ceiling_lamp(0.5, V(20, 17, 12)), tall, short], ROOM_CAMERA)


@_built_in
def knot_room() -> Scene:
    """The same room, with a knot, a vase and a gem."""
    knot = Mesh(meshes.knot(), rotate=V(0, 25, 0), smooth=True, color=V(0.85, 0.6, 0.2))
    vase = Mesh(meshes.vase(), smooth=True, color=V(0.15, 0.3, 0.65))
    gem = Mesh(meshes.gem(), rotate=V(42, 30, 0), material="glass", ior=1.8)
    things = [
        knot.fitted(1.15, V(-0.3, 0, -0.25)),
        vase.fitted(0.95, V(0.58, 0, 0.1)),
        gem.fitted(0.42, V(0.05, 0.001, 0.6)),
    ]
    return Scene([*_walls(), _ceiling_lamp(0.7, V(11, 9.5, 7.5)), *things], ROOM_CAMERA)


@_built_in
def sunny_day() -> Scene:
    """Textured things on a wooden deck, lit only by a sky with a small, bright sun."""
    marble = pictures.marble(256)
    shapes = [
        Sphere(V(1.25, 0.5, 0.1), 0.5, STEEL, "mirror"),
        Sphere(V(0.35, 0.3, 1), 0.3, texture=pictures.marble(256, (0.6, 0.08, 0.05), (0.9,) * 3)),
        _floor(3, texture=pictures.wood(512, planks=12)),
        Mesh(meshes.vase(), 1.6, translate=V(0, 0, -0.4), smooth=True, texture=marble),
        Mesh(meshes.box(), 0.8, V(0, 30, 0), V(-1.2, 0.4, 0.3), texture=pictures.uv_grid()),
    ]
    camera = Camera(V(0, 1.4, 4.6), V(0, 0.65, 0), 34)
    return Scene(shapes, camera, environment=Environment(pictures.sky(), rotate=125))


@_built_in
def veach_plates() -> Scene:
    """Lamps of four sizes and equal power, over plates of four roughnesses, after Eric Veach."""
    eye, row = V(0, 3, 15), V(0, 4.4, -3)
    tints = [V(1, 0.35, 0.3), V(1, 0.85, 0.3), V(0.35, 1, 0.45), V(0.35, 0.55, 1)]
    shapes: list[Any] = [
        Sphere(row + V(2.5 * k - 3.75, 0, 0), radius, BLACK, emission=tint * 1.6 / radius**2)
        for k, (radius, tint) in enumerate(zip((0.03, 0.1, 0.3, 0.9), tints, strict=True))
    ]
    for k, roughness in enumerate((0.004, 0.02, 0.06, 0.15)):
        middle = V(0, (1.85, 1.2, 0.72, 0.4)[k], 1.3 * k - 0.6)
        normal = normalize(normalize(eye - middle) + normalize(row - middle))
        u, v = V(8.4, 0, 0), 1.15 * V(0, normal.z, -normal.y)
        surface = {"color": 0.6 * STEEL, "material": "mirror", "roughness": roughness}
        shapes.append(Quad(middle - (u + v) / 2, u, v, **surface))  # type: ignore[arg-type]
    wall = Quad(V(-20, 0, -6), V(40, 0, 0), V(0, 20, 0), color=V(0.3, 0.3, 0.3))
    return Scene([*shapes, _floor(20, color=V(0.3, 0.3, 0.3)), wall], Camera(eye, V(0, 2, 0), 29))


@_built_in
def rough_metals() -> Scene:
    """Five gold balls in a studio, from polished to dull."""
    balls = [
        Sphere(V(1.1 * (k - 2), 0.5, 0), 0.5, GOLD, "mirror", roughness=roughness)
        for k, roughness in enumerate((0, 0.05, 0.15, 0.3, 0.6))
    ]
    camera = Camera(V(0, 3.4, 9), V(0, 0.4, 0), 26)
    floor = _floor(9, color=V(0.6, 0.6, 0.6), texture=pictures.tiles(1024, 16))
    return Scene([*balls, floor], camera, environment=Environment(pictures.studio()))


@_built_in
def marbles() -> Scene:
    """A row of balls that leads away to small lamps, through a lens focused on the third."""
    colors = [V(0.8, 0.12, 0.1), V(0.9, 0.5, 0.08), GOLD, V(0.15, 0.55, 0.25), V(0.1, 0.3, 0.8)]
    shapes: list[Any] = [_floor(12, texture=pictures.tiles(1024, 24))]
    for k in range(8):
        center, material = V(0.62 * k - 1.2, 0.35, 2.4 - 1.2 * k), ("diffuse", "mirror")[k % 3 == 2]
        shapes.append(Sphere(center, 0.35, colors[k % 5], material, roughness=0.08 * (k % 3 == 2)))
    for k in range(13):
        center = V(k - 6, 1.6 + 0.7 * math.cos(0.9 * k), -9 + math.sin(2.0 * k))
        shapes.append(Sphere(center, 0.07, BLACK, emission=30 * colors[k % 5]))
    camera = Camera(V(-0.6, 1.1, 6), V(0.04, 0.35, 0), 28, aperture=0.12)
    dusk = Environment(pictures.sky(8), strength=0.8, rotate=-120)
    return Scene(shapes, camera, environment=dusk)


@_built_in
def foggy_room() -> Scene:
    """A room full of thin fog, in which a lamp above a roof of slats makes shafts of light."""
    slats = [
        Quad(V(0.33 * k - 1, 2.001, -1), V(0.19, 0, 0), V(0, 0, 2), color=BLACK) for k in range(6)
    ]
    air = Mesh(meshes.box(), 2, translate=V(0, 1, 0), material="fog", density=0.3)
    cloud = Sphere(V(-0.45, 0.4, 0.1), 0.4, V(0.35, 0.6, 0.95), "fog", density=9)
    ball = Sphere(V(0.45, 0.33, 0.2), 0.33, COPPER, "mirror", roughness=0.2)
    lamp = Sphere(V(0.5, 3, 0.3), 0.04, BLACK, emission=V(4200, 3500, 2500))
    floor, _, *walls = _walls()
    return Scene([cloud, ball, lamp, floor, *walls, *slats, air], ROOM_CAMERA)


@_built_in
def golden_hour() -> Scene:
    """Gold, glass and porcelain on polished marble at sunset."""
    gold = Mesh(meshes.knot(40), rotate=V(0, -24, 0), smooth=True, color=GOLD, material="mirror")
    glaze = pictures.marble(512, (0.02, 0.16, 0.5), (0.9, 0.9, 0.9))
    ruby = Mesh(meshes.gem(), rotate=V(41, 60, 0), color=V(1, 0.45, 0.5), material="glass", ior=1.9)
    ring = Mesh(meshes.torus(32, 0.3), rotate=V(72, 35, 0), smooth=True, color=V(0.75, 0.08, 0.05))
    shapes: list[Any] = [
        replace(gold, roughness=0.06).fitted(2.05, V(0.15, 0, 0)),
        Mesh(meshes.vase(64), smooth=True, texture=glaze).fitted(1.8, V(-1.9, 0, -0.7)),
        ruby.fitted(0.72, V(-1.05, 0.001, 1.35)),
        ring.fitted(1.3, V(3.2, 0, -2.6)),
        Sphere(V(1.62, 0.551, 0.9), 0.55, material="glass"),
        _floor(16, texture=pictures.tiles(1024, 32), material="mirror", roughness=0.035),
        Quad(V(-8, 2, 3), V(0, 4.5, -0.5), V(4, 0, 4), color=BLACK, emission=V(6, 5, 3.8)),
    ]
    beads = [(-2.25, 1.2, 0.24), (0.55, 1.9, 0.13), (2.6, 0.3, 0.2), (-0.2, 2.3, 0.09)]
    beads += [(-4.2, -4, 0.4), (-1.6, -6, 0.35), (5.6, -6, 0.45), (-3.4, -0.8, 0.22)]
    paints = [COPPER, V(0.03, 0.45, 0.4), STEEL, V(0.9, 0.45, 0.04)]
    for k, (x, z, radius) in enumerate(beads):
        material, roughness = (("mirror", 0.05), ("diffuse", 0))[k % 2]
        center = V(x, radius, z)
        shapes.append(Sphere(center, radius, paints[k % 4], material, roughness=roughness))
    camera = Camera(V(0, 1.05, 7), V(0.1, 0.72, 0.4), 26, aperture=0.06)
    sunset = Environment(pictures.sky(5, 0.5, sun=0.02, width=1024), strength=1.1, rotate=-15)
    return Scene(shapes, camera, environment=sunset)
