"""`tracers.path` beside Mitsuba 3, in one run: python benchmarks/mitsuba_race.py [SCENE...]

Mitsuba's llvm_ad_rgb needs LLVM 19, whose library is named in DRJIT_LIBLLVM_PATH.
Without that variable its rows are left out.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mitsuba
import numpy as np

from rtedu import Scene, load_scene, render
from rtedu.engine import progress

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import mitsuba_scene  # noqa: E402

WIDTH, HEIGHT, SAMPLES, SEEDS, CONVERGED = 320, 240, 64, 4, 1024
Entrant = Callable[[int], np.ndarray]  # from a seed to a picture


def ours(scene: Scene, sampler: str, samples: int, seed: int) -> np.ndarray:
    size = {"width": WIDTH, "height": HEIGHT}
    return render(scene, samples=samples, seed=seed, sampler=sampler, **size).pixels


def theirs(scene: Scene, variant: str, sampler: str) -> Entrant:
    mitsuba.set_variant(variant)
    loaded = mitsuba_scene.load(scene, WIDTH, HEIGHT, sampler)

    def run(seed: int) -> np.ndarray:
        mitsuba.set_variant(variant)
        return mitsuba_scene.render(loaded, SAMPLES, seed)

    return run


def race(name: str) -> None:
    scene = load_scene(name)
    entrants: dict[str, Entrant] = {
        f"rtedu, {sampler}": partial(ours, scene, sampler, SAMPLES)
        for sampler in ("random", "sobol")
    }
    entrants["scalar_rgb, independent"] = theirs(scene, "scalar_rgb", "independent")
    if "DRJIT_LIBLLVM_PATH" in os.environ:
        for sampler in "independent", "stratified", "multijitter", "ldsampler":
            entrants[f"llvm_ad_rgb, {sampler}"] = theirs(scene, "llvm_ad_rgb", sampler)
    truth = ours(scene, "sobol", CONVERGED, 1000)

    # In turns, so that a slow spell of the machine falls on all alike. Seed 0 warms up.
    results: dict[str, list[tuple[float, float]]] = {who: [] for who in entrants}
    for seed in range(SEEDS + 1):
        for who, run in entrants.items():
            began = time.perf_counter()
            pixels = run(seed)
            seconds = time.perf_counter() - began
            results[who].append((seconds, np.mean((pixels - truth) ** 2 / (truth**2 + 0.01))))
    for who, runs in results.items():
        times, errors = np.array(runs[1:]).T
        seconds, error = np.median(times), errors.mean()
        speed = WIDTH * HEIGHT * SAMPLES / seconds / 1e6
        print(f"| {name} | {who} | {speed:.2f} | {error:.5f} | {1 / (error * seconds):.1f} |")


if __name__ == "__main__":
    progress.PATIENCE = np.inf
    print("| Scene | Renderer | M samples/s | Relative MSE | Efficiency |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or ("three_spheres", "box", "many_spheres"):
        race(name)
