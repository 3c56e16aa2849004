import numpy as np
import pytest
from scipy import stats

from maintenance.mining.life import TooFewFailures, fit_weibull, plot_height, plot_points
from tests.reference import reference_file


def censored_sample(count, seed):
    rng = np.random.default_rng(seed)
    lives, ages = 1000 * rng.weibull(2, count), rng.uniform(0, 1500, count)
    return np.minimum(lives, ages), lives <= ages


def test_the_engine_fans_give_the_published_fit():
    hours, status = np.loadtxt(reference_file("real/engine-fans.csv"), delimiter=",", skiprows=1).T
    fit = fit_weibull(hours, status == 1)
    assert (round(fit.shape, 4), round(fit.scale, 1)) == (1.0584, 26296.8)
    assert (fit.failures, fit.running) == (12, 58)


def test_the_fit_agrees_with_scipy_and_b10_is_a_tenth():
    lives, failed = censored_sample(300, 0)
    data = stats.CensoredData.right_censored(lives, ~failed)
    shape, _, scale = stats.weibull_min.fit(data, floc=0)
    fit = fit_weibull(lives, failed)
    assert (fit.shape, fit.scale) == pytest.approx((shape, scale), rel=1e-4)
    assert 1 - np.exp(-((fit.b10 / fit.scale) ** fit.shape)) == pytest.approx(0.1)


def test_the_bounds_hold_the_truth_nine_times_in_ten():
    fits = [fit_weibull(*censored_sample(150, seed)) for seed in range(400)]
    b10 = stats.weibull_min.ppf(0.1, 2, scale=1000)
    for truth, bounds in ((b10, "life_bounds"), (2, "shape_bounds")):
        low, high = np.array([getattr(fit, bounds)() for fit in fits]).T
        assert 0.86 < np.mean((low < truth) & (truth < high)) < 0.94


@pytest.mark.parametrize(
    ("lives", "failed"),
    [
        ([], []),
        ([5, 9], [0, 0]),
        ([5, 5, 9], [1, 1, 0]),
        ([0, 7], [1, 1]),
        ([1e6, 1e6 + 1], [1, 1]),
    ],
)
def test_too_little_is_refused(lives, failed):
    with pytest.raises(TooFewFailures):
        fit_weibull(lives, failed)


def test_plot_points_share_a_running_units_rank_among_later_failures():
    lives, shares = plot_points([10, 20, 30, 40], [True, False, True, True])
    assert lives.tolist() == [10, 30, 40]
    assert shares == pytest.approx((np.array([1, 7 / 3, 11 / 3]) - 0.3) / 4.4)


def test_many_points_are_thinned_and_lie_on_the_line():
    lives, shares = plot_points(*censored_sample(20_000, 1))
    assert 100 < len(lives) <= 200
    assert np.polyfit(np.log(lives[30:]), plot_height(shares[30:]), 1)[0] == pytest.approx(
        2, rel=0.1
    )
