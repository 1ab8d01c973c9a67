"""Read the triangles of an OBJ, PLY, STL or GLB file. Its materials are left out."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rtedu.engine.language import tr
from rtedu.files.obj import MeshData, check_count, read_obj
from rtedu.files.reading import SceneError, reading

FORMATS = (".obj", ".ply", ".stl", ".glb")


def read_mesh(name: str | PathLike[str]) -> MeshData:
    """All the objects of a file, as one mesh."""
    with reading(name) as path:
        if path.suffix.lower() not in FORMATS:
            raise SceneError(
                tr("a mesh's name must end in one of {formats}", formats=", ".join(FORMATS))
            )
        return read_obj(path) if path.suffix.lower() == ".obj" else _with_trimesh(path)


def _with_trimesh(path: Path) -> MeshData:
    import trimesh

    check_count(_stated_count(path))
    scene: Any = trimesh.load(
        path, force="scene", process=False, skip_materials=path.suffix.lower() == ".ply"
    )
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    placed = [(matrix, scene.geometry[name]) for matrix, name in placed]
    placed = [(m, part) for m, part in placed if len(getattr(part, "faces", ()))]
    if not placed:
        raise SceneError(tr("the file holds no triangles"))
    check_count(sum(len(part.faces) for _, part in placed))

    vertices, faces, uvs, normals, first = [], [], [], [], 0
    for matrix, part in placed:
        linear = matrix[:3, :3]
        corners = np.asarray(part.faces)[:, :: -1 if np.linalg.det(linear) < 0 else 1]
        if corners.min() < 0 or corners.max() >= len(part.vertices):
            raise SceneError(tr("a face names a vertex that the file does not have"))
        vertices.append(np.asarray(part.vertices) @ linear.T + matrix[:3, 3])
        faces.append(corners + first)
        first += len(part.vertices)
        uv = getattr(part.visual, "uv", None)
        uvs.append(None if uv is None else np.asarray(uv, np.float32)[corners])
        # Asking trimesh for normals would make some up, where the file has none.
        stored = part._cache["vertex_normals"]
        turned = None if stored is None else stored @ np.linalg.pinv(linear)
        normals.append(None if turned is None else turned.astype(np.float32)[corners])
    return MeshData(np.vstack(vertices), np.vstack(faces), _join(uvs, faces), _join(normals, faces))


def _stated_count(path: Path) -> int:
    """How many faces the start of a PLY or a binary STL file promises, or else 0."""
    with path.open("rb") as file:
        start = file.read(4096)
    if path.suffix.lower() == ".stl":
        count = int.from_bytes(start[80:84], "little")
        return count if path.stat().st_size == 84 + 50 * count else 0
    stated = re.search(rb"\nelement face (\d+)", start)
    return int(stated[1]) if stated else 0


def _join(parts: list[np.ndarray | None], faces: list[np.ndarray]) -> np.ndarray | None:
    """The parts' values at each corner, with zeros for the parts that have none."""
    widths = [part.shape[2] for part in parts if part is not None]
    if not widths:
        return None
    blanks = (np.zeros((len(corners), 3, widths[0]), np.float32) for corners in faces)
    return np.vstack([b if p is None else p for p, b in zip(parts, blanks, strict=True)])
