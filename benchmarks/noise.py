"""What denoising and adaptive sampling gain: python benchmarks/noise.py denoise|adaptive [SCENE...]

A scene is a built-in name, a file, or FAMILY:SEED for one of tests/generated_scenes.py.

A denoised picture's squared error is the product of its differences from two independent
references, so that their own noise cancels out of the mean. Times are processor seconds.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np

from rtedu import Image, gamma_correct, load_scene, render
from rtedu.rendering.adaptive import TILE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import generated_scenes  # noqa: E402

SCENES = [f"{family}:27" for family in generated_scenes.FAMILIES]
REFERENCE, NOISE = 128, 0.01  # the samples of each reference, and the target for noise
Renderer = Callable[..., Image]


def timed(picture: Renderer, **options: object) -> tuple[Image, float]:
    began = time.process_time()
    with redirect_stderr(StringIO()):
        return picture(**options), time.process_time() - began


def relative_mse(image: Image, a: np.ndarray, b: np.ndarray) -> float:
    return float(np.mean((image.pixels - a) * (image.pixels - b) / (((a + b) / 2) ** 2 + 0.01)))


def tile_variances(a: Image, b: Image) -> np.ndarray:
    """The variance of each tile as a screen shows it, from two pictures with different seeds."""
    x, y = (gamma_correct(each.pixels) for each in (a, b))
    return ((x - y) ** 2 / 2).reshape(len(x) // TILE, TILE, -1, TILE, 3).mean(axis=(1, 3, 4))


def denoise(scene: Renderer) -> list[str]:
    """Scene|Relative MSE at 16 samples|Less with Sobol|Less denoised|Mean|Time"""
    picture = partial(scene, width=320, height=240)
    a, b = (picture(samples=REFERENCE, seed=n, sampler="sobol").pixels for n in (1, 2))
    picture(samples=2, denoise=True)
    (plain, quick), (clean, slow) = timed(picture), timed(picture, denoise=True)
    error = relative_mse(plain, a, b)
    gains = (f"{error / relative_mse(each, a, b):.1f}×" for each in (clean.noisy, clean))
    bias = clean.pixels.mean() / np.mean([a, b]) - 1
    return [f"{error:.4f}", *gains, f"{bias:+.1%}", f"{slow / quick:.1f}×"]


def adaptive(scene: Renderer) -> list[str]:
    """Scene|Samples|Uniform|Gain, worst tenth|Gain, all|Noise, worst tenth|Worst tile|Bias"""
    picture = partial(scene, width=160, height=128, sampler="sobol")
    picture(samples=2)
    steered, seconds = zip(*(timed(picture, noise=NOISE, seed=n) for n in (0, 1)), strict=True)
    mean = round(np.mean([each.samples for each in steered]))
    samples = round(mean * np.mean(seconds) / timed(picture, samples=mean)[1])  # in equal time
    uniform = [picture(samples=samples, seed=n) for n in (2, 3)]
    ours, theirs = (np.sort(tile_variances(*each), None) for each in (steered, uniform))
    tenth = slice(-len(ours) // 10, None)
    # Uniform sampling has no bias. The spread of the pixels' differences gives the standard error.
    bias = (np.mean(steered, axis=(0, 3)) - np.mean(uniform, axis=(0, 3))) / np.mean(uniform)
    return [
        f"{mean}",
        f"{samples}",
        f"{theirs[tenth].mean() / ours[tenth].mean():.1f}×",
        f"{theirs.mean() / ours.mean():.2f}×",
        f"{np.sqrt(ours[tenth].mean()):.4f}",
        f"{np.sqrt(ours.max()):.4f}",
        f"{bias.mean():+.2%} ± {bias.std() / np.sqrt(bias.size):.2%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["denoise", "adaptive"])
    parser.add_argument("scenes", nargs="*", default=SCENES)
    options = parser.parse_args()
    measure = denoise if options.what == "denoise" else adaptive
    headings = str(measure.__doc__).split("|")
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name in options.scenes:
        family, _, seed = name.partition(":")
        is_generated = family in generated_scenes.FAMILIES
        scene = generated_scenes.generate(family, int(seed)) if is_generated else load_scene(name)
        row = [Path(name).name, *measure(partial(render, scene))]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
