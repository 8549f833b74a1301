"""Code that is right, or wrong, only under a condition that generic cases seldom meet."""

import functools

import numpy as np
import pytest
from gymnasium.wrappers import TransformObservation

import tdcheck
from tdcheck.cases.case import Case
from tdcheck.models.tape import tie_width
from tdref import Transition
from tests.checker.learners import td0


def check(function, algorithm, seed=0, **options):
    return tdcheck.check(tdcheck.candidate(algorithm, **options)(function), seed=seed)


def dqn(select=lambda q: q.max(axis=1), slope=lambda delta: delta, add=np.add.at):
    def step(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
        target = rewards + gamma * ~terminated * select(next_obs @ w_target.T)
        delta = slope(target - (w[actions] * obs).sum(axis=1))
        add(w, actions, alpha * delta[:, None] * obs / len(obs))
        return w

    return step


def td_lambda(floor=0.0, ceiling=np.inf, setting=float):
    def learn(w, episodes, alpha, gamma, lam):
        for episode in episodes:
            z = np.zeros_like(w)
            for step in episode:
                z = setting(setting(gamma) * setting(lam)) * z + step.x
                z = np.where(abs(z) < floor, 0, z.clip(-ceiling, ceiling))
                target = step.reward + setting(gamma) * (not step.terminated) * (w @ step.x_next)
                w = w + setting(alpha) * (target - w @ step.x) * z
        return w

    return learn


def sarsa(draw=lambda rng, k: rng.integers(k), rate=1.0, lagging=False, patience=None, stops=None):
    """`stops` says, from the two flags and whether its patience is out, when not to bootstrap."""

    def learn(w, env, n_episodes, alpha, gamma, epsilon):
        rng = np.random.default_rng(0)

        def act(x):
            return draw(rng, len(w)) if rng.random() < rate * epsilon else (w @ x).argmax()

        for _ in range(n_episodes):
            (x, _), over, steps = env.reset(), False, 0
            a = act(x)
            while not over:
                x_next, reward, terminated, truncated, _ = env.step(a)
                flags = terminated, truncated, (steps := steps + 1) == patience
                terminated = stops(*flags) if stops else terminated
                b = act(x if lagging else x_next)
                target = reward + gamma * (not terminated) * (w[b] @ x_next)
                w[a] += alpha * (target - w[a] @ x) * x
                x, a, over = x_next, b, any(flags)
        return w

    return learn


def test_unaltered_they_pass():
    assert check(dqn(), "dqn")
    assert check(td_lambda(), "td_lambda")
    assert check(sarsa(), "sarsa")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "fixed", [{}, {"gamma": 0.99}, {"alpha": 0.1}, {"alpha": 0.1, "gamma": 0.9, "lam": 0.7}]
)
def test_settings_rounded_to_float32_pass_even_if_built_in(fixed, seed):
    rounded = td_lambda(setting=lambda number: float(np.float32(number)))
    report = check(rounded, "td_lambda", seed, fixed=fixed, features="one_hot")
    assert (report.verdict, report.precision) == ("pass", "float32")


def test_a_built_in_setting_excuses_no_more_than_its_rounding():
    def off(rewards, next_values, terminated):
        return rewards + 0.99 * (1 + 1e-6) * ~terminated * next_values

    assert not check(off, "td_target", fixed={"gamma": 0.99})


def lstd(resets=True, discounts=True):
    """Its trace and its ridge are float32."""

    def learn(n_features, episodes, gamma, lam, ridge):
        A, (b, z) = np.float32(ridge) * np.eye(n_features), np.zeros((2, n_features))
        for episode in episodes:
            z = z * (not resets)
            for step in episode:
                z = np.float32(gamma**discounts * lam * z + step.x).astype(float)
                A += np.outer(z, step.x - gamma * (not step.terminated) * step.x_next)
                b += step.reward * z
        return np.linalg.solve(A, b)

    return learn


@pytest.mark.parametrize("features", ["dense", "one_hot"])
@pytest.mark.parametrize("fixed", [{}, {"lam": 0}, {"ridge": 1e-6, "gamma": 0.997}])
def test_lstd_with_float32_inside_passes(fixed, features):
    assert check(lstd(), "lstd", fixed=fixed, features=features)


def test_a_tiny_built_in_ridge_hides_no_fault():
    assert check(lstd(resets=False), "lstd", fixed={"ridge": 1e-6}).faults == ["trace-not-reset"]


@pytest.mark.parametrize("seed", range(3))
def test_what_a_tiny_ridge_could_excuse_is_no_pass(seed):
    options = {"fixed": {"ridge": 1e-6, "gamma": 0.9}, "features": "one_hot"}
    assert check(in_float32(lstd()), "lstd", seed, **options)
    report = check(in_float32(lstd(discounts=False)), "lstd", seed, **options)
    assert report.faults == ["trace-decay"] or "`ridge` as a parameter" in report.error


