"""Importance sampling."""

from rtedu import tracers
from rtedu.checks import Exercise, Mistake, Prediction, Renders, Sampler, Transport
from rtedu.engine.language import later
from rtedu.sampling import cosine_hemisphere

from . import hemispheres, roulette
from .inputs import TRACER

EXERCISES = [
    Exercise(
        "weighted_sample",
        "10",
        None,
        section="We may choose any pdf",
        points=1,
        tests=[
            Prediction(
                0.125,
                later(
                    "Work out the integrand and the pdf at the point. One sample's estimate "
                    "uses both."
                ),
                [
                    Mistake(
                        "no-pdf", later("That is f alone, which suits uniform points only."), 0.0625
                    ),
                    Mistake(
                        "times-pdf",
                        later("Should a rarely drawn point count for more or for less?"),
                        0.03125,
                    ),
                    Mistake("upside-down", later("The fraction is upside down."), 8),
                    Mistake(
                        "exact-value", later("That is the integral, which one sample misses."), 1
                    ),
                ],
            ),
        ],
    ),
    Exercise(
        "cosine_hemisphere",
        "10",
        "normal, rng",
        section="Follow the cosine",
        points=3,
        library=[cosine_hemisphere],
        required=[later("unit length")],
        tests=[Sampler(hemispheres.by_cosine, hemispheres.COSINE_MISTAKES)],
    ),
    Exercise(
        "roulette_color",
        "10",
        TRACER,
        section="Russian roulette",
        sections={"Follow the cosine": "cosine-twice sampler-and-pdf-disagree"},
        points=3,
        library=[tracers.path, tracers.uniform_path],
        required=roulette.EndsByChance.names,
        tests=[
            roulette.EndsByChance(),
            Renders(
                tracers.path, roulette.views(), laws=Transport(1, roulette.MISTAKES, kept=True)
            ),
            roulette.FairWhereItStarts(),
        ],
    ),
]
