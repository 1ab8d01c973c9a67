"""How tracers with classes and data of their own compile: python benchmarks/objects.py

Rates are in processor time on one thread. Waits are by the clock, each in a new process.
"""

import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import rtedu
from rtedu import Camera, Scene, Vec3, render
from rtedu.rendering.film import Film

TRACERS = Path(__file__).parent / "tracers"
VIEW = Scene(camera=Camera(Vec3(2, 2, 9), Vec3(0, 0.7, 0), 28))
WIDTH, HEIGHT = 64, 48
ROUNDS, COMPILED_SAMPLES = 5, 64


def load(name: str, vectors: ModuleType | None = None) -> dict[str, Any]:
    """A tracer's file, run afresh. With `vectors`, it takes its Vec3 and Ray from there."""
    if vectors is None:
        vectors = ModuleType("vectors")
        vars(vectors).update(runpy.run_path(str(TRACERS / "vectors.py")))
    sys.modules["vectors"] = vectors
    return runpy.run_path(str(TRACERS / f"{name}.py"))


def film(tracer: Any, interpret: bool = False) -> Film:
    made = Film(VIEW, tracer, WIDTH, HEIGHT, threads=1, interpret=interpret, notify=print)
    if not (made.compiled or interpret):
        made.add(1)  # which prints why
        sys.exit("A tracer did not compile.")
    return made


def rates(films: dict[str, Film]) -> list[float]:
    """Samples a second, the best of several rounds. All must give the first one's picture."""
    for each in films.values():
        each.add(1)
    first, *others = (each.total for each in films.values())
    # Rounding may send a few paths another way.
    alike = min(np.isclose(first, other, 1e-6).all(axis=2).mean() for other in others)
    if alike < 0.99:
        sys.exit(f"Only {alike:.1%} of the samples agree among: {', '.join(films)}")
    best = dict.fromkeys(films, 0.0)
    for _ in range(ROUNDS):
        for name, each in films.items():
            samples, began = COMPILED_SAMPLES if each.compiled else 1, time.process_time()
            each.add(samples)
            best[name] = max(best[name], WIDTH * HEIGHT * samples / (time.process_time() - began))
    for name, rate in best.items():
        print(f"  {name:44} {rate / 1000:8.1f} thousand samples/s")
    print(f"  {'samples that are the same in each':44} {alike:8.1%}")
    return list(best.values())


def classes() -> None:
    print("Its own vector, materials, hit record and tree")
    own, library = load("weekend")["tracer"], load("weekend", rtedu)["tracer"]
    compiled, interpreted, on_library = rates(
        {
            "compiled": film(own),
            "interpreted": film(own, interpret=True),
            "compiled, on the library's Vec3 and Ray": film(library),
        }
    )
    print(f"  {'speed, against interpreted':44} {compiled / interpreted:8.0f}×")
    print(f"  {'time, against Vec3 and Ray':44} {on_library / compiled:8.2f}×")


def dicts() -> None:
    print("Dicts, with NumPy arrays as vectors")
    tracer = load("dicts")["tracer"]
    compiled, interpreted = rates({"compiled": film(tracer), "interpreted": film(tracer, True)})
    print(f"  {'speed, against interpreted':44} {compiled / interpreted:8.0f}×")


def in_new_process(cache: str, *arguments: str) -> tuple[float, str]:
    """The seconds from starting Python to its end, and what it printed."""
    command, began = [sys.executable, __file__, *arguments], time.perf_counter()
    environment = os.environ | {"RTEDU_CACHE": cache}
    printed = subprocess.check_output(command, env=environment, text=True)
    return time.perf_counter() - began, printed


def first_pictures() -> None:
    print("From starting Python to a PNG of 480 × 360 at 4 samples, the median of three")
    for name in "weekend", "dicts":
        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache:
                runs.append([in_new_process(cache, "picture", name)[0] for _ in range(2)])
        empty, filled = np.median(runs, axis=0)
        print(f"  {name + '.py, with an empty cache':44} {empty:8.2f} s, then {filled:.2f} s")


def large_data() -> None:
    print("Compiling with a global list of triangles and an empty cache, the median of three")
    runs: dict[int, list[float]] = {10: [], 1000: []}
    for count in list(runs) * 3:
        with tempfile.TemporaryDirectory() as cache:
            runs[count].append(float(in_new_process(cache, "compile", str(count))[1]))
    few, many = map(statistics.median, runs.values())
    print(f"  {'10 triangles':44} {few:8.2f} s")
    print(f"  {'1,000 triangles':44} {many:8.2f} s, or {many / few:.2f}×")


def time_compiling(count: int) -> float:
    """Making the film, which also loads the compiler, copies the data and tries some samples."""
    names = load("triangles")
    names["scatter"](count)
    began = time.perf_counter()
    film(names["tracer"])
    return time.perf_counter() - began


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["picture", name]:
            render(VIEW, load(name)["tracer"], samples=4).png()
        case ["compile", count]:
            print(time_compiling(int(count)))
        case _:
            classes()
            dicts()
            first_pictures()
            large_data()