@pytest.mark.parametrize("ridge", [1e-3, 1e-8])
def test_nan_is_no_pass_however_small_the_ridge(ridge):
    broken = functools.wraps(lstd())(lambda **inputs: np.nan * lstd()(**inputs))
    assert not check(broken, "lstd", fixed={"ridge": ridge}, features="one_hot")


def watkins(chooses, cuts, bootstraps=lambda q, action: q.max()):
    """`chooses` and `cuts` say by which weights: 0, those before the update, or 1, after it."""

    def learn(w, env, n_episodes, alpha, gamma, lam, epsilon):
        rng = np.random.default_rng(0)

        def act(q):
            return rng.integers(len(q)) if rng.random() < epsilon else q.argmax()

        for _ in range(n_episodes):
            (x, _), z, over = env.reset(), np.zeros_like(w), False
            a = act(w @ x)
            while not over:
                x_next, reward, terminated, truncated, _ = env.step(a)
                z[a] += x
                before = w @ x_next
                b = act(before)
                target = reward + gamma * (not terminated) * bootstraps(before, b)
                w = w + alpha * (target - w[a] @ x) * z
                q = before, w @ x_next
                b = act(q[1]) if chooses else b
                z *= gamma * lam * (q[cuts][b] == q[cuts].max())
                x, a, over = x_next, b, terminated or truncated
        return w

    return learn


