"""Random scenes in families. The renderer was not tuned on those with seeds from 100 up."""

import numpy as np

from rtedu import (
    Camera,
    Environment,
    Maps,
    Mesh,
    MetallicRoughness,
    Model,
    Part,
    Quad,
    Scene,
    Sphere,
    assets,
)
from rtedu.assets.maps import brick_normals

BLACK = (0, 0, 0)


def _surface(rng, kinds=("diffuse", "diffuse", "mirror", "rough", "glass")):
    kind, color = rng.choice(kinds), rng.uniform(0.2, 0.9, 3)
    if kind == "rough":
        return {"material": "mirror", "color": color, "roughness": rng.uniform(0.08, 0.5)}
    return {"material": kind, "color": (1, 1, 1) if kind == "glass" else color}


def _places(rng, count, reach):
    """Points of the floor, round a ring, so that the things on them do not overlap."""
    angles = 2 * np.pi * (np.arange(count) / count + rng.random())
    return [np.array([reach * np.sin(angle), 0, reach * np.cos(angle)]) for angle in angles]


def _walls(rng):
    sides = [
        ((-1, 0, 1), (2, 0, 0), (0, 0, -2)),
        ((-1, 2, -1), (2, 0, 0), (0, 0, 2)),
        ((-1, 0, -1), (2, 0, 0), (0, 2, 0)),
        ((-1, 0, -1), (0, 0, 2), (0, 2, 0)),  # seen from behind
        ((1, 0, -1), (0, 0, 2), (0, 2, 0)),
    ]
    return [Quad(*side, color=rng.uniform(0.2, 0.8, 3)) for side in sides]


def lamps_and_glass(rng):
    """Six spheres: a floor, glass, two other balls and two coloured lamps."""
    kinds = ["glass"], ["diffuse"], ["diffuse", "mirror"]
    shapes = [Sphere((0, -100, 0), 100, rng.uniform(0.4, 0.8, 3))]
    for place, kind in zip(_places(rng, 3, 1.2), kinds, strict=True):
        radius = rng.uniform(0.5, 0.9)
        shapes.append(Sphere(place + (0, radius, 0), radius, **_surface(rng, kind)))
    for place, tint in zip(_places(rng, 2, 3), [(1, 0.5, 0.2), (0.2, 0.5, 1)], strict=True):
        radius = rng.uniform(0.2, 0.6)
        emission = np.array(tint) * rng.uniform(3, 12) / radius**2
        shapes.append(Sphere(place + (0, rng.uniform(2.5, 4), 0), radius, BLACK, emission=emission))
    return Scene(shapes, Camera((0, 2.2, 6), (0, 0.6, 0), 35), [rng.choice([0, 0.05])] * 3)


