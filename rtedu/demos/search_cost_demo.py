"""Lesson 13: in a BVH, ten times the spheres take only a few more tests."""

from functools import cache

import ipywidgets
import numpy as np

from rtedu import Camera, Ray, Rng, Scene, Sphere, Vec3, tracers
from rtedu.demos.measured import Measured
from rtedu.engine.language import tr
from rtedu.widgets.live_view import Live

HOTTEST = 160


@cache
def _cloud(count: int) -> Scene:
    """A hollow ball of spheres, which shrink as they multiply."""
    rng = np.random.default_rng(0)
    places = rng.normal(size=(count, 3))
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    spheres = [Sphere(place, 1.6 / count**0.5, (0.5 + 0.45 * place) ** 3) for place in places]
    return Scene(spheres, Camera(Vec3(1.5, 1.5, 3.2), Vec3(0, 0, 0), 40), Vec3(0.5, 0.7, 1))


def _heat(scene: Scene, ray: Ray, rng: Rng, depth: int = 0) -> Vec3:
    heat = 3 * scene.hierarchy.search(ray)[2] / HOTTEST
    return Vec3(min(heat, 1), min(max(heat - 1, 0), 1), min(max(heat - 2, 0), 1)) ** 2.2


@cache
def _mean_tests(count: int) -> float:
    """The boxes and spheres that a camera ray is tested on, averaged over the picture."""
    scene = _cloud(count)
    rays = (scene.camera.ray(x, y, 24, 18) for x, y in np.ndindex(24, 18))
    return float(np.mean([scene.hierarchy.search(ray)[2] for ray in rays]))


def search_cost() -> Live:
    """A cloud of spheres beside a heat map of the boxes and spheres that each ray is tested on."""
    pair = {
        tr("The scene"): tracers.path,
        tr("Tests: black 0, white {hottest}", hottest=HOTTEST): _heat,
    }
    options = [(f"{count:,}", count) for count in (20, 200, 2000, 20_000)]
    count = ipywidgets.SelectionSlider(options=options, value=200, description=tr("Spheres"))

    def cost() -> str:
        return tr("A ray needs {tests:.0f} tests on average.", tests=_mean_tests(count.value))

    alt = tr("A ball made of small spheres, and a heat map that is brightest in the gaps")
    return Measured(cost, _cloud, pair, {"count": count}, 384, 288, samples=16, alt=alt)
