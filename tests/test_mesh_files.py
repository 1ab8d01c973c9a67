"""Mesh files as people download them."""

import numpy as np
import PIL.Image
import pytest
import trimesh

from rtedu import SceneError
from rtedu.files import obj
from rtedu.files.mesh_reader import read_mesh

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="形.obj"):
        (tmp_path / name).write_bytes(text.encode())
        return read_mesh(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3\nf 1 3 4",
        SQUARE + "f -4 -3 -2 -1\nv 9 9 9\n",
        "\ufeffmtllib gone.mtl\r\n" + SQUARE.replace("\n", " 1 0 0\r\n") + "usemtl a\r\nf 1 2 3 4",
        SQUARE.replace(" ", "\t")
        + "vt 0\nvn 0 0 1\n  f  1/1 2//1 \\\n 3/1/1 4/ # 面\nl 1 2\nf 1 2",
        "o a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf -3 -2 -1\no b\nv 0 0 0\nv 1 1 0\nv 0 1 0\nf -3 -2 -1\n",
        SQUARE.replace("\n", "\r") + "f 1/7/7 2/7/7 3/7/7 4/7/7\r",
    ],
)
@pytest.mark.parametrize("chunk", [5, 10**6])
def test_every_spelling_of_a_square_gives_its_two_triangles(read, text, chunk, monkeypatch):
    monkeypatch.setattr(obj, "CHUNK", chunk)
    mesh = read(text)
    expected = [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]]
    assert mesh.vertices[mesh.faces][..., :2].tolist() == expected


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize("sense", [1, -1])
def test_a_concave_polygon_is_covered_once(read, start, sense):
    outline = np.roll([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], start, axis=0)[::sense]
    mesh = read("".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6")
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    areas = sense * np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() >= 0 and areas.sum() == 5


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl", "glb"])
def test_each_format_gives_the_solid_that_was_saved(tmp_path, suffix):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / f"box.{suffix}")
    mesh = read_mesh(tmp_path / f"box.{suffix}")
    assert np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 == pytest.approx(6)


def test_a_glb_places_each_copy_and_keeps_a_mirrored_one_right_side_out(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), transform=np.diag([-2.0, 1, 1, 1]))
    scene.add_geometry(trimesh.creation.box(), transform=np.eye(4) + 5 * np.eye(4, k=3))
    scene.export(tmp_path / "two.glb")
    mesh = read_mesh(tmp_path / "two.glb")
    assert np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 == pytest.approx(3)
    assert mesh.vertices[:, 0].max() == 5.5


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("a.obj", "", "the file is empty"),
        ("a.obj", "<html>Not found</html>", "holds no triangles"),
        ("a.obj", SQUARE + "f 0 1 2", "a vertex outside 1 to 4"),
        ("a.obj", SQUARE + "f 1 2 5", "a vertex outside 1 to 4"),
        ("a.obj", SQUARE + "f 1 2 x", "whole numbers in 'f 1 2 x'"),
        ("a.obj", SQUARE + "v 0,5 1 1\nf 1 2 3", "3 numbers in 'v 0,5 1 1'"),
        ("a.ply", "ply\nformat ascii 1.0\nelement face 99000000\n", "over the limit"),
        ("a.glb", "<html>Not found</html>", "damaged"),
        ("a.fbx", "Kaydara", "must end in one of .obj"),
    ],
)
def test_a_bad_mesh_gets_one_line_that_names_it(read, name, text, message):
    with pytest.raises(SceneError, match=f"^[^\n]*{name}: [^\n]*{message}[^\n]*$"):
        read(text, name)


def test_a_ply_of_quads_keeps_its_texture_coordinates(read):
    header = ["ply", "format ascii 1.0", "comment TextureFile gone.png", "element vertex 4"]
    header += [f"property float {name}" for name in "xyzst"]
    header += ["element face 1", "property list uchar int vertex_indices", "end_header"]
    rows = ["0 0 0 0 0", "2 0 0 1 0", "2 2 0 1 1", "0 2 0 0 1", "4 0 1 2 3", ""]
    mesh = read("\n".join(header + rows), "a.ply")
    assert len(mesh.faces) == 2 and np.array_equal(2 * mesh.uvs, mesh.vertices[mesh.faces][..., :2])


def test_a_glb_keeps_its_texture_coordinates_and_normals(tmp_path):
    corners, tilted = np.array([(0, 0, 0), (1, 0, 0), (0, 0.5, 0)]), [(0, 0.6, 0.8)] * 3
    visual = trimesh.visual.TextureVisuals(corners[:, :2], image=PIL.Image.new("RGB", (2, 2)))
    part = trimesh.Trimesh(corners, [(0, 1, 2)], vertex_normals=tilted, visual=visual)
    part.export(tmp_path / "a.glb", include_normals=True)
    mesh = read_mesh(tmp_path / "a.glb")
    assert np.allclose(mesh.uvs[0], corners[:, :2]) and np.allclose(mesh.normals[0], tilted)
