"""What a large textured model costs: python benchmarks/models.py

Each row runs in a process of its own. Times are processor seconds on one thread.
"""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import psutil
import trimesh
from meshes import apart

from rtedu import Vec3, assets, load_scene, tracers
from rtedu.rendering.film import Film

SIDE, COPIES = 2048, 1000


def write(path: Path) -> None:
    """A knot of 200,000 triangles, with maps for its colour, normals, roughness and metal."""
    knot, color = assets.knot(100), assets.wood(SIDE).encode()
    bumps = np.dstack([112 + color[..., :2] // 8, np.full((SIDE, SIDE), 255, np.uint8)])
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=PIL.Image.fromarray(color),
        metallicRoughnessTexture=PIL.Image.fromarray(color[::-1]),
        normalTexture=PIL.Image.fromarray(bumps),
    )
    visual = trimesh.visual.TextureVisuals(knot.vertices[:, :2] + 0.5, material=material)
    mesh = trimesh.Trimesh(knot.vertices, knot.faces, visual=visual, process=False)
    mesh.export(path, include_normals=True)


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def first_picture(path: Path, label: str) -> str:
    times = [time.process_time()]
    scene = load_scene(path)
    times.append(time.process_time())
    film = Film(scene, tracers.path, 480, 360, threads=1)
    times.append(time.process_time())
    film.add(1)
    times.append(time.process_time())
    assert film.compiled

    [model], before = scene.shapes, megabytes()
    copies = [replace(model, translate=Vec3(k % 32, 0, -(k // 32))) for k in range(COPIES)]
    Film(scene.with_shapes(copies), tracers.path, 480, 360, threads=1).add(1)
    seconds = " | ".join(f"{each:.1f}" for each in (*np.diff(times), times[-1] - times[0]))
    triangles = len(model.file.instances[0].shape.triangles)
    return f"| {label} | {triangles:,} | {seconds} | {before:.0f} | {megabytes() - before:.0f} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RTEDU_CACHE"] = str(Path(folder, "cache"))
        apart(write, path := Path(folder, "knot.glb"))
        print(
            "| Compiled code | Triangles | Load, s | Build and compile, s | One sample, s "
            f"| In all, s | MB | More MB for {COPIES:,} copies |\n|" + "---|" * 8
        )
        for label in "new", "cached":
            print(apart(first_picture, path, label), flush=True)
