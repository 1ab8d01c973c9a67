"""Denoise a render, with the pictures of `rtedu.guides` where its scene gives them."""

import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from rtedu import guides
from rtedu.engine import oidn
from rtedu.engine.console import Discard
from rtedu.image import Image
from rtedu.rays import Ray
from rtedu.rendering.film import Film
from rtedu.rng import Rng
from rtedu.scene import Scene
from rtedu.vector import Vec3

GUIDE_SAMPLES = 16
FIELD = 2.0**24  # Each channel holds the sum of the albedos below this, and of the normals above.
LEVELS = 2.0**16  # into which both are rounded, so that those sums are exact
TIMED_SIDE = 192  # of the picture by which the denoiser's speed is measured


def _both(scene: Scene, ray: Ray, rng: Rng) -> Vec3:
    """Both guides in one colour, so that they are compiled and traced once."""
    albedo, normal = guides.look(scene, ray, rng)
    return _rounded(albedo) + FIELD * _rounded(0.5 * normal + 0.5)


def _rounded(v: Vec3) -> Vec3:
    return Vec3(*[(min(max(x, 0.0), 1.0) * LEVELS + 0.5) // 1 for x in (v.x, v.y, v.z)])


class Denoiser:
    """For the pictures of one film, whose guides it keeps. `oidn.why_missing()` must be None."""

    def __init__(self, film: Film) -> None:
        self._film = film
        self._guides: Film | None = None
        self._can_guide = bool(film.settings.scene.shapes)  # else the tracer has its own world

    def guide(self, samples: int, progress: Callable[[int], Any] = lambda count: None) -> None:
        """Bring the guides up to `samples`, or GUIDE_SAMPLES if that is fewer."""
        film, settings = self._film, self._film.settings
        samples = min(samples, GUIDE_SAMPLES)
        discard: Any = Discard()
        try:
            if self._can_guide and self._guides is None:
                self._guides = Film(
                    settings.scene, _both, settings.width, settings.height, seed=settings.seed,
                    jitter=settings.jitter, sampler=settings.sampler, threads=film.threads,
                    waiting=lambda: progress(0),
                )  # fmt: skip
            while self._guides and self._guides.samples < samples:
                if film.compiled and not self._guides.compiled:
                    raise TimeoutError  # They would take hundreds of times as long as the picture.
                with redirect_stdout(discard):
                    self._guides.advance(samples, progress=progress)
        except Exception:  # A learner's tracer need not use the parts of the scene that fail.
            self._guides, self._can_guide = None, False

    def settle(self) -> None:
        """Call this after an interrupt, which may have come in the middle of the guides."""
        if self._guides is not None:
            self._guides.tally = self._guides.tally.settled()

    def guides(self) -> tuple[Image, Image] | tuple[()]:
        """The albedo and the normals so far, or nothing."""
        if self._guides is None or not self._guides.samples:
            return ()
        with np.errstate(invalid="ignore"):
            normal, albedo = np.divmod(self._guides.total, FIELD)
        scale = LEVELS * self._guides.tally.counts[..., None]
        return Image(albedo / scale), Image(2 * normal / scale - 1)

    def image(self, progress: Callable[[int], Any] = lambda count: None) -> Image:
        """The film's picture as it is now, denoised."""
        self.guide(self._film.samples, progress)
        return self._film.image().denoised(*self.guides())

    def seconds(self) -> float:
        """About how long the denoiser itself will take."""
        height, width, _ = self._film.total.shape
        part = np.ones((min(height, TIMED_SIDE), min(width, TIMED_SIDE), 3))
        oidn.denoise(part, part, part)  # The first call has costs that no other has.
        began = time.monotonic()
        oidn.denoise(part, part, part)
        return (time.monotonic() - began) * self._film.total.size / part.size
