"""How the cost of a ray grows with the scene: python benchmarks/hierarchy.py"""

import os
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial

import numpy as np

from rtedu import Camera, Scene, Sphere, load_scene, render, tracers

WIDTH, HEIGHT, SAMPLES = 480, 360, 4


def cloud(count: int) -> Scene:
    """Spheres that take up the same share of a cube at any count."""
    places = np.random.default_rng(0).uniform(-1, 1, (count, 3))
    spheres = [Sphere(place, 0.5 / count ** (1 / 3)) for place in places]
    return Scene(spheres, Camera((1.2, 0.9, 2.4), (0, 0, 0), 40))


def main() -> None:
    render(cloud(10), tracers.flat, width=4)
    print("| Spheres | Build and copy, s | One camera ray, ns |\n|---|---|---|")
    for count in 1000, 10_000, 100_000:
        scene, began = cloud(count), time.perf_counter()
        render(scene, tracers.flat, width=4, samples=1)
        build = time.perf_counter() - began
        picture = partial(render, scene, tracers.flat, samples=SAMPLES, threads=1)
        ray = min(timeit.repeat(picture, number=1, repeat=5)) / (WIDTH * HEIGHT * SAMPLES)
        print(f"| {count:,} | {build:.2f} | {1e9 * ray:.0f} |")

    crowd = load_scene("many_spheres")
    *others, last = crowd.spheres

    def move() -> None:
        moved = replace(crowd, spheres=[*others, replace(last, center=last.center + 0.1)])
        render(moved, width=WIDTH // 2, samples=1)

    move()
    seconds = np.median(timeit.repeat(move, number=1, repeat=21))
    print(f"\nMove one of {len(crowd.spheres)} spheres and draw 240×180: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RTEDU_CACHE"]:  # so that trees are built
        main()
