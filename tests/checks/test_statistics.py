"""The statistical tests raise false alarms no more often than they say, and the references hold."""

import math
from importlib import import_module

import numpy as np
import pytest

from rtedu import tracers
from rtedu.checks import EXERCISES
from rtedu.checks.kinds.estimators import Runs
from rtedu.checks.kinds.samplers import accepts, bin_shares
from rtedu.checks.registry import package_of
from rtedu.checks.sampling import HEIGHT, WIDTH, each_sample
from rtedu.checks.statistics.means import Means
from rtedu.courses.built_in import COURSE
from rtedu.rendering.film import Film
from rtedu.vector import Vec3

lesson06, paths, roulette, strata = (
    import_module(f"{package_of(COURSE).__name__}.{name}")
    for name in ("lesson06", "paths", "roulette", "strata")
)

ALPHA, TRIES = 0.1, 400
# The count of alarms is binomial: 40 ± 6.
AS_OFTEN = range(20, 61)


def test_chi_squared_keeps_its_rate_where_bins_must_be_pooled():
    rng, shares = np.random.default_rng(1), bin_shares(lambda cosine: cosine.clip(0) ** 3)
    draws = rng.multinomial(3000, shares.ravel(), TRIES)
    assert sum(not accepts(counts, shares, ALPHA) for counts in draws) in AS_OFTEN


def test_chi_squared_still_tells_densities_apart_when_every_bin_is_sparse():
    rng, even = np.random.default_rng(4), bin_shares(lambda cosine: 1.0 * (cosine > 0))
    steep = bin_shares(lambda cosine: cosine.clip(0))
    assert accepts(rng.multinomial(500, even.ravel()), even, 1e-6)
    assert not accepts(rng.multinomial(500, steep.ravel()), even, 1e-6)


def test_bin_shares_are_the_integrals_of_the_density():
    rows = bin_shares(lambda cosine: cosine.clip(0)).sum(axis=1)
    assert rows == pytest.approx(np.diff(np.linspace(-1, 1, 21).clip(0) ** 2), abs=1e-6)


def test_the_tests_of_an_estimator_keep_their_rates():
    rng = np.random.default_rng(2)
    draws = [
        Runs((), 0.0, (1, 64), rng.normal(0, 8, 40), rng.normal(0, 1, 40), ALPHA)
        for _ in range(TRIES)
    ]
    assert sum(not runs.centred_on(0) for runs in draws) in AS_OFTEN
    assert sum(not runs.converges for runs in draws) < AS_OFTEN.stop


def test_the_comparison_of_regions_keeps_its_rate_on_skewed_samples():
    rng = np.random.default_rng(3)
    picture = rng.random((HEIGHT, WIDTH, 3))
    exact = Means.of(np.array([picture, picture]), regions=True)
    draws = (Means.of(rng.exponential(picture, (4, *picture.shape)), True) for _ in range(TRIES))
    assert sum(means.excess(exact, ALPHA, 0).max() > 1 for means in draws) in AS_OFTEN


@pytest.mark.parametrize("test", [strata.uneven, strata.dependent])
def test_the_tests_of_stratified_points_keep_their_rates(test):
    rng = np.random.default_rng(5)
    draws = (rng.random((strata.FEWEST_CALLS, 4, 2)) for _ in range(TRIES))
    assert sum(test(places, ALPHA) is not None for places in draws) in AS_OFTEN


@pytest.mark.parametrize(
    ("tracer", "views"),
    [
        (tracers.path, paths.views(Vec3(0.5, 1, 2), gain=1)),
        (tracers.first_path, paths.views(Vec3(0.5, 1, 2), gain=0.5)),
        (tracers.path, roulette.views()),
    ],
)
def test_the_known_answers_are_what_the_librarys_tracers_converge_to(tracer, views):
    for view in views.values():
        if view.exact:
            mean = each_sample(Film(view.scene, tracer, WIDTH, HEIGHT), 100).mean(axis=(0, 1, 2))
            assert mean == pytest.approx(np.asarray(view.exact), rel=0.008)


def test_the_references_by_quadrature_match_the_closed_forms():
    def integral(exercise, *args):
        return EXERCISES[exercise].tests[0].integral(*args)

    assert integral("rational_integral") == pytest.approx((math.log(3) - 1) / 2)
    assert integral("ball_volume") == pytest.approx(4 * math.pi / 3)
    assert integral("ball_volume_in", 5) == pytest.approx(8 * math.pi**2 / 15)
    assert lesson06.radiance(0.9, lambda theta, phi: np.cos(theta)) == pytest.approx(0.6)
