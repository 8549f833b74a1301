"""Each demonstration's figures, against published values and `solve`."""

import numpy as np
import pytest

import tdref
from tdcheck import demos
from tdcheck.demos import theory
from tdref import problems

SIGMAS = 5  # Student's t, with the 15 or more degrees of freedom here, exceeds it under 1 in 6,000


def agrees(figure, value=None):
    value = figure.predicted if value is None else value
    return abs(figure.measured - value) <= SIGMAS * (figure.standard_error or 0) + 1e-9


def assert_exact_figures_agree(result):
    exact = [each for each in result.key_figures if each.basis == "exact"]
    assert exact
    assert [each for each in exact if not agrees(each)] == []


@pytest.mark.parametrize("settings", [{}, {"gamma": 0.5, "alpha": 0.05}, {"steps": 30}])
def test_fixed_point_matches_the_exact_moments_even_before_it_settles(settings):
    assert_exact_figures_agree(demos.fixed_point(**settings))


@pytest.mark.parametrize("lam", [0, 0.6])
def test_fixed_point_ends_at_the_fixed_point_and_not_at_the_least_error(lam):
    result = demos.fixed_point(lam=lam, alpha=0.0005, steps=40_000, runs=30)
    solution = theory.triangle(0.9).solve(lam)
    assert result.data["expected"][-1] == pytest.approx(solution.w_td)
    for i, name in enumerate(["w1", "w2"]):
        assert agrees(result[name], solution.w_td[i])
        assert not agrees(result[name], solution.w_best[i])


@pytest.mark.parametrize(("lam", "sharp"), [(0, 25 / 9), (0.5, 0.68**2 / (0.36 * 0.84))])
def test_error_bound_holds_and_is_attained(lam, sharp):
    result = demos.error_bound(gamma=0.8, lam=lam, problems=150)
    assert_exact_figures_agree(result)
    assert result["2-cycle's ratio at gamma=0.8"].measured == pytest.approx(sharp)
    ratios = result.data["ratios"]
    assert len(ratios) == 150
    assert 1 - 1e-9 <= ratios.min() < 1.1 < ratios.max() <= sharp
    assert (result.data["sharp"] <= result.data["textbook"] + 1e-12).all()


def test_semi_vs_true_circulates_and_splits():
    result = demos.semi_vs_true(runs=30)
    assert_exact_figures_agree(result)
    assert result["semi-gradient: circulation"].measured > 1
    assert result["true gradient: circulation"].measured == 0
    for rule, values in {"td0": [1 / 2, 1, 0], "residual_gradient": [1 / 2, 3 / 4, 1 / 4]}.items():
        learned = result.data[f"{rule}_a_split"]
        slack = SIGMAS * learned.std(axis=0) / np.sqrt(30) + result.parameters["alpha"]  # its bias
        assert (abs(learned.mean(axis=0) - values) <= slack).all()


def test_random_walk_reaches_both_limits():
    result = demos.random_walk(runs=16)
    errors = [
        result[f"{name}: value error of the mean weights"] for name in ("Monte Carlo", "TD(0)")
    ]
    assert [each.predicted for each in errors] == pytest.approx([0.0029568557, 0.0136271240])
    assert errors[0].measured < errors[1].measured / 2
    assert agrees(result["TD(0): last group's value"], 0.7305)
    assert agrees(result["Monte Carlo: last group's value"])
    assert not agrees(result["Monte Carlo: last group's value"], 0.7305)


def test_an_intermediate_n_and_lambda_are_best_and_the_sweeps_meet_at_td0():
    alphas = [0.02, 0.4, 0.8]
    by_n = demos.n_step(n=[1, 4, 512], alpha=alphas, runs=50)
    by_lam = demos.lambda_(lam=[0, 0.8, 1], alpha=alphas, runs=50)
    for result in (by_n, by_lam):
        assert_exact_figures_agree(result)
        assert result["error at alpha=0"].measured == pytest.approx(np.sqrt(0.3))
    for errors in (by_n.data["errors"], by_lam.data["td_lambda"], by_lam.data["true_online_td"]):
        assert errors[0] == pytest.approx(by_n.data["errors"][0])
        best = errors[np.arange(3), errors.mean(axis=2).argmin(axis=1)]
        gains = best[[0, 2]] - best[1]
        assert (gains.mean(axis=1) > SIGMAS * gains.std(axis=1) / np.sqrt(50)).all()


def test_the_sweeps_default_to_the_textbooks_runs():
    for sweep in (demos.n_step, demos.lambda_):
        assert sweep.__wrapped__.__kwdefaults__["runs"] == 100


