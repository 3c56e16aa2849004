from pytest import approx

from maintenance.scheduling.priority import Settings, basic_factor, dynamic_factor, priority


def test_x_is_the_papers_value_for_a_good_locomotive_on_a_medium_route():
    assert basic_factor("good", "medium") == 0.5
    assert basic_factor("medium", "good") == 0.45


def test_z_is_pulled_toward_a_half_when_there_is_little_history():
    assert dynamic_factor(0, 0) == dynamic_factor(0, 0, Settings(prior_faults=0)) == 0.5
    assert dynamic_factor(0, 5) < 0.5 < dynamic_factor(3, 1) < dynamic_factor(300, 100) < 0.75


def test_w_weighs_the_three_factors():
    assert priority(0.5, 0.8, 0.6).w == approx(0.68)
    assert priority(0.5, 0.8, 0.6, Settings(x_weight=1, y_weight=0, z_weight=0)).w == 0.5
    assert priority(0.5, None, 0.6).w is None
