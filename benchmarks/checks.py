"""How often the statistical checks reject a right answer, and how often they catch a 2% bias.

    python benchmarks/checks.py [--seeds 200] [EXERCISE ...]
    python benchmarks/checks.py --times

The answers come from the tests' corpus. The exit status is 1 if a rate misses its target.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rtedu import evaluate
from rtedu.checks import EXERCISES
from rtedu.checks.judge import PATIENCE
from rtedu.checks.marking import verdict

# In place of this folder, where this file would hide the tests' package of the same name.
sys.path[0] = str(Path(__file__).parents[1] / "tests")
from checks.corpus import CORPUS, define, edited, find  # noqa: E402

RIGHT = {
    "random_hemisphere": ["plain", "rejection", "Gaussians"],
    "first_path_color": ["plain", "a loop, with Gaussians"],
    "rational_integral": ["plain", "antithetic", "stratified", "Sobol", "hit or miss"],
    "ball_volume": ["plain", "one octant", "Sobol"],
    "estimate_integral": ["plain", "a Latin hypercube"],
    "ball_volume_in": ["plain", "heights over a ball of one dimension fewer", "Sobol"],
    "path_color": ["plain", "cosine sampling, and a tiny offset", "harsh roulette"],
    "cosine_hemisphere": ["plain", "the normal plus a unit vector", "rejection"],
    "roulette_color": ["plain", "a loop, by throughput", "harsh, with uniform directions"],
    "stratified_points": ["plain", "loops, in a list", "single precision"],
    "towards_sphere": ["plain", "rejection", "by the half angle"],
    "Varnish": ["plain", "a fair coin"],
    "PathTracer": ["plain", "cosine sampling"],
    "mis_color": ["plain", "recursive, with every lamp, uniform bounces and roulette"],
    "Phong": ["plain", "mixed with the cosine"],
    "my_material": ["plain", "very sharp"],
    "lens_ray": ["plain", "rejection"],
    "cloud_color": ["plain", "a collision forced at each step"],
}
# Where to put a factor into the plain answer. In a tracer it goes on the diffuse bounce alone,
# since a mirror would show an overall factor with no noise at all.
BIASED = {
    "rational_integral": "np.mean",
    "ball_volume": "np.mean",
    "path_color": "2 * dot",
    "roulette_color": "incoming / q",
}


def answers(exercise: str) -> Iterator[tuple[str, Callable[..., Any], bool]]:
    """Each answer with its label, and whether it is right."""
    for label in RIGHT[exercise]:
        yield label, find(exercise, label).answer(), True
    for factor in (0.98, 1.02) if exercise in BIASED else ():
        source = edited(find(exercise).source, [BIASED[exercise], f"{factor} * {BIASED[exercise]}"])
        yield f"plain × {factor}", define(exercise, source), False


def rates(exercises: list[str], seeds: int) -> bool:
    met = True
    print(f"| Exercise | Answer | Rejected, of {seeds} |\n|---|---|---|")
    for exercise in exercises:
        for label, answer, right in answers(exercise):
            judged = partial(verdict, EXERCISES[exercise], answer, patience=PATIENCE, explain=False)
            rejected = sum(not judged(seed).passed for seed in range(seeds))
            met &= rejected == 0 if right else rejected >= 0.99 * seeds
            print(f"| `{exercise}` | {label} | {rejected} |", flush=True)
    return met


def times() -> None:
    """Seconds for the first check of each answer, compiling included, in one running process."""
    print("| Exercise | Answer | Seconds | CPU seconds |\n|---|---|---|---|")
    for entry in CORPUS:
        if entry.label in ("plain", "interpreted") and not EXERCISES[entry.exercise].is_prediction:
            answer, began = entry.answer(), (time.perf_counter(), time.process_time())
            verdict = evaluate(entry.exercise, answer)
            wall, cpu = time.perf_counter() - began[0], time.process_time() - began[1]
            label = entry.label + " (rejected)" * (not verdict.passed)
            print(f"| `{entry.exercise}` | {label} | {wall:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE", default=list(RIGHT))
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--times", action="store_true", help="time each check instead")
    options = parser.parse_args()
    if unknown := set(options.exercises) - set(RIGHT):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(RIGHT)}")
    if options.times:
        times()
    else:
        sys.exit(not rates(options.exercises, options.seeds))