def many_lamps(rng):
    """Dozens of balls, of which a fifth glow, some a hundred times as much as others."""
    shapes = [Sphere((0, -1000, 0), 1000, (0.6, 0.6, 0.6))]
    side = rng.choice([7, 14])
    for k in range(side**2):
        center = np.array([k % side - side / 2, 0.3, k // side - side / 2]) + (0.5, 0, 0.5)
        center[::2] += rng.uniform(-0.15, 0.15, 2)
        glow = rng.uniform(0.2, 1, 3) * 10 ** rng.uniform(-1, 1) * (k % 5 == 0)
        kinds = ["diffuse"] * 4 + ["mirror", "glass"] * (k % 5 > 0)
        shapes.append(Sphere(center, 0.3, emission=glow, **_surface(rng, kinds)))
    return Scene(shapes, Camera((2, 4, side), (0, 0, 0), 35))


def room(rng):
    """Meshes and a ball between walls, under a quad, a glowing mesh and a glowing ball."""
    a, b, c = _places(rng, 3, 0.55)
    lamp = Quad((-0.4, 1.97, -0.3), (0.7, 0, 0), (0, 0, 0.5), emission=rng.uniform(4, 9, 3))
    turned = {"scale": rng.uniform(0.7, 1.3, 3), "rotate": rng.uniform(-90, 90, 3)}
    ring = Mesh(assets.torus(8), emission=rng.uniform(0, 5, 3), color=BLACK, **turned)
    things = [
        Mesh(assets.knot(12), **turned, **_surface(rng, ["diffuse", "rough"])).fitted(0.8, a),
        Mesh(assets.gem(), **turned, **_surface(rng)).fitted(0.5, b + (0, 0.01, 0)),
        Sphere(c + (0, 0.3, 0), 0.3, **_surface(rng)),
        ring.fitted(0.4, (-0.6, 1.2, -0.4)),
        Sphere((0.7, 1.4, 0.3), 0.15, BLACK, emission=rng.uniform(0, 8, 3)),
    ]
    return Scene([*_walls(rng), lamp, *things], Camera((0, 1, 3.2), (0, 1, 0), 40))


def outdoors(rng):
    """Textured and smooth meshes under a sky with a sun, through a lens."""
    a, b, c = _places(rng, 3, 1)
    grid = assets.uv_grid(32)
    shapes = [
        Quad((-4, 0, 4), (8, 0, 0), (0, 0, -8), texture=grid),
        Mesh(assets.rock(32), smooth=True, texture=grid, color=(0.9, 0.8, 0.7)).fitted(1.3, a),
        Mesh(assets.torus(), rotate=(50, 0, 20), **_surface(rng, ["rough"])).fitted(1.2, b),
        Sphere(c + (0, 0.5, 0), 0.5, **_surface(rng, ["diffuse", "rough"])),
    ]
    sky = Environment(assets.sky(rng.uniform(10, 60), width=128), 1.3, rng.uniform(-400, 400))
    camera = Camera((1, 2, 4.5), (0, 0.5, 0), 35, aperture=0.15, focus=rng.uniform(3, 6))
    return Scene(shapes, camera, environment=sky)


def fog(rng):
    """A foggy ball and a foggy ring beside a solid one, under a lamp."""
    a, b, c = _places(rng, 3, 0.55)
    ball, ring = (
        {"material": "fog", "density": rng.uniform(2, 9), "color": rng.uniform(0.3, 1, 3)}
        for _ in range(2)
    )
    shapes = [
        Sphere(a + (0, 0.6, 0), 0.4, **ball),
        Mesh(assets.torus(8), rotate=(70, 0, 0), **ring).fitted(0.75, b + (0, 0.2, 0)),
        Sphere(c + (0, 0.25, 0), 0.25, **_surface(rng, ["diffuse", "rough"])),
        Quad((-0.4, 1.97, -0.4), (0.8, 0, 0), (0, 0, 0.8), emission=rng.uniform(4, 9, 3)),
    ]
    return Scene([*_walls(rng), *shapes], Camera((0, 1, 3.2), (0, 1, 0), 40), (0.1, 0.1, 0.2))


def _photographed(rng):
    """A sky as uneven as a photograph: a weak or a strong sun, behind patches like leaves."""
    pixels = assets.sky(rng.uniform(5, 50), sun=10 ** rng.uniform(-1.5, 0), width=256).pixels
    patches = np.exp(rng.normal(-0.5, 1, (16, 32, 1))).repeat(8, axis=0).repeat(8, axis=1)
    return Environment(pixels * patches, rotate=rng.uniform(0, 360))


def _floor(**surface):
    return Quad((-5, 0, 5), (10, 0, 0), (0, 0, -10), **surface)


def glossy_under_sky(rng):
    """One large, glossy mesh on a matte floor, lit by the sky alone."""
    gloss = {"material": "mirror", "roughness": rng.uniform(0.05, 0.3)}
    triangles = assets.vase() if rng.random() < 0.5 else assets.knot()
    thing = Mesh(triangles, smooth=True, color=rng.uniform(0.5, 0.95, 3), **gloss).fitted(2)
    shapes = [_floor(color=rng.uniform(0.3, 0.7, 3)), thing]
    return Scene(shapes, Camera((1, 2.2, 4), (0, 0.8, 0), 35), environment=_photographed(rng))


def glossy_floor(rng):
    """Three meshes on a rough mirror, in the studio or under a lamp."""
    shapes = [_floor(material="mirror", roughness=rng.uniform(0.08, 0.3), color=(0.7, 0.7, 0.7))]
    meshes = assets.knot(), assets.rock(48), assets.vase()
    for triangles, place in zip(meshes, _places(rng, 3, 1), strict=True):
        surface = _surface(rng, ["diffuse", "diffuse", "rough"])
        shapes.append(Mesh(triangles, smooth=True, **surface).fitted(1.3, place))
    camera = Camera((0, 2, 5), (0, 0.5, 0), 35)
    if rng.random() < 0.5:
        return Scene(shapes, camera, environment=Environment(assets.studio()))
    lamp = Quad((-2, 4, 0), (1.5, 0, 0), (0, 0, 1.5), color=BLACK, emission=rng.uniform(8, 16, 3))
    return Scene([*shapes, lamp], camera, (0.1, 0.12, 0.15))


def models(rng):
    """What a glTF file loads as: a tree of meshes of plastic and metal, with maps."""
    looks = [
        {"texture": Maps(color=assets.wood(128))},
        {"texture": Maps(normal=brick_normals(64)), "color": rng.uniform(0.2, 0.8, 3)},
        *({"color": rng.uniform(0.1, 0.9, 3)} for _ in range(4)),
    ]
    makers = assets.ball, assets.vase, assets.knot, assets.rock, assets.torus, assets.gem
    meshes = [make() for make in makers]
    parts = []
    for triangles, look, place in zip(meshes, looks, _places(rng, 6, 1.3), strict=True):
        material = MetallicRoughness(float(rng.random() < 0.3), rng.uniform(0.25, 0.9))
        mesh = Mesh(triangles, smooth=len(triangles) > 100, material=material, **look)
        parts.append(Part(f"part {len(parts)}", mesh.fitted(1.1, place)))
    model = Model(Part("all", children=parts), rotate=(0, rng.uniform(0, 360), 0))
    floor = _floor(material=MetallicRoughness(0, rng.uniform(0.3, 0.8)), color=(0.4, 0.4, 0.4))
    sky = Environment(assets.studio()) if rng.random() < 0.5 else _photographed(rng)
    return Scene([floor, model], Camera((0, 2.5, 5), (0, 0.4, 0), 35), environment=sky)


FAMILIES = {
    make.__name__: make
    for make in (
        lamps_and_glass, many_lamps, room, outdoors, fog, glossy_under_sky, glossy_floor, models
    )
}  # fmt: skip


def generate(family, seed):
    return FAMILIES[family](np.random.default_rng(seed))
