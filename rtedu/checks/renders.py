"""A check for noisy tracers: scenes with known answers, then a picture region by region."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rtedu.checks import figures, sampling
from rtedu.checks.exercise import Mistake, Wrong
from rtedu.checks.sampling import HEIGHT, WIDTH
from rtedu.checks.trial import Trial
from rtedu.checks.values import grey, malformed, table
from rtedu.engine.film import Film
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

REGION = 16  # pixels along a side
FLOOR = 0.003  # the share of a mean that offsets and depth limits may take or add
MODEL_FLOOR = 0.02  # a model stands for many spellings of a mistake, so it gets more room
FEWEST_SURVIVORS, MORE_LAYERS = 1000, (96, 24)
REFERENCE_LAYERS, MODEL_LAYERS = 192, 16
VAGUEST = 0.25  # a mean that is less sure than this share of itself confirms nothing
CAP = 30  # times the exact colour


class View(NamedTuple):
    """A scene to render. `exact` is the colour of every pixel, where mathematics gives one."""

    scene: Scene
    subject: str  # what the picture shows, as in "the lone ball"
    exact: Vec3 | None = None
    layers: tuple[int, int] = (32, 4)  # samples for each pixel: compiled, and interpreted
    never_black: bool = False  # whether only roulette can make a sample black


class Means(NamedTuple):
    """The mean colour of a whole picture, then of each region, and the variance of each mean."""

    value: np.ndarray
    variance: np.ndarray
    picture: np.ndarray
    pixels: int  # in one region

    @classmethod
    def of(cls, samples: np.ndarray, regions: bool) -> "Means":
        count, height, width, _ = samples.shape
        side = REGION * width // WIDTH

        def averages(pixels: np.ndarray) -> np.ndarray:
            blocks = pixels.reshape(height // side, side, width // side, side, 3)
            each = blocks.mean(axis=(1, 3)).reshape(-1, 3)
            return np.vstack([each.mean(axis=0), *(each if regions else [])])

        picture = samples.mean(axis=0)
        variance = averages(samples.var(axis=0, ddof=1)) / count
        variance[0] /= width * height
        variance[1:] /= side**2
        full_size = picture.repeat(WIDTH // width, axis=0).repeat(WIDTH // width, axis=1)
        return cls(averages(picture), variance, full_size, side**2)

    def margin(self, other: "Means", alpha: float) -> np.ndarray:
        """How far noise may part each pair of means, with `alpha` shared among them all."""
        from scipy import stats

        # A region's variance has at least one degree of freedom from each of its pixels.
        t = stats.t.isf(alpha / 2 / self.value.size, self.pixels)
        # A run that misses some rare bright samples is both too dark and too sure of itself.
        shortfall = np.maximum(1, other.value / np.where(self.value > 0, self.value, np.inf))
        return t * np.sqrt(shortfall * self.variance + other.variance)

    def excess(self, other: "Means", alpha: float, floor: float) -> np.ndarray:
        """Each difference, as a multiple of what is allowed."""
        allowed = self.margin(other, alpha) + floor * np.abs(other.value) + 1e-6
        return np.abs(self.value - other.value) / allowed


@dataclass(frozen=True, eq=False)
class Renders:
    """A random tracer whose pictures must converge to those of `reference`. A part is a `View`.

    Each mistake's model is a function of no arguments that returns a tracer with that mistake.
    """

    reference: Callable[..., Any]
    parts: Mapping[str, View]
    mistakes: Sequence[Mistake] = ()
    _known: dict[tuple[str, Mistake | None], Means] = field(default_factory=dict, init=False)

    @property
    def names(self) -> list[str]:
        return list(self.parts)

    def run(self, trial: Trial) -> Iterator[Wrong | None]:
        alpha = trial.alpha / len(self.parts)
        seen: dict[str, Means] = {}
        wrongs: list[Wrong | None] = []
        ended = None
        try:
            for name, view in self.parts.items():
                samples = self._sample(trial, name)
                seen[name] = Means.of(samples, view.exact is None)
                wrongs.append(self._compare(name, seen[name], samples, alpha))
        except Wrong as wrong:
            ended = wrong
        # Later views inherit the first fault, so only that one is explained.
        first = next(filter(None, wrongs), None)
        if first and first.diagnosis == "mismatch":
            first = first.because(self._diagnose(seen, wrongs.index(first), alpha))
        if first and not ended and (last := wrongs[-1]):
            first.figure = last.figure  # a known answer is one flat colour, and dull to look at
        yield from (first if wrong else None for wrong in wrongs)
        if ended:
            raise ended

    def _sample(self, trial: Trial, name: str) -> np.ndarray:
        view = self.parts[name]
        ray = view.scene.camera.ray(WIDTH // 2, HEIGHT // 2, WIDTH, HEIGHT)
        first = grey(trial.value(view.scene, ray, Rng(trial.new_seed())))
        if (wrong := malformed(first, Vec3(0, 0, 0))) and wrong.diagnosis != "nan":
            raise wrong
        to_come = [v.layers[1] for v in self.parts.values()][self.names.index(name) :]
        share = to_come[0] / sum(to_come)
        samples = sampling.take(trial, view.scene, trial.answer, view.layers, share)
        # Harsh roulette leaves few paths alive. Fresh samples keep this choice out of the test.
        if np.count_nonzero(samples.any(axis=3)) < min(FEWEST_SURVIVORS, samples[..., 0].size / 4):
            samples = sampling.take(trial, view.scene, trial.answer, MORE_LAYERS, share)
        return samples

    def _means(self, name: str, mistake: Mistake | None = None) -> Means:
        """What the reference gives in a view, or what the model of a mistake does."""
        view, key = self.parts[name], (name, mistake)
        if key not in self._known:
            if mistake is None and view.exact is not None:
                samples = np.broadcast_to(np.asarray(view.exact), (2, HEIGHT, WIDTH, 3))
            else:
                tracer = mistake.model() if mistake else self.reference
                film = Film(view.scene, tracer, WIDTH, HEIGHT)
                samples = sampling.layers(film, MODEL_LAYERS if mistake else REFERENCE_LAYERS)
            self._known[key] = Means.of(samples, view.exact is None)
        return self._known[key]

    def _compare(self, name: str, yours: Means, samples: np.ndarray, alpha: float) -> Wrong | None:
        view, expected = self.parts[name], self._means(name)
        figure = partial(figures.comparison, yours.picture, expected.picture)
        excess = yours.excess(expected, alpha, FLOOR)
        if excess.max() <= 1:
            vague = yours.margin(expected, alpha)[0].sum() > VAGUEST * expected.value[0].sum()
            vague &= name == self.names[0]  # later views may be noisy for good reason
            if not (vague or _overflows(view, samples, expected, alpha)):
                return None
            evidence = f"The samples of {view.subject} are too scattered to confirm their mean."
            return Wrong("too-noisy", evidence, "Can a weight be enormous?", figure)

        place = int(excess.max(axis=1).argmax())
        mine, right = yours.value[place], expected.value[place]
        row, column = divmod(place - 1, WIDTH // REGION)
        where = f", round pixel ({(column + 0.5) * REGION:.0f}, {(row + 0.5) * REGION:.0f}),"
        evidence = (
            f"{view.subject.capitalize()}{where if place else ''} is "
            f"{mine.sum() / right.sum():.2f}× as bright as it should be:"
        ) + table({"expected": Vec3(*right.round(3)), "yours": Vec3(*mine.round(3))})

        lost = 1 - samples.any(axis=3).mean()
        if view.exact is not None and 0.01 < lost < 0.99:
            unweighted = np.allclose(mine / (1 - lost), right, rtol=0.03, atol=0)
            if unweighted or (view.never_black and (mine < right).all()):
                hint = (
                    f"{lost:.0%} of the paths come back black, and the rest do not make up for "
                    "them. Are some dropped, by Russian roulette or for pointing into the surface?"
                )
                return Wrong("survivors-not-weighted", evidence, hint, figure)
        return Wrong("mismatch", evidence, figure=figure)

    def _diagnose(self, seen: dict[str, Means], failed: int, alpha: float) -> Mistake | None:
        """The one mistake that gives these pictures, as far as the first wrong one at least."""
        suspects = list(self.mistakes)
        for place, (name, yours) in enumerate(seen.items()):
            suspects = [
                mistake
                for mistake in suspects
                if yours.excess(self._means(name, mistake), alpha, MODEL_FLOOR).max() <= 1
            ]
            if place == failed:  # a model that is right here explains nothing
                right = self._means(name)
                suspects = [
                    mistake
                    for mistake in suspects
                    if self._means(name, mistake).excess(right, alpha, FLOOR).max() > 1
                ]
            if place >= failed and len({mistake.name for mistake in suspects}) == 1:
                return suspects[0]
        return None


def _overflows(view: View, samples: np.ndarray, expected: Means, alpha: float) -> bool:
    """Huge samples can hide any bias in their own noise. Capped, a right mean can only fall."""
    if view.exact is None or (samples <= (cap := CAP * np.asarray(view.exact))).all():
        return False
    capped = Means.of(np.minimum(samples, cap), regions=False)
    return bool(
        ((capped.value > expected.value) & (capped.excess(expected, alpha, FLOOR) > 1)).any()
    )