@pytest.mark.parametrize("lam", [0, 0.7, 1])
def test_boyan_lstd_follows_its_asymptote_below_td(lam):
    result = demos.boyan(lam=lam, alpha=0.05, steps=2000, runs=2000)
    lstd, td = result.key_figures
    assert agrees(lstd)
    assert lstd.measured < td.measured / 3
    assert td.predicted is None if lam else agrees(td)


def test_baird_diverges_at_the_published_rate():
    result = demos.baird(alpha=0.01)
    assert_exact_figures_agree(result)
    assert result["TD: median root VE"].predicted == pytest.approx(581.4, abs=0.05)
    assert result.data["td0_expected"][-1, -1] == pytest.approx(335.0, abs=0.05)
    assert result["gamma above which TD diverges"].measured == pytest.approx(15 / 17)


def test_baird_leaves_the_other_methods_stable():
    result, solution = demos.baird(), problems.baird().solve()
    assert result["TDC: median root VE"].predicted == pytest.approx(1.935, abs=1e-3)
    assert result["TDC: median root PBE"].predicted == pytest.approx(0.0074, abs=5e-5)
    start = solution.projected_bellman_error(problems.baird().w0)
    for rule in ("tdc", "gtd2"):
        errors = [solution.projected_bellman_error(w) for w in result.data[rule][:, -1]]
        row = result[f"{rule.upper()}: median root PBE"]
        assert row.measured == pytest.approx(np.median(np.sqrt(errors)))
        assert np.median(errors) < start / 100
    assert solution.value_error(result.data["emphatic_td_expected"][-1]) < 1e-6


@pytest.mark.parametrize("rule", ["tdc", "gtd2"])
def test_baird_expected_updates_are_the_rules_own_for_small_steps(rule):
    data = demos.baird(gamma=0.8, alpha=1e-4, beta=2e-4, steps=20_000, runs=30).data
    ends = data[rule][:, -1]
    slack = SIGMAS * ends.std(axis=0) / np.sqrt(30)
    assert (abs(ends.mean(axis=0) - data[f"{rule}_expected"][-1]) <= slack).all()
    assert (abs(ends.mean(axis=0) - problems.baird().w0) > 10 * slack).any()


def test_spiral_diverges_below_the_threshold_and_decays_above_it():
    result = demos.spiral(epsilon=0.2, steps=3200, runs=16)
    assert_exact_figures_agree(result)
    assert result["epsilon below which TD diverges"].measured == pytest.approx(0.43548, abs=5e-6)
    assert agrees(result["the same, from the runs' growth"])
    calm = demos.spiral(epsilon=0.8, steps=500, runs=2)
    assert calm["runs that reach amplitude 4"].measured == 0
    assert (calm.data["theta"][:, -1] < 0).all()


def test_kolter_has_its_pole():
    result = demos.kolter(steps=100_000, runs=16)
    assert result["p at which A vanishes"].measured == pytest.approx(7515701 / 10564701)
    assert result["error ratio on-policy"].measured == pytest.approx(6.37, abs=0.005)
    assert result["error ratio at p=0.7"].measured == pytest.approx(4.9e5, abs=5e3)
    assert agrees(result["LSTD's weight on-policy"])
    assert agrees(result["LSTD's weight at p=0.7"], problems.kolter(0.7).solve().w_td[0])


def test_kolter_claims_no_pole_where_there_is_none():
    result = demos.kolter(gamma=0.9, steps=100, runs=1)
    assert "vanishes" not in str(result)


def test_mountain_car_shows_what_the_reference_learns():
    result = demos.mountain_car(alpha=0.5, episodes=200, runs=3)
    run = tdref.mountain_car(episodes=200, alpha=0.5 / 8, runs=3)
    data, (cost,) = result.data, result.key_figures
    assert cost.measured == pytest.approx(run.steps[:, -10:].mean())
    assert cost.measured < run.steps[:, :10].mean() / 3
    x = run.coder((data["positions"][20], data["velocities"][30]))
    assert data["cost_to_go"][30, 20] == pytest.approx(-max(x.dot(w) for w in run.weights[0]))


def test_dqn_makes_one_backup_for_each_copy():
    result = demos.dqn(gamma=1, target_every=300, steps=900, runs=2)
    best = -np.array([[7, 6], [7, 5], [6, 4], [5, 3], [4, 2], [3, 1]])
    assert result.data["q_optimal"] == pytest.approx(best)
    free, held = result.data["q"]
    # k backups count the steps up to k, give or take the first values. Half a step is a miscount.
    slack = abs(held[:, 0]).max() + 0.5
    assert abs(held[:, -1] - np.maximum(best, -3)).max() < slack
    row = result["copy every 300 steps: mean q at step 900"]
    assert abs(row.measured - row.predicted) < 0.25
    assert free[:, -1].min() < -3 - slack
