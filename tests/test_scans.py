"""PLY and STL files as models: a scan keeps the colours and textures that it was saved with."""

import struct

import numpy as np
import PIL.Image
import pytest
import trimesh

from rtedu import Mesh, Model, Ray, Scene, load_scene

POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0), (2, 1, 0)]
SQUARES = [(4, 0, 1, 2, 3), (4, 1, 4, 5, 2)]
CODES = {"uchar": "B", "ushort": "H", "int": "i", "float": "f"}
GREY = ((128 / 255 + 0.055) / 1.055) ** 2.4  # by the definition of sRGB
FORMS = pytest.mark.parametrize("form", ["ascii", "binary_little_endian"])


def save(path, form, vertex=(), face=(), comments=()):
    """Two squares side by side. `vertex` and `face` add columns, each as (type, name, values)."""
    lines, rows = ["ply", f"format {form} 1.0", *comments], []
    for element, base, layout, data, columns in [
        ("vertex", [f"float {axis}" for axis in "xyz"], "3f", POINTS, vertex),
        ("face", ["list uchar int vertex_indices"], "B4i", SQUARES, face),
    ]:
        lines.append(f"element {element} {len(data)}")
        lines += [f"property {each}" for each in base + [f"{c[0]} {c[1]}" for c in columns]]
        layout = "<" + layout + "".join(CODES[c[0]] for c in columns)
        rows += [(layout, [*row, *(c[2][k] for c in columns)]) for k, row in enumerate(data)]
    body = b"".join(
        f"{' '.join(map(str, row))}\n".encode() if form == "ascii" else struct.pack(layout, *row)
        for layout, row in rows
    )
    path.write_bytes("\n".join([*lines, "end_header", ""]).encode() + body)
    return path


def seen(model):
    """The colour of each square."""
    hits = (Scene([model]).intersect(Ray((x, 0.3, 1), (0, 0, -1))) for x in (0.5, 1.5))
    return np.array([hit.color for hit in hits])


@FORMS
@pytest.mark.parametrize(
    "kind, full", [("uchar", 255), ("ushort", 65535), ("float", 1), ("float", 255)]
)
def test_vertex_colours_are_srgb_in_any_type(tmp_path, form, kind, full):
    grey = 128 * full / 255 if kind == "float" else 128 * full // 255
    columns = [(kind, n, [v] * 6) for n, v in [("red", full), ("green", grey), ("blue", 0)]]
    colors = seen(Model(save(tmp_path / "scan.ply", form, columns)))
    assert colors == pytest.approx(np.array([(1, GREY, 0)] * 2), abs=1e-4)


@FORMS
def test_each_face_keeps_its_colour_and_the_scene_saves(tmp_path, form):
    columns = [("uchar", "red", [255, 0]), ("uchar", "green", [0, 128]), ("uchar", "blue", [0, 0])]
    scene = load_scene(save(tmp_path / "scan.PLY", form, face=columns))
    assert seen(scene.shapes[0]) == pytest.approx(np.array([(1, 0, 0), (0, GREY, 0)]), abs=1e-4)
    Scene(scene.shapes).save(tmp_path / "scan.toml")
    assert load_scene(tmp_path / "scan.toml").shapes == scene.shapes


@FORMS
def test_each_face_takes_its_texture_and_a_missing_one_is_named(tmp_path, form):
    uvs = [("float", name, [0.5] * 6) for name in "st"]
    comments = ["comment TextureFile my red.png\r", "comment TextureFile blue.png"]
    path = save(tmp_path / "scan.ply", form, uvs, [("int", "texnumber", [1, 0])], comments)
    PIL.Image.new("RGB", (2, 2), "red").save(tmp_path / "my red.png")
    assert Model(path).notes == ("these files are missing, so put them beside it: blue.png",)
    PIL.Image.new("RGB", (2, 2), "blue").save(tmp_path / "blue.png")
    assert seen(Model(path)) == pytest.approx(np.array([(0, 0, 1), (1, 0, 0)]), abs=1e-4)


def test_a_mesh_says_when_it_drops_colours(tmp_path, capsys):
    Mesh(save(tmp_path / "plain.ply", "ascii"))
    assert "use Model" not in "".join(capsys.readouterr())
    Mesh(save(tmp_path / "scan.ply", "ascii", [("uchar", name, [9] * 6) for name in "rgb"]))
    (tmp_path / "scan.obj").write_text("v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3\n")
    Mesh(tmp_path / "scan.obj")
    assert "".join(capsys.readouterr()).count("use Model") == 2


def test_an_stl_is_a_grey_model(tmp_path):
    trimesh.creation.box((4, 1, 1)).export(tmp_path / "print.stl")
    assert seen(Model(tmp_path / "print.stl")) == pytest.approx(0.8)
