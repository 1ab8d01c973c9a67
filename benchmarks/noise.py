"""What denoising and adaptive sampling gain: python benchmarks/noise.py denoise|adaptive [SCENE...]

A scene is a built-in name, a file, or FAMILY:SEED for one of tests/generated_scenes.py.

A squared error is the product of a picture's differences from two independent references, so that
their own noise cancels out of the mean. Times are processor seconds.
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

from rtedu import Image, load_scene, render
from rtedu.image import GAMMA
from rtedu.rendering.adaptive import TILE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import generated_scenes  # noqa: E402

SCENES = [f"{family}:27" for family in generated_scenes.FAMILIES]
Renderer = Callable[..., Image]


def timed(picture: Renderer, **options: object) -> tuple[Image, float]:
    began = time.process_time()
    with redirect_stderr(StringIO()):
        return picture(**options), time.process_time() - began


def relative_mse(image: Image, a: np.ndarray, b: np.ndarray) -> float:
    return float(np.mean((image.pixels - a) * (image.pixels - b) / (((a + b) / 2) ** 2 + 0.01)))


def tile_errors(image: Image, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean squared error of each tile, as a screen shows it."""
    x, a, b = (np.clip(each, 0, 1) ** (1 / GAMMA) for each in (image.pixels, a, b))
    return ((x - a) * (x - b)).reshape(len(x) // TILE, TILE, -1, TILE, 3).mean(axis=(1, 3, 4))


def denoise(scene: Renderer, samples: int) -> list[str]:
    """Scene|Relative MSE at 16 samples|Less with Sobol|Less denoised|Mean|Time"""
    picture = partial(scene, width=320, height=240)
    a, b = (picture(samples=samples or 128, seed=n, sampler="sobol").pixels for n in (1, 2))
    picture(samples=2, denoise=True)
    (plain, quick), (clean, slow) = timed(picture), timed(picture, denoise=True)
    error = relative_mse(plain, a, b)
    gains = (f"{error / relative_mse(each, a, b):.1f}×" for each in (clean.noisy, clean))
    bias = clean.pixels.mean() / np.mean([a, b]) - 1
    return [f"{error:.4f}", *gains, f"{bias:+.1%}", f"{slow / quick:.1f}×"]


def adaptive(scene: Renderer, samples: int, noise: float = 0.01) -> list[str]:
    """Scene|Samples|Uniform samples|Less MSE|Less in the worst tile|Worst tile|Bias"""
    picture = partial(scene, width=160, height=128, sampler="sobol")
    picture(samples=2)
    steered, seconds = timed(picture, noise=noise)
    mean = round(steered.samples or 1)
    a, cost = timed(picture, samples=samples or 3 * mean, seed=1)
    references = a.pixels, picture(samples=a.samples, seed=2).pixels
    uniform = picture(samples=max(2, round((a.samples or 1) * seconds / cost)))
    ours, theirs = (tile_errors(each, *references) for each in (steered, uniform))
    # The standard error of the bias comes from the spread of the pixels' differences.
    difference = (steered.pixels - np.mean(references, axis=0)).mean(axis=2) / np.mean(references)
    return [
        f"{mean}",
        f"{uniform.samples}",
        f"{theirs.mean() / ours.mean():.2f}×",
        f"{theirs.max() / ours.max():.1f}×",
        f"{np.sqrt(ours.max()):.4f}",
        f"{difference.mean():+.2%} ± {difference.std() / np.sqrt(difference.size):.2%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["denoise", "adaptive"])
    parser.add_argument("scenes", nargs="*", default=SCENES)
    parser.add_argument("--reference", type=int, default=0, help="samples in each reference")
    options = parser.parse_args()
    measure = denoise if options.what == "denoise" else adaptive
    headings = str(measure.__doc__).split("|")
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name in options.scenes:
        family, _, seed = name.partition(":")
        is_generated = family in generated_scenes.FAMILIES
        scene = generated_scenes.generate(family, int(seed)) if is_generated else load_scene(name)
        row = [Path(name).name, *measure(partial(render, scene), options.reference)]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
