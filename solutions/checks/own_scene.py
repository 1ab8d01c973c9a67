"""A check for the learner's own scene. It asks for variety, and leaves taste to the lecturer."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from rtedu import load_scene, tracers
from rtedu.checks import Trial, Wrong, describe, figures, sampling
from rtedu.engine.language import later, tr
from rtedu.geometry import Ray, Sphere
from rtedu.image import gamma_correct
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3, length

CLEARLY = 0.15  # how far apart two colours must be in some channel
SPHERE_TESTS = 2e8  # camera rays times spheres: a scene of very many is drawn smaller
STOCK_SCENES = (
    "box facing_mirrors five_spheres furnace many_spheres still_life three_spheres".split()
)


def _place(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    hit = scene.intersect(ray)
    return Vec3(-1 if hit is None else hit.index, 0, 0)


def _draw(scene: Scene, tracer: tracers.Tracer, width: int, samples: int) -> np.ndarray:
    affordable = (SPHERE_TESTS / (len(scene.shapes) + 1) / samples / 0.75) ** 0.5
    width = int(min(width, affordable))
    film = sampling.new_film(scene, tracer, width, width * 3 // 4, jitter=samples > 1)
    film.add(samples if film.compiled else min(samples, 2))
    return film.image().pixels


def _picture(scene: Scene) -> np.ndarray:
    return _draw(scene, tracers.path, 64, 16)


@cache
def _stock_scene(name: str) -> Scene:
    return load_scene(name)


@cache
def _stock_picture(name: str) -> np.ndarray:
    return gamma_correct(_picture(_stock_scene(name)))


def _looks_like(name: str, scene: Scene, shown: np.ndarray) -> bool:
    if length(scene.camera.position - _stock_scene(name).camera.position) > 1:
        return False  # which saves rendering most of them
    stock = _stock_picture(name)
    return shown.shape == stock.shape and bool(np.mean(np.abs(shown - stock) > 0.05) < 0.005)


def _unoriginal(scene: Scene, visible: list[Sphere], pixels: np.ndarray) -> Wrong | None:
    shown = gamma_correct(pixels)
    if np.mean(np.abs(shown - np.median(shown, axis=(0, 1))).max(axis=2) > 0.05) < 0.002:
        hint = tr(
            "Is there any light, from the sky or a glowing sphere? Does the camera face "
            "the spheres, from outside them?"
        )
        return Wrong("blank", tr("The picture is all one colour."), hint)
    for name in STOCK_SCENES:
        stock = _stock_scene(name).spheres
        if all(sphere in stock for sphere in visible) or _looks_like(name, scene, shown):
            return Wrong(
                "built-in-scene",
                tr("This is the built-in scene {name!r}.", name=name),
                tr("Start from it if you like, but make it your own."),
            )
    return None


def _colors(spheres: list[Sphere]) -> int:
    """How many clearly different colours there are, counting no further than three."""
    # A lamp is seen in the colour of its light.
    seen = [s.emission / max(s.emission) if max(s.emission) > 0 else s.color for s in spheres]
    colors = np.unique(np.round(np.reshape(seen, (-1, 3)) * 20) / 20, axis=0)[:2000]
    apart = (np.abs(colors[:, None] - colors).max(axis=2, initial=0) > CLEARLY - 1e-9) * 1.0
    return 3 if (apart @ apart * apart).any() else 2 if apart.any() else len(colors[:1])


class OwnScene:
    names = (
        later("a picture of your own"),
        later("five spheres in view"),
        later("three colours"),
        later("two materials"),
    )

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        scene = trial.value()
        if not isinstance(scene, Scene):
            diagnosis = "no-return" if scene is None else "wrong-type"
            raise Wrong(
                diagnosis, tr("It returns {scene}, where a Scene is needed.", scene=describe(scene))
            )
        places = np.unique(_draw(scene, _place, 320, 1)[..., 0])
        visible = [scene.shapes[int(place)] for place in places if place >= 0]
        pixels = _picture(scene)
        figure = partial(figures.thumbnail, pixels)

        def short(diagnosis: str, what: str, count: int, least: int, hint: str) -> Wrong | None:
            evidence = tr(
                "{what} in view: {count}, where at least {least} are needed.",
                what=what,
                count=count,
                least=least,
            )
            return Wrong(diagnosis, evidence, hint, figure) if count < least else None

        if wrong := _unoriginal(scene, visible, pixels):
            wrong.figure = figure

        yield wrong
        hint = tr("Only those that the camera sees directly count.")
        yield short("too-few-spheres", tr("Spheres"), len(visible), 5, hint)
        hint = tr(
            "Two colours count as different if they are {clearly} apart in some channel.",
            clearly=CLEARLY,
        )
        yield short("too-few-colors", tr("Clearly different colours"), _colors(visible), 3, hint)
        hint = tr("Try a mirror, or glass.")
        yield short(
            "too-few-materials", tr("Materials"), len({s.material for s in visible}), 2, hint
        )
