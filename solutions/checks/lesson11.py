"""Quasi-Monte Carlo."""

from collections.abc import Collection
from functools import partial

import numpy as np

from rtedu.checks import Args, Cases, Exercise, Mistake, Prediction, slips
from rtedu.engine.language import later

from . import misconceptions
from .strata import Strata


def radical_inverse(index: float, base: int, slips: Collection[str] = ()) -> float:
    base = 2 if "base-ignored" in slips else base
    digits = []
    while index > (base - 1 if "leading-digit-lost" in slips else int("stops-at-one" in slips)):
        digits.append(index % base)
        index = index / base if "true-division" in slips else index // base
    digits = digits[::-1] if "not-mirrored" in slips else digits
    digits = digits[:1] if "one-digit" in slips else digits
    step = 10 if "read-as-decimal" in slips else 2 if "worth-halved" in slips else base
    step = 1 if "worth-constant" in slips else step
    first = 1 / (10 if "read-as-decimal" in slips else base)
    first *= base if "starts-at-units" in slips else 1 / base if "starts-too-small" in slips else 1
    return sum(digit * first * step**-place for place, digit in enumerate(digits))


DIGIT_SLIPS = {
    "not-mirrored": later(
        "The digits keep their order. The last one must come first after the point."
    ),
    "starts-at-units": later(
        "Every digit is one place too far left. The first belongs after the point."
    ),
    "starts-too-small": later(
        "Every digit is one place too far right. What is the first one worth?"
    ),
    "base-ignored": later("It works in base 2, whatever `base` is."),
    "worth-halved": later("Each place is worth half of the one before, which suits base 2 only."),
    "worth-constant": later(
        "Every digit is worth the same. Each must be worth less than the last."
    ),
    "read-as-decimal": later("The mirrored digits are read in base 10. They are still in `base`."),
    "true-division": later("`/` keeps the fraction, so the digits are not whole numbers."),
    "leading-digit-lost": later("It stops one digit early, and the leading digit is lost."),
    "stops-at-one": later("It stops when 1 is left, and that is a digit too."),
    "one-digit": later("Only the last digit of `index` counts."),
}


def indices(bases: list[int], rng: np.random.Generator) -> list[Args]:
    """Small ones, large ones, and those at which the number of digits changes."""
    return [
        (index, base)
        for base in bases
        for index in (
            *(6, 123, 0, 1),
            *(base**power - less for power in (1, 3, 5) for less in (0, 1)),
            *(int(10**digits) for digits in rng.uniform(1, 9, 6)),
        )
    ]


EXERCISES = [
    Exercise(
        "eleventh_point",
        "11",
        None,
        section="Count, and mirror the digits",
        points=1,
        tests=[
            Prediction(
                0.8125,
                later("Write 11 as a sum of powers of 2, and mirror those digits about the point."),
                [
                    Mistake("not-mirrored", DIGIT_SLIPS["not-mirrored"], 11 / 16),
                    Mistake(
                        "read-as-decimal",
                        later(
                            "That is in base 10. In base 2 the places are halves, quarters "
                            "and so on."
                        ),
                        0.1101,
                    ),
                    Mistake(
                        "read-as-binary", later("The 11 is eleven, and not yet in binary."), 0.75
                    ),
                    Mistake("starts-at-units", DIGIT_SLIPS["starts-at-units"], 13 / 8),
                    Mistake("starts-too-small", DIGIT_SLIPS["starts-too-small"], 13 / 32),
                    Mistake("no-point", later("The mirrored digits belong after the point."), 13),
                    Mistake("off-by-one", later("That is the radical inverse of 10."), 5 / 16),
                ],
                tolerance=0.005,
            ),
        ],
    ),
    Exercise(
        "radical_inverse",
        "11",
        "index, base",
        section="Count, and mirror the digits",
        tests=[
            Cases(
                radical_inverse,
                {
                    later("base 2"): partial(indices, [2]),
                    later("bases up to 10"): partial(indices, [10, 3, 4, 7]),
                    later("bases above 10"): partial(indices, [11, 16, 53]),
                },
                [
                    Mistake(
                        "base-ignored",
                        later("It works in base 10, whatever `base` is."),
                        lambda index, _: radical_inverse(index, 10),
                    ),
                    *slips(radical_inverse, DIGIT_SLIPS),
                    *misconceptions.DIGITS,
                ],
                tolerance=1e-9,
            ),
        ],
    ),
    Exercise(
        "stratified_points",
        "11",
        "k, rng",
        [Strata()],
        section="Random is not even",
        required=Strata.names[:1],
    ),
]
