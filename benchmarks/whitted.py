"""Time the classic 640×480 picture, and the inspector: python benchmarks/whitted.py"""

import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial

from rtedu import inspect_rays, load_scene, render, tracers
from rtedu.rendering.film import Film
from rtedu.workers import cores

REPEATS = 21


def report(label: str, work: Callable[[], object]) -> float:
    times = timeit.repeat(work, number=1, repeat=REPEATS)
    median = statistics.median(times)
    print(f"| {label} | {1000 * median:.1f} | {1000 * min(times):.1f} |")
    return median


def main() -> None:
    scene = load_scene("five_spheres")
    picture = partial(render, scene, tracers.whitted, width=640, height=480, samples=1)
    began = time.perf_counter()
    picture()
    print(
        f"The first picture, with loading LLVM and compiling: {time.perf_counter() - began:.1f} s"
    )

    print(f"\n| five_spheres, 640×480 | Median of {REPEATS}, ms | Best, ms |\n|---|---|---|")
    times = [
        report(f"render, threads={n}", partial(picture, threads=n)) for n in sorted({1, cores()})
    ]
    inspector = inspect_rays(scene, tracers.whitted, width=640, height=480)
    report("a click on the glass ball, in the kernel", partial(inspector.select, 320, 270))

    small = Film(scene, tracers.whitted, 160, 120, jitter=False, interpret=True)
    interpreted = 16 * timeit.timeit(partial(small.add, 1), number=1)
    print(
        f"\nOne compiled thread is {interpreted / times[0]:.0f} times as fast as the interpreter."
    )


if __name__ == "__main__":
    main()
