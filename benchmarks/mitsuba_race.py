"""`tracers.path` beside Mitsuba 3, in one run: python benchmarks/mitsuba_race.py [SCENE...]

A scene is a built-in name, a file, or FAMILY:SEED for one of tests/generated_scenes.py.
Mitsuba's llvm_ad_rgb needs LLVM 19, whose library is named in DRJIT_LIBLLVM_PATH. Without that
variable the rival is scalar_rgb.

Efficiency is 1 / (relative MSE × CPU time). Each renderer's error is its variance between seeds,
so neither is held to the other's picture; the last column shows that they agree.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mitsuba
import numpy as np

from rtedu import Scene, load_scene, render
from rtedu.rendering import progress

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import generated_scenes  # noqa: E402
import mitsuba_scene  # noqa: E402

WIDTH, HEIGHT, SEEDS = 192, 144, 3
SCENES = "three_spheres box many_spheres lamps_and_glass:1 lamps_and_glass:2 many_lamps:1 room:1"
SCENES += " outdoors:1 fog:1"
Entrant = Callable[[int], np.ndarray]  # from a seed to a picture


def ours(scene: Scene, sampler: str, samples: int, seed: int) -> np.ndarray:
    size = {"width": WIDTH, "height": HEIGHT}
    return render(scene, samples=samples, seed=seed, sampler=sampler, **size).pixels


def race(name: str, samples: int, stratified: bool) -> None:
    family, _, seed = name.partition(":")
    is_generated = family in generated_scenes.FAMILIES
    scene = generated_scenes.generate(family, int(seed or 0)) if is_generated else load_scene(name)
    own, rival = ("sobol", "multijitter") if stratified else ("random", "independent")
    entrants: list[Entrant] = [
        partial(ours, scene, own, samples),
        partial(mitsuba_scene.render, mitsuba_scene.load(scene, WIDTH, HEIGHT, rival), samples),
    ]

    # In turns, so that a slow spell of the machine falls on both alike. Seed 0 warms up.
    seconds, pictures = np.empty((SEEDS + 1, 2)), np.empty((SEEDS + 1, 2, HEIGHT, WIDTH, 3))
    for turn in range(SEEDS + 1):
        for who, run in enumerate(entrants):
            began = time.process_time()
            pictures[turn, who] = run(turn)
            seconds[turn, who] = time.process_time() - began
    cost = np.median(seconds[1:], axis=0)
    # Weighed by a picture that has no part in the variance, or a firefly would excuse itself.
    scale = pictures[0].mean(axis=0) ** 2 + 0.01
    errors = (pictures[1:].var(axis=0, ddof=1) / scale).mean(axis=(1, 2, 3))
    speeds, means = WIDTH * HEIGHT * samples / cost / 1e6, pictures.mean(axis=(0, 2, 3, 4))
    print(
        f"| {Path(name).stem} | {speeds[0]:.2f} | {speeds[1]:.2f} | {errors[0] / errors[1]:.2f} "
        f"| {errors[1] * cost[1] / (errors[0] * cost[0]):.1f} | {means[0] / means[1]:.3f} |",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES.split())
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--stratified", action="store_true", help="sobol against multijitter")
    options = parser.parse_args()
    progress.PATIENCE = np.inf
    mitsuba.set_variant("llvm_ad_rgb" if "DRJIT_LIBLLVM_PATH" in os.environ else "scalar_rgb")
    print(
        f"| Scene | M samples per CPU second | The same, {mitsuba.variant()} | Ratio of errors "
        "| Ratio of efficiencies | Ratio of means |\n|---|---|---|---|---|---|"
    )
    for name in options.scenes:
        race(name, options.samples, options.stratified)
