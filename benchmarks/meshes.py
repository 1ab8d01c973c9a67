"""How large meshes and pictures cost time and memory: python benchmarks/meshes.py

Each row runs in a process of its own, so that its peak of memory is its own.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import trimesh

from rtedu import Camera, Image, Mesh, Scene, Vec3, assets, tracers
from rtedu.image import FORMATS
from rtedu.rendering.film import Film

WIDTH, HEIGHT, SAMPLES, SIDE = 480, 360, 4, 8192


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def write(detail: int, path: Path) -> None:
    knot = assets.knot(detail)
    if path.suffix == ".obj":
        knot.save(path)
    else:
        trimesh.Trimesh(knot.vertices, knot.faces, process=False).export(path)


def load_and_trace(path: Path) -> str:
    began = time.process_time()
    mesh = Mesh(path)
    loaded = time.process_time()
    tree = mesh.bvh
    built = time.process_time()
    scene = Scene([mesh], Camera(Vec3(0.4, 0.3, 2.6), Vec3(0, 0, 0), 40))
    film, times = Film(scene, tracers.flat, WIDTH, HEIGHT, threads=1), []
    for _ in range(5):
        start = time.process_time()
        film.add(SAMPLES)
        times.append((time.process_time() - start) / (WIDTH * HEIGHT * SAMPLES))
    return (
        f"| {path.suffix} | {(tree.members >= 0).sum():,} | {loaded - began:.2f} "
        f"| {built - loaded:.2f} | {peak_megabytes():.0f} | {1e9 * min(times):.0f} |"
    )


def save(path: Path) -> str:
    pixels = np.empty((SIDE, SIDE, 3))
    pixels[:] = np.random.default_rng(0).random((SIDE // 8, 1, 3)).repeat(8, axis=0)
    before = peak_megabytes()
    Image(pixels).save(path)
    path.unlink()
    return f"| {path.suffix} | {before:.0f} | {peak_megabytes():.0f} |"


def apart(function: Callable[..., Any], *args: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, args)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("| File | Triangles | Load, s | Build, s | Peak, MB | One camera ray, ns |")
        print("|---|---|---|---|---|---|")
        for detail, suffix in (22, "obj"), (71, "obj"), (224, "obj"), (224, "ply"), (224, "stl"):
            apart(write, detail, path := Path(folder, f"knot.{suffix}"))
            os.environ["RTEDU_CACHE"] = tempfile.mkdtemp(dir=folder)  # so that the tree is built
            print(apart(load_and_trace, path), flush=True)
        print(f"\n| Saving {SIDE}×{SIDE} | Peak before, MB | Peak after, MB |\n|---|---|---|")
        for suffix in sorted(set(FORMATS) - {".jpeg"}):
            print(apart(save, Path(folder, f"large{suffix}")), flush=True)
