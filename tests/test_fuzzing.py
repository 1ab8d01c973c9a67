"""Damaged copies of our own files load or are refused in one line, and never crash or hang.

RTEDU_FUZZ sets how many copies of each file are tried.
"""

import copy
import os
import random
import re

import numpy as np
import pytest
from model_files import Document, draco_square, png, rich
from test_mesh_files import HOUSE, ply
from test_models import MTL, OBJ

from rtedu import Image, Mesh, Model, Ray, Rng, Scene, SceneError, load_image, load_scene, tracers

COUNT = int(os.environ.get("RTEDU_FUZZ", 60))
ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    2**31,
    2**70,
    0.5,
    -1e30,
    1e-30,
    1e300,
    float("nan"),
    "",
    "x",
    [],
    {},
]
WORDS = [b"nan", b"-1", b"0", b"1e999", b"99999999999999999999", b"", b"\n", b"/", b"\\", b"\xff"]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, how = rng.randrange(len(data) + 1), rng.randrange(5)
        if how == 0:
            del data[at : at + rng.choice([1, 4, 10**9])]
        elif how == 1:
            data[at:at] = data[rng.randrange(len(data) + 1) :][:20]
        elif how == 2 and (numbers := [each.span() for each in re.finditer(rb"[\d.]+", data)]):
            data[slice(*rng.choice(numbers))] = rng.choice(WORDS)
        else:
            data[at : at + 1] = bytes([rng.choice([0, 127, 255, rng.randrange(256)])])
    return bytes(data)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_odd_values(rng):
    made = rich()
    for _ in range(rng.choice([1, 1, 3])):
        owner, key = rng.choice([*places(made.contents)])
        if rng.random() < 0.2:
            del owner[key]
        else:
            owner[key] = copy.copy(rng.choice(ODD))
    return made.glb()


def with_odd_numbers(rng):
    made = rich()
    words = np.frombuffer(made.binary, np.float32).copy()
    for _ in range(3):
        words[rng.randrange(len(words))] = rng.choice([np.nan, np.inf, 0, -1, 1e30, 1e-30])
    made.binary = words.tobytes()
    return made.glb()


def draco():
    draco_square(made := Document())
    return made.glb()


HDR = b"#?RADIANCE\nEXPOSURE=2\nPRIMARIES=.7 .3 .2 .7 .1 .1 .3 .3\n\n-Y 2 +X 8\n" + 2 * (
    b"\2\2\0\x08" + b"\x88\x80" * 3 + b"\x08" + bytes(range(124, 132))
)
TOML = b"""version = 3\n[[model]]\nfile = "whole.glb"\nscale = 2\n[[model.materials]]\nname = "leaf"
material = { type = "transmissive", roughness = 0.2 }\n[[spot_light]]\nouter = 30.0
[[sphere]]\ncenter = [0, 0, 0]\nradius = 1
texture = { color = { image = "old wood.png", rotate = 3 }, tiling = [2, 2], cutoff = 0.5 }
"""
FACES = [(0, 1, 2, 3), (3, 2, 4)]
FILES = {
    "values.glb": with_odd_values,
    "numbers.glb": with_odd_numbers,
    "bytes.glb": lambda rng: damaged(rich().glb(), rng),
    "bytes.gltf": lambda rng: damaged(rich().gltf(), rng),
    "draco.glb": lambda rng: damaged(draco(), rng),
    "a.obj": lambda rng: damaged(
        OBJ.encode() + b"v 0 0 1 1 0 0\nvn 0 0 1\nf -1//1 1//1 2//1\n", rng
    ),
    "my things.mtl": lambda rng: damaged(MTL.encode() + b"d 0.5\nNi 1.4\nPm 1\n", rng),
    "binary.ply": lambda rng: damaged(ply(HOUSE, FACES, "binary_big_endian"), rng),
    "text.ply": lambda rng: damaged(ply(HOUSE, FACES), rng),
    "a.hdr": lambda rng: damaged(HDR, rng),
    "a.toml": lambda rng: damaged(TOML, rng) if rng.random() < 0.9 else TOML,
}


def use(path):
    """Load a file and follow a few paths through it."""
    if path.suffix == ".hdr":
        return load_image(path).pixels
    if path.suffix == ".ply":
        scene = Scene([Mesh(path), Model(path)], sky=(1, 1, 1))
    else:
        scene = load_scene(path.with_name("a.obj") if path.suffix == ".mtl" else path)
    rays = [Ray((x, 0.3, 4), (0, 0, -1)) for x in (0.1, 0.4, 2.5)]
    return [tuple(tracers.path(scene, ray, Rng(), depth=98)) for ray in rays]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_loads_or_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr("rtedu.assets.staging.studio", lambda: Image(np.ones((2, 4, 3))))
    (tmp_path / "a.obj").write_text(OBJ, "utf-8")
    (tmp_path / "my things.mtl").write_text(MTL, "utf-8")
    (tmp_path / "old wood.png").write_bytes(png([[(1, 2, 3)]]))
    rich().save(tmp_path / "whole.glb")
    path, loaded = tmp_path / name, 0
    for seed in range(COUNT):
        path.write_bytes(FILES[name](random.Random(seed)))
        os.utime(path, (10 * seed, 10 * seed))  # so that it is not taken for the one before
        try:
            assert np.isfinite(use(path)).all(), seed
            loaded += 1
        except SceneError as error:
            assert "\n" not in str(error), seed
    assert loaded > 0
