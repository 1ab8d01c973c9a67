"""The laws of a path tracer, each measured apart in a scene that shows nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rtedu.checks.exercise import Law, Mistake, Wrong, together
from rtedu.checks.laws import roulette
from rtedu.checks.laws.bounce import Bounces, of_color, of_start
from rtedu.checks.laws.paths import ALBEDO, Path, colors, constant, differs, even, follow
from rtedu.checks.trial import Trial
from rtedu.checks.values import multiple
from rtedu.engine.language import tr
from rtedu.geometry import Material, Ray, Sphere
from rtedu.optics import reflect
from rtedu.scene import Scene
from rtedu.vector import Vec3, dot, length, normalize

BLACK, WHITE, GLOW = Vec3(0, 0, 0), Vec3(1, 1, 1), Vec3(0.4, 0.5, 0.7)
CENTER = Vec3(1, 2, -3)
# They meet a unit ball at three normals, each at another slant.
RAYS = [
    Ray(CENTER + normal + 3 * normalize(normal + slant), -normalize(normal + slant))
    for normal, slant in [
        (normalize(Vec3(2, 3, 6)), Vec3(0.3, 0, 0)),
        (normalize(Vec3(-6, -2, 3)), Vec3(0, 0.9, 0.8)),
        (normalize(Vec3(3, 6, -2)), Vec3(-0.6, 0.3, 0.5)),
    ]
]
LONG_ENOUGH = 8  # rays in a path


@dataclass(frozen=True)
class Transport:
    """The laws for a tracer whose diffuse bounces weigh `gain` times what physics says.

    Each mistake's model is a `Weighting`, and it is named only if the tracer has exactly that.
    `kept` vouches that the reference keeps these laws, which saves measuring that in each kernel.
    """

    gain: float = 1.0
    mistakes: Sequence[Mistake] = ()
    kept: bool = False

    def broken(self, trial: Trial, scenes: Sequence[Scene]) -> Law | None:
        """Only what `scenes` have is asked of the tracer: a coloured sky, mirrors, or lamps."""
        found: list[Law | None] = []
        with suppress(Wrong):  # it cannot cope with one of these scenes, which tells nothing
            found.extend(self._laws(trial, scenes))
        return together(found)

    def still_breaks(self, trial: Trial, scenes: Sequence[Scene], count: int) -> bool:
        """Whether `count` paths at a few normals break a law, where the verdict has named one."""
        named, skies = trial.memory.get("diagnoses", ()), _plain_skies(scenes)
        if not skies or not set(named) - {"mismatch"} or trial.memory.get((id(self), count)):
            return False
        scene = Scene([Sphere(CENTER, 1, ALBEDO)], sky=skies[0])
        series = [follow(trial, scene, ray, even(count), 1) for ray in RAYS]
        bounces = Bounces(series, skies[0], self.gain)
        law = of_start(bounces.leaving) or (bounces.broken(self.mistakes) if count > 50 else None)
        if law and law.name in named:
            trial.memory[id(self)] = True  # so these laws apply, and an edit may break no other
        # The unedited answer comes first. If it gets by, it is not worth asking the edits.
        trial.memory.setdefault((id(self), count), id(self) not in trial.memory)
        return law is not None and id(self) in trial.memory

    def _laws(self, trial: Trial, scenes: Sequence[Scene]) -> Iterator[Law | None]:
        spheres = [sphere for scene in scenes for sphere in scene.shapes]
        if not (skies := _plain_skies(scenes)):
            return
        sky = skies[0]

        def onto(sphere: Sphere, count: int, sky: Vec3 = sky) -> list[list[Path]]:
            return [follow(trial, Scene([sphere], sky=sky), ray, even(count), 1) for ray in RAYS]

        escaped = follow(trial, Scene(sky=sky), RAYS[0], even(512))
        series = onto(Sphere(CENTER, 1, ALBEDO), 1024)
        plays = len({len(path.trail) for path in series[0]}) > 1
        yield (about_sky := _of_sky(escaped, sky, plays))
        seen = Vec3(*colors(escaped).mean(axis=0)) if about_sky else sky
        if min(seen) <= 0 or (about_sky and np.ptp(colors(escaped), axis=0).any()):
            return

        bounces = Bounces(series, seen, self.gain)
        yield (about_start := of_start(bounces.leaving))
        yield (about_bounce := bounces.broken(self.mistakes))
        if any(sphere.material == Material.MIRROR for sphere in spheres):
            paths = sum(onto(Sphere(CENTER, 1, ALBEDO, Material.MIRROR), 256 if plays else 32), [])
            yield of_start([path.departure for path in paths if path.departure])
            yield _of_mirror(paths, seen, weighed=not (plays and about_bounce))
        if any(max(sphere.emission) > 0 for sphere in spheres):
            yield _of_glow(onto(Sphere(CENTER, 1, ALBEDO, emission=GLOW), 512, BLACK)[0], plays)
        if not (about_start or about_bounce or about_sky):
            yield self._later(trial, roulette.closed_ball(ALBEDO, sky))

    def _later(self, trial: Trial, scene: Scene) -> Law | None:
        """The first bounce is right. What of those after it?"""
        lengths = roulette.path_lengths(trial, scene, 256, LONG_ENOUGH + 1)
        longest = max(lengths)
        if 0 < longest < LONG_ENOUGH and lengths[longest] >= 20:
            if longest <= 2:
                hint = tr(
                    "Light reaches a surface only straight from the sky, never by way of another."
                )
                return Law("one-bounce", hint)
            hint = tr(
                "No path has more than {longest} rays, and the light of longer ones is lost.",
                longest=longest,
            )
            return Law("limit-too-low", hint)
        if 1 < min(lengths) <= LONG_ENOUGH:
            if law := roulette.at_depth(trial, scene, min(lengths) - 1, self.gain, 1e-4):
                return law
        weights = np.array([step.weight for step in roulette.steps(trial, scene, 1, range(300))])
        if len(weights) >= 30 and (of_color(weights) or differs(weights[:, 0], self.gain, 0.02)):
            kept = Vec3(*(weights.mean(axis=0) * np.asarray(ALBEDO)).round(2))
            hint = tr(
                "The first bounce is right, but not the second. A second bounce on a "
                "surface of colour {albedo} multiplies a path's light by about {kept}.",
                albedo=ALBEDO,
                kept=kept,
            )
            return Law("later-bounces", hint)
        return None


def _plain_skies(scenes: Sequence[Scene]) -> list[Vec3]:
    return [scene.sky for scene in scenes if scene.environment is None and min(scene.sky) > 0]


def _of_sky(paths: list[Path], sky: Vec3, plays: bool) -> Law | None:
    seen = colors(paths)
    ratios = seen / np.asarray(sky)
    if not any(differs(channel, 1) for channel in ratios.T):
        return None
    if not seen.any():
        if not any(path.trail for path in paths):
            hint = tr(
                "Called with a depth of 0, as a render calls it, it returns black "
                "without asking the scene about any ray."
            )
            return Law("all-black", hint)
        return Law("all-black", tr("Even a ray that goes straight to the sky comes back black."))
    alive = ratios[seen.any(axis=1)]
    if np.allclose(seen[seen.any(axis=1)], 1) and sky != WHITE:
        return Law(
            "white-sky", tr("A ray that escapes comes back white, whatever the scene's sky is.")
        )
    boost = constant(alive)
    if boost and len(alive) < len(seen):
        return roulette.unfair(len(alive) / len(seen), boost, len(seen), 0)
    if boost and boost > 1 and plays:
        hint = tr(
            "The sky is {boost}× as bright as it is. No path is ended there, so there is "
            "nothing to make up for.",
            boost=multiple(boost),
        )
        return Law("sky-divided", hint)
    mean = Vec3(*seen.mean(axis=0).round(3))
    return Law(
        "wrong-sky",
        tr("A ray that goes straight to a sky of {sky} brings back {mean}.", sky=sky, mean=mean),
    )


def _of_mirror(paths: list[Path], sky: Vec3, weighed: bool) -> Law | None:
    pairs = [(path, path.departure) for path in paths if path.departure]
    if any(path.trail for path in paths) and all(len(path.trail) <= 1 for path in paths):
        return Law("black-mirror", tr("No new ray leaves a mirror."))
    if len(pairs) < 20:
        return None
    ideal = [reflect(path.trail[0][0].direction, each.hit.normal) for path, each in pairs]
    sent = [normalize(each.ray.direction) for _, each in pairs]
    if len(set(sent)) > len(sent) / 2:
        hint = tr(
            "Mirrors scatter rays at random, as if they were diffuse. A mirror has its "
            "own direction, and also its own weight, with no cosine and no pdf."
        )
        return Law("mirror-ignored", hint)
    if max(length(a - b) for a, b in zip(sent, ideal, strict=True)) > 1e-4:
        return Law("wrong-direction", tr("The ray that leaves a mirror is not the reflected one."))
    ratios = colors(paths) / np.asarray(ALBEDO * sky)
    if not weighed or not any(differs(channel, 1) for channel in ratios.T):
        return None
    if constant(ratios.mean(axis=0) * np.asarray(ALBEDO)):
        return Law("mirror-untinted", tr("A coloured mirror comes out like a white one."))
    cosines = np.array([dot(d, each.hit.normal) for d, (_, each) in zip(ideal, pairs, strict=True)])
    if constant(colors([path for path, _ in pairs])[:, 0] / cosines):
        hint = tr(
            "A mirror's weight changes with the cosine. It sends on all that its colour "
            "allows, at any slant."
        )
        return Law("mirror-cosine", hint)
    kept = Vec3(*(ratios.mean(axis=0) * np.asarray(ALBEDO)).round(3))
    return Law(
        "mirror-weight",
        tr("A mirror of colour {albedo} sends on {kept} of the light.", albedo=ALBEDO, kept=kept),
    )


def _of_glow(paths: list[Path], plays: bool) -> Law | None:
    ratios = colors(paths) / np.asarray(GLOW)
    if not any(differs(channel, 1) for channel in ratios.T):
        return None
    if not ratios.any():
        hint = tr("A path that meets a glowing sphere and then escapes brings back no glow.")
        return Law("no-glow", hint)
    mean, lost = ratios.mean(axis=0), np.mean(~ratios.any(axis=1))
    if plays and constant(mean) and mean[0] > 1:
        hint = tr(
            "A glow is {mean}× as bright as it should be. Is any of it lost when a path "
            "ends, and so to be made up for?",
            mean=multiple(mean[0]),
        )
        return Law("glow-divided", hint)
    if lost and constant(mean) and mean[0] < 1:
        hint = tr(
            "{lost:.0%} of the paths lose the glow, and the others do not make up for that.",
            lost=lost,
        )
        return Law("glow-dropped", hint)
    seen = Vec3(*colors(paths).mean(axis=0).round(3))
    return Law(
        "wrong-glow",
        tr("In the dark, a sphere that emits {glow} is seen as {seen}.", glow=GLOW, seen=seen),
    )
