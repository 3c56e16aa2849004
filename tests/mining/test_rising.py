import numpy as np
from scipy import stats

from benchmarks.forecast_alerts import caught_share, false_alerts_a_month
from benchmarks.forecast_logs import draw
from maintenance.mining.forecasting.history import FaultLog
from maintenance.mining.rising import rising


def weekly(*counts):
    """One unit with these faults in successive weeks, each on the week's first day."""
    days = np.repeat(7 * np.arange(len(counts)), counts)
    return FaultLog.of(np.zeros(len(days)), days), 7 * len(counts) - 1


def test_a_rise_comes_with_its_evidence():
    (rise,) = rising(*weekly(*[2] * 10, 15))
    assert (rise.days, rise.faults, rise.usual) == (7, 15, 2)
    assert (rise.baseline_days, rise.baseline_faults) == (70, 20)
    assert np.isclose(rise.chance, stats.binom.sf(14, 35, 1 / 11))


def test_a_young_log_a_fall_and_a_slight_rise_raise_nothing():
    assert rising(*weekly(1, 1, 40)) == []
    assert rising(*weekly(*[20] * 10, 0)) == []
    assert rising(*weekly(*[1000] * 10, 1300)) == []
    assert rising(FaultLog.of([], []), 100) == []


def test_a_path_that_always_comes_in_clumps_needs_more_evidence():
    assert rising(*weekly(*[3] * 24, 12))
    assert not rising(*weekly(*[12, 0, 0, 0] * 6, 12))


def test_an_open_alert_stays_on_weaker_evidence_and_then_clears():
    assert not rising(*weekly(*[2] * 26, 7))
    assert rising(*weekly(*[2] * 26, 7), already=[0])
    assert not rising(*weekly(*[2] * 26, 15, 2, 2, 2, 2), already=[0])


def test_a_new_path_in_an_old_log_is_a_rise():
    rates = np.full((2, 300), 0.5)
    rates[1] = np.arange(300) > 290
    assert [rise.unit for rise in rising(draw(rates, np.random.default_rng(0)), 299)] == [1]


def test_steady_paths_raise_at_most_one_false_alert_a_month():
    assert false_alerts_a_month(np.full(1000, 30.0), months=48) <= 1
    assert false_alerts_a_month(np.geomspace(0.1, 60, 1000), months=48) <= 1


def test_a_tripled_path_is_caught_within_two_weeks_nine_times_in_ten():
    assert caught_share(runs=200) >= 0.9