@pytest.mark.parametrize("epsilon", [0.05, 0.3])
@pytest.mark.parametrize(("chooses", "cuts"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_watkins_cuts_by_the_weights_that_chose_even_if_it_is_never_greedy(chooses, cuts, epsilon):
    fixed = {"alpha": 0.1, "epsilon": epsilon}
    report = check(watkins(chooses, cuts), "watkins_q_lambda", fixed=fixed, features="binary")
    assert (report.passed, report.faults) == (
        (True, []) if chooses == cuts else (False, ["watkins-cut"])
    )


def test_summing_over_tied_actions_fails():
    def summed(q):
        return (q * (q == q.max(axis=1, keepdims=True))).sum(axis=1)

    assert "only in edge-cases" in check(dqn(select=summed), "dqn").findings[0]


def test_taking_close_states_for_one_fails():
    def cached(w, x, reward, x_next, terminated, alpha, gamma):
        return td0(w, x, reward, x if np.allclose(x, x_next) else x_next, terminated, alpha, gamma)

    assert not check(cached, "td0")


@pytest.mark.parametrize("features", ["dense", "one_hot"])
def test_pruning_small_traces_fails(features):
    assert not check(td_lambda(floor=1e-6), "td_lambda", features=features)


@pytest.mark.parametrize("features", ["dense", "binary", "one_hot"])
def test_clipping_large_traces_fails(features):
    assert not check(td_lambda(ceiling=200), "td_lambda", features=features)


@pytest.mark.parametrize(
    "skewed",
    [sarsa(draw=lambda rng, k: round(rng.random() * (k - 1))), sarsa(rate=0.8), sarsa(rate=1.2)],
)
def test_exploration_that_is_a_little_off_fails(skewed):
    assert check(skewed, "sarsa").faults == ["epsilon-greedy"]


def test_acting_on_the_last_state_is_not_blamed_on_exploration():
    assert check(sarsa(lagging=True), "sarsa").faults == ["current-as-next"]


@pytest.mark.parametrize("patience", [25, 200])
@pytest.mark.parametrize(
    "stops", [lambda end, limit, own: end or own, lambda end, limit, own: end or limit]
)
def test_neither_time_limit_is_a_termination(stops, patience):
    report = check(sarsa(patience=patience, stops=stops), "sarsa")
    assert report.faults == ["truncation-as-termination"]


@pytest.mark.parametrize("seed", range(4))
def test_sarsa_passes_where_its_update_changes_the_greedy_action(seed):
    def tabular(w, env, n_episodes, alpha, gamma, epsilon):
        one_hot = TransformObservation(env, lambda state: np.eye(w.shape[1])[state], None)
        return sarsa()(w, one_hot, n_episodes, alpha, gamma, epsilon)

    assert check(tabular, "sarsa", seed, features="one_hot", fixed={"alpha": 1}, n_actions=6)


def test_weights_that_cancel_to_rounding_tie():
    case = Case.of(np.zeros((2, 1)), Transition(np.ones(1), 1.0, np.ones(1)), alpha=1, gamma=1)
    assert tie_width(case, np.array([[0], [6e-8]]), np.ones(1)) > 6e-8
    assert tie_width(case, np.array([[0], [1e-4]]), np.ones(1)) < 1e-4


def in_float32(function):
    return functools.wraps(function)(lambda **inputs: function(**inputs).astype(np.float32))


@pytest.mark.parametrize("seed", range(3))
def test_a_tiny_built_in_step_size_hides_no_missing_discount(seed):
    undiscounted = functools.wraps(dqn())(lambda **inputs: dqn()(**inputs | {"gamma": 1}))
    fixed = {"alpha": 1e-5, "gamma": 0.999}
    assert check(in_float32(dqn()), "dqn", seed, fixed=fixed)
    assert check(in_float32(undiscounted), "dqn", seed, fixed=fixed).faults == ["discount-missing"]


def test_what_tiny_settings_hide_is_reported():
    report = check(in_float32(td0), "td0", fixed={"alpha": 1e-5}, features="one_hot")
    assert "small-errors" in report.untested
    assert "exploration-rate" in check(sarsa(), "sarsa", fixed={"epsilon": 1e-3}).untested


def tdc(discounts=True):
    def learn(w, episodes, alpha, beta, gamma):
        h = np.zeros_like(w)
        for s in (step for episode in episodes for step in episode):
            ahead = gamma * np.float32(not s.terminated) * s.x_next
            delta = s.reward + w @ (ahead - s.x)
            h += beta * s.rho * (delta - s.x @ h) * s.x
            w += alpha * s.rho * (delta * s.x - ahead / (discounts or gamma) * (s.x @ h))
        return w

    return learn


def test_float32_inside_passes_under_variants_that_it_blurs():
    fixed = {"alpha": 1e-3, "beta": 1e-2, "gamma": 0.99}
    assert check(tdc(), "tdc", fixed=fixed, off_policy=True, features="one_hot")


@pytest.mark.parametrize("seed", range(4))
def test_tiny_step_sizes_hide_no_slip_in_a_correction(seed):
    fixed = {"alpha": 1e-3, "beta": 1e-3, "gamma": 0.99}
    report = check(in_float32(tdc(discounts=False)), "tdc", seed, fixed=fixed, features="one_hot")
    assert report.faults == ["gtd-correction"]


def test_two_faults_that_meet_where_both_flags_are_set():
    def swapped(w, x, reward, x_next, terminated, truncated, alpha, gamma):
        return td0(w, x, reward, x_next, truncated and not terminated, alpha, gamma)

    assert check(swapped, "td0").faults == ["terminal-bootstrap", "truncation-as-termination"]


def test_a_flag_left_at_its_default_is_reported():
    def defaulted(w, x, reward, x_next, alpha, gamma, done=False):
        return td0(w, x, reward, x_next, done, alpha, gamma)

    assert (
        'rename={"done": "terminated"}' in check(defaulted, "td0").untested_because["termination"]
    )


def test_unexplained_code_is_credited_with_no_variant():
    report = check(dqn(slope=np.sign), "dqn")
    assert (report.verdict, report.variants) == ("fail", [])
    assert "nearest form, which `expected` follows, is with huber" in report.findings[0]


def test_the_right_formula_names_the_variants_that_it_follows():
    def doubled(w, obs, actions, rewards, next_obs, terminated, alpha, gamma):
        return dqn()(
            w, w.copy(), obs, actions, rewards, next_obs, terminated & False, 2 * alpha, gamma
        )

    assert "dqn with loss-scale is" in check(doubled, "dqn").formula


def fancy_add(w, actions, changes):
    w[actions] += changes


def swapped_settings(w, episodes, alpha, gamma, lam):
    return td_lambda()(w, episodes, alpha, lam, gamma)


def bitwise_not(w, x, reward, x_next, terminated, alpha, gamma):
    return w + alpha * (reward + gamma * ~int(terminated) * (w @ x_next) - w @ x) * x


def vtrace_without_values(rewards, values, next_values, terminated, rhos, gamma, lam):
    deltas, sums = rewards + gamma * ~terminated * next_values - values, np.zeros(len(values) + 1)
    for t in reversed(range(len(values))):
        sums[t] = min(rhos[t], 1) * (deltas[t] + gamma * lam * ~terminated[t] * sums[t + 1])
    return sums[:-1]


@pytest.mark.parametrize(
    ("function", "algorithm", "said"),
    [
        (dqn(add=fancy_add), "dqn", "np.add.at"),
        (swapped_settings, "td_lambda", "swaps γ and λ"),
        (bitwise_not, "td0", "`~terminated`"),
        (watkins(0, 0, lambda q, action: q[action]), "watkins_q_lambda", "as Sarsa does"),
        (vtrace_without_values, "vtrace", "without adding v(x)"),
    ],
)
def test_a_slip_without_an_id_is_put_in_words(function, algorithm, said):
    report = check(function, algorithm)
    assert (report.verdict, report.faults) == ("fail", [])
    assert said in report.findings[0]
