from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks import forecast_logs
from benchmarks.forecast import starting_point_score
from maintenance.mining.forecasting import backtest
from maintenance.mining.forecasting.backtest import Verdict, replay
from maintenance.mining.forecasting.blend import best_weights
from maintenance.mining.forecasting.forecast import Forecaster
from maintenance.mining.forecasting.history import FaultLog, Visits
from maintenance.mining.forecasting.intervals import interval
from tests.reference import reference_file


def poisson_log(rates, seed=0):
    return forecast_logs.draw(np.asarray(rates, float), np.random.default_rng(seed))


def steady(units=100, days=600, rate=0.1):
    return np.full((units, days), rate)


def test_a_steady_rate_is_recovered_at_each_horizon():
    forecaster = Forecaster(poisson_log(steady()))
    for days in (7, 30, 90):
        assert forecaster.forecast(599, days).expected == pytest.approx(0.1 * days, rel=0.5)
        assert forecaster.forecast(599, days).expected.mean() == pytest.approx(0.1 * days, rel=0.1)


def test_retired_new_and_tripled_units_are_followed():
    rates = steady(rate=0.5)
    rates[0, 500:], rates[1, :540], rates[2, 540:] = 0, 0, 1.5
    retired, new, tripled, same, *_ = Forecaster(poisson_log(rates)).forecast(599, 30).expected
    assert retired < 3
    assert 9 < new < 20
    assert 30 < tripled < 55
    assert 12 < same < 18


def test_a_season_is_expected_before_it_starts():
    rates = steady(days=1100, rate=0.1)
    rates[:50, np.arange(1100) % 364 // 60 == 0] = 1
    expected = Forecaster(poisson_log(rates)).forecast(1091, 30).expected
    assert expected[:50].mean() > 3 * expected[50:].mean()


def test_a_content_that_ends_a_vehicles_faults_is_learnt():
    rng = np.random.default_rng(1)
    sold = rng.integers(200, 1500, 400)
    log = poisson_log(0.1 * (np.arange(800) < sold[:, None]))
    unit, day = np.append(log.unit, np.arange(400)), np.append(log.day, sold)
    order = np.argsort(day, kind="stable")
    sale = order >= len(log.day)
    visits = Visits(unit[order], day[order], ~sale, 0 * order, 0 * order, sale.astype(int))
    just_sold = (sold > 780) & (sold <= 799)
    blind = Forecaster(log).forecast(799, 30).expected
    told = Forecaster(replace(log, visits=visits)).forecast(799, 30).expected
    assert told[just_sold].mean() < 0.4 * blind[just_sold].mean()


def test_a_day_still_being_recorded_is_not_taken_for_a_quiet_one():
    rates = steady(rate=2)
    rates[:, -1] = 0.02
    forecaster = Forecaster(poisson_log(rates))
    total = forecaster.forecast(599, 7, day_is_over=False).expected.sum()
    assert total == pytest.approx(1400, rel=0.02)
    assert total > forecaster.forecast(599, 7).expected.sum()


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 900), st.sampled_from([1, 2, 400]))),
    st.integers(-5, 3000),
    st.sampled_from([1, 7, 30, 90, 366]),
)
def test_any_log_gives_a_sound_forecast_that_ignores_later_faults(faults, as_of, days):
    unit, day, count = np.array(faults, int).reshape(-1, 3).T
    unit, day = unit.repeat(count), day.repeat(count)
    forecast = Forecaster(FaultLog.of(unit, day)).forecast(as_of, days)
    known = day <= as_of
    cut = Forecaster(FaultLog.of(unit[known], day[known])).forecast(as_of, days)
    low, high = forecast.interval()
    assert forecast.units.tolist() == sorted(set(unit[known]))
    assert ((low >= 0) & (low <= forecast.expected) & (forecast.expected <= high)).all()
    assert np.isfinite(high).all()
    assert forecast.expected.tolist() == cut.expected.tolist()
    assert forecast.variance.tolist() == cut.variance.tolist()


def test_intervals_hold_80_percent_of_their_distribution_and_little_more():
    mean = np.geomspace(0.001, 50_000, 300)
    for variance in (1.01 * mean, 2 * mean + 0.1 * mean**2):
        low, high = interval(mean, variance)
        counts = stats.nbinom(mean**2 / (variance - mean), mean / variance)
        held = counts.cdf(high) - counts.cdf(np.ceil(low) - 1)
        assert held.min() >= 0.8
        assert held[mean >= 10].max() < 0.87


def test_the_blend_finds_the_mix_that_made_the_data():
    rng = np.random.default_rng(0)
    views = rng.exponential(5, (20_000, 3))
    actual = rng.poisson(views @ [0.7, 0.3, 0])
    weights = best_weights(views, actual, np.ones(len(actual)), np.full(3, 1 / 3))
    assert weights == pytest.approx([0.7, 0.3, 0], abs=0.01)


def test_deviance_and_the_top_tenth_on_known_answers():
    assert backtest.deviance(np.array([0, 2]), np.array([1.5, 2.0])) == pytest.approx(3)
    assert backtest.deviance(np.array([1]), np.zeros(1)) == pytest.approx(
        2 * (np.log(1000) - 0.999)
    )
    actual = np.arange(20)
    assert backtest.caught_by_top_tenth(actual, actual * 1.0) == 19 + 18
    assert backtest.caught_by_top_tenth(actual, np.zeros(20)) == 2 * actual.mean()


def test_the_verdict_says_thin_no_better_or_better():
    changed = steady()
    changed[:50, 400:] *= 3
    mixed = steady() * np.geomspace(1, 30, 100)[:, None]
    assert replay(poisson_log(steady(days=100)), 99).verdict == Verdict.THIN
    assert replay(poisson_log(mixed), 599).verdict == Verdict.NO_BETTER
    assert replay(poisson_log(changed), 599).verdict == Verdict.BETTER


@pytest.mark.parametrize("kind", ["jumps", "shutdown", "renaming", "turnover"])
def test_abrupt_change_is_followed_better_than_by_decay_alone(kind):
    case = forecast_logs.simulated(kind)
    record = replay(case.log, case.end)
    assert record.score < starting_point_score(case)
    assert record.coverage >= 0.78


@pytest.fixture(scope="module")
def real_cases():
    return {case.name: case for case in forecast_logs.headline(reference_file("real"))}


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("Cincinnati from 2017, by path", 0.87),
        ("Cincinnati from 2017, by vehicle", 0.75),
        ("Excavators, by path", 0.05),
        ("Excavators, by vehicle", 0.04),
        ("Toronto, by path", 0.92),
        ("Toronto, by vehicle", 0.94),
    ],
)
def test_real_logs(real_cases, name, most):
    case = real_cases[name]
    record = replay(case.log, case.end, windows=case.windows)
    assert record.score <= most
    assert record.coverage >= 0.78
    if record.total("busy") > 50:
        assert 0.78 <= record.busy_coverage <= 0.9
    if name == "Cincinnati from 2017, by vehicle":
        assert record.top_tenth["forecast"] >= 1.4 * record.top_tenth["mtbf"]
