"""Gamma."""

from collections.abc import Collection
from typing import Any

import numpy as np

from rtedu.checks import Cases, Exercise, Mistake, Prediction, Rules, Wrong, malformed, slips
from rtedu.engine.language import later, tr
from rtedu.image import gamma_correct

POWERS = {
    "gamma-inverted": 2.2,
    "gamma-twice": 2.2**-2,
    "square-root": 0.5,
    "no-gamma": 1,
    "precedence": 1,
}


def encode(pixels: np.ndarray, slips: Collection[str] = ()) -> np.ndarray:
    low = -np.inf if {"no-clamp", "no-lower-clamp"} & set(slips) else 0
    high = np.inf if {"no-clamp", "no-upper-clamp"} & set(slips) else 1
    power = next((POWERS[name] for name in slips if name in POWERS), 1 / 2.2)
    display = np.clip(abs(pixels) if "sign-dropped" in slips else pixels, low, high) ** power
    return display / 2.2 if "precedence" in slips else display


GAMMA_SLIPS = {
    "gamma-inverted": (
        later("The mid-tones get darker. That is what the screen does; the file must undo it.")
    ),
    "gamma-twice": later("The picture is washed out, just as if gamma were applied twice."),
    "square-root": later("A square root is a gamma of 2. It is near, but this course uses 2.2."),
    "no-gamma": later("The values are still linear."),
    "precedence": later("The values are only divided by 2.2. Is 1 / 2.2 really used as a power?"),
    "no-clamp": later(
        "Values below 0 and above 1 are let through, and a screen has no such values."
    ),
    "no-upper-clamp": later(
        "Values above 1 are let through, and a screen has nothing brighter than 1."
    ),
    "sign-dropped": later("Negative values come out bright. They should be black."),
    "no-lower-clamp": later("Negative values are not clamped before the power is taken."),
}


def finish(samples: np.ndarray, slips: Collection[str] = ()) -> np.ndarray:
    if "gamma-before-averaging" in slips:
        return encode(samples, slips).mean(axis=0)
    if "gamma-before-dividing" in slips:
        return (samples.sum(axis=0).clip(0) ** (1 / 2.2) / len(samples)).clip(0, 1)
    if "decoded-first" in slips:
        samples = samples.clip(0) ** 2.2
    if "clamp-before-averaging" in slips:
        samples = samples.clip(0, 1)
    return encode(samples.sum(axis=0) if "sum-not-mean" in slips else samples.mean(axis=0), slips)


FINISH_SLIPS = {
    "gamma-before-averaging": later(
        "This averages display values. Light adds up while it is linear, so gamma must come last."
    ),
    "clamp-before-averaging": later(
        "Bright samples are cut down before they are averaged, so their light is lost."
    ),
    "gamma-before-dividing": later("Gamma is applied to the sum. It belongs after the division."),
    "decoded-first": later("The samples are linear light already, and need no decoding."),
    "sum-not-mean": later("The samples are added up, so more of them make the pixel brighter."),
    **GAMMA_SLIPS,
}


def to_bytes(display: np.ndarray) -> np.ndarray:
    return np.round(255 * display).astype(np.uint8)


def bytes_wrong(got: Any, display: np.ndarray) -> Wrong | None:
    if wrong := malformed(got, display):
        return wrong
    levels, exact = np.asarray(got, dtype=float).ravel(), 255 * display.ravel()
    off = np.abs(levels - exact) > 1 + 1e-9
    off |= np.isin(exact, (0, 255)) & (levels != exact)
    if off.any():
        worst = np.argmax(np.where(off, np.abs(levels - exact), 0))
        wrong = Wrong(
            "mismatch",
            tr(
                "The value {value:.6g} becomes {level:g}.",
                value=display.flat[worst],
                level=levels[worst],
            ),
        )
        fits = (m for m in BYTE_MISTAKES if np.abs(levels - m.model(display.ravel())).max() <= 1)
        return wrong.because(next(fits, None) if np.abs(levels - exact).max() > 1 else None)
    if getattr(got, "dtype", None) != np.uint8:
        kind = getattr(got, "dtype", type(got).__name__)
        return Wrong(
            "not-bytes",
            tr("The levels are right, but their type is {kind}, not np.uint8.", kind=kind),
        )
    if (np.diff(levels[np.argsort(exact)]) < 0).any():
        return Wrong("mismatch", tr("A brighter value gets a smaller byte than a darker one."))
    return None


BYTE_MISTAKES = [
    Mistake(
        "wraps-to-zero",
        later(
            "White comes out black, as when 256 wraps round to 0 in a byte. How large can a value "
            "be at the moment when it becomes a byte?"
        ),
        lambda v: np.floor(256 * v) % 256,
    ),
    Mistake(
        "cast-too-soon",
        later(
            "The values become whole numbers before they are scaled, when they are still below 1."
        ),
        lambda v: 255 * np.floor(v),
    ),
    Mistake(
        "not-scaled",
        later(
            "Even white comes out black, or nearly so. Are the values scaled up to the range of a "
            "byte, and do they stay there?"
        ),
        lambda v: v,
    ),
    Mistake(
        "gamma-twice",
        later("These are display values already, and need no more gamma."),
        lambda v: 255 * gamma_correct(v),
    ),
]

RAMP = np.array([[[0, 0.001, 0.18], [0.25, 0.5, 1]]])
EDGE = np.array([[0.0, 0, 0], [1, 1, 1]])

EXERCISES = [
    Exercise(
        "quarter_byte",
        "04",
        None,
        section="Undo it in advance",
        points=1,
        tests=[
            Prediction(
                135.5,
                later("First find the display value, from 0 to 1. Then scale it to a byte."),
                [
                    Mistake(
                        "no-gamma",
                        later("A screen shows that byte at far less than a quarter of white."),
                        63.5,
                    ),
                    Mistake(
                        "gamma-inverted",
                        later("That is what the screen does; the file must undo it."),
                        12,
                    ),
                    Mistake("square-root", GAMMA_SLIPS["square-root"], 127.5),
                    Mistake(
                        "not-scaled",
                        later("That is the display value. Now make a byte of it."),
                        0.5325,
                    ),
                ],
                tolerance=0.008,
            ),
        ],
    ),
    Exercise(
        "gamma_correct",
        "04",
        "pixels",
        section="Undo it in advance",
        sections={"Trap 1: no clamp": "no-clamp no-lower-clamp no-upper-clamp"},
        library=[gamma_correct],
        tests=[
            Cases(
                gamma_correct,
                {
                    later("values from 0 to 1"): lambda rng: [
                        (RAMP,),
                        (rng.random((4, 5, 3)),),
                        (rng.random(7),),
                    ],
                    later("values of any range"): lambda rng: [
                        (np.array([[[-0.5, 0.5, 4]]]),),
                        (rng.normal(0.5, 2, (6, 3)),),
                    ],
                },
                slips(encode, GAMMA_SLIPS),
                tolerance=1e-4,
                keeps_input=True,
            ),
        ],
    ),
    Exercise(
        "to_bytes",
        "04",
        "display",
        section="Once, and last",
        sections={"Trap 1: no clamp": "wraps-to-zero"},
        solution=to_bytes,
        tests=[
            Rules(
                [(np.linspace(0, 1, 3000).reshape(20, 50, 3),), (np.array([1, 0.5, 0]),)],
                {later("every level"): bytes_wrong},
            ),
        ],
    ),
    Exercise(
        "finish_pixel",
        "04",
        "samples",
        section="Once, and last",
        sections={
            "Trap 1: no clamp": "no-clamp",
            "Trap 2: gamma before averaging": "gamma-before-averaging",
        },
        required=[later("samples that agree")],
        tests=[
            Cases(
                finish,
                {
                    later("samples that agree"): [
                        (np.tile([0.1, 0.5, 0.9], (n, 1)),) for n in (1, 3, 4)
                    ],
                    later("a pixel on an edge"): lambda rng: [
                        (EDGE,),
                        (rng.random((3, 3)),),
                        (rng.random((16, 3)),),
                    ],
                    later("very bright samples"): [
                        (EDGE * [0.5, 1.6, 5],),
                        (np.eye(8, 3) * [3, 6, 20],),
                    ],
                },
                slips(finish, FINISH_SLIPS),
                tolerance=1e-4,
            ),
        ],
    ),
]
