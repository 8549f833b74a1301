"""Each rule against a second derivation: a forward view, or a closed form in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tdref
from tdref import Transition, replay

ALPHA, GAMMA, LAM, D = 0.125, 0.75, 0.5, 3
W = np.array([0.5, -1.0, 0.25])


def recorded(off_policy=False, ends=("terminated", "truncated", "both", "terminated")):
    """Episodes of 6, 5, 1 and 2 steps, in numbers that are exact as fractions."""
    rng, episodes = np.random.default_rng(0), []
    for length, end in zip((6, 5, 1, 2), ends, strict=True):
        xs = rng.integers(-8, 9, (length + 1, D)) / 8
        episodes.append([])
        for t in range(length):
            last, rho = t == length - 1, rng.integers(1, 8) / 4 if off_policy else 1.0
            flags = last and end != "truncated", last and end != "terminated"
            episodes[-1].append(Transition(xs[t], rng.integers(-8, 9) / 4, xs[t + 1], *flags, rho))
    return episodes


def n_step_target(episode, t, n, value):
    window = episode[t : t + n]
    rewards = sum(GAMMA**k * step.reward for k, step in enumerate(window))
    last = window[-1]
    return rewards + (not last.terminated) * GAMMA ** len(window) * value(last.x_next, t + n - 1)


def delta(w, step):
    return step.reward + GAMMA * (not step.terminated) * (w @ step.x_next) - w @ step.x


def test_one_step_by_hand():
    step = Transition([1, 2], 1, [0, 1], rho=2)
    # δ = 1 + ½·3 − 7
    assert tdref.td0([1, 3], step, 0.25, 0.5).tolist() == [-1.25, -1.5]
    assert tdref.residual_gradient([1, 3], step, 0.25, 0.5).tolist() == [-1.25, -0.375]
    assert tdref.td0([1, 3], step._replace(truncated=True), 0.25, 0.5).tolist() == [-1.25, -1.5]
    assert tdref.td0([1, 3], step._replace(terminated=True), 0.25, 0.5).tolist() == [-2, -3]


@pytest.mark.parametrize("n", [1, 2, 3, 6, 50])
@pytest.mark.parametrize("off_policy", [False, True])
def test_n_step_td_follows_its_returns(n, off_policy):
    episodes, w = recorded(off_policy), W.copy()
    for episode in episodes:
        for t, step in enumerate(episode):
            target = n_step_target(episode, t, n, lambda x, _: w @ x)  # noqa: B023
            ratio = np.prod([later.rho for later in episode[t : t + n]])
            w += ALPHA * ratio * (target - w @ step.x) * step.x
    assert_allclose(replay("n_step_td", episodes, W, alpha=ALPHA, gamma=GAMMA, n=n), w)


def test_monte_carlo_follows_the_returns_in_time_order():
    episodes, w = recorded(ends=["terminated"] * 4), W.copy()
    for episode in episodes:
        for t, step in enumerate(episode):
            G = sum(GAMMA**k * later.reward for k, later in enumerate(episode[t:]))
            w += ALPHA * (G - w @ step.x) * step.x
    assert_allclose(replay("gradient_mc", episodes, W, alpha=ALPHA, gamma=GAMMA), w)


def trace(episode, t, emphasis=lambda episode, k: 1):
    """The trace as a sum over the past, with no recursion."""
    return sum(
        (GAMMA * LAM) ** (t - k)
        * np.prod([step.rho for step in episode[k : t + 1]])
        * emphasis(episode, k)
        * episode[k].x
        for k in range(t + 1)
    )


def emphasis(episode, k):
    follow_on = sum(GAMMA ** (k - j) * np.prod([s.rho for s in episode[j:k]]) for j in range(k + 1))
    return LAM + (1 - LAM) * follow_on


@pytest.mark.parametrize(("name", "weight"), [("td_lambda", ()), ("emphatic_td", (emphasis,))])
def test_traces_are_sums_over_the_episode(name, weight):
    episodes, w = recorded(off_policy=True), W.copy()
    for episode in episodes:
        for t, step in enumerate(episode):
            w += ALPHA * delta(w, step) * trace(episode, t, *weight)
    assert_allclose(replay(name, episodes, W, alpha=ALPHA, gamma=GAMMA, lam=LAM), w)


@pytest.mark.parametrize("off_policy", [False, True])
def test_true_online_td_is_the_online_lambda_return_algorithm(off_policy):
    """With ratios, the forward view of van Hasselt, Mahmood & Sutton (2014); α varies too."""
    episodes, w = recorded(off_policy), W.copy()
    learner = tdref.Learner("true_online_td", W, alpha=ALPHA, gamma=GAMMA, lam=LAM)
    for episode in episodes:
        ends = [w]  # the weights at each horizon
        for horizon, latest in enumerate(episode, 1):
            targets, surprise = [], 0.0
            for t, step in reversed(list(enumerate(episode[:horizon]))):
                after = ends[t] @ step.x_next
                if targets:
                    surprise = episode[t + 1].rho * (targets[0] - after)
                targets.insert(
                    0, step.reward + GAMMA * (not step.terminated) * (after + LAM * surprise)
                )
            w = ends[0].copy()
            for t, (step, target) in enumerate(zip(episode, targets, strict=False)):
                w += ALPHA / (t + 1) * step.rho * (target - w @ step.x) * step.x
            ends.append(w)
            learner.alpha = ALPHA / horizon
            learner.update(latest)
            assert_allclose(learner.w, w)


@pytest.mark.parametrize("name", ["lstd", "recursive_lstd"])
def test_least_squares_leaves_no_error_along_the_traces(name):
    episodes = recorded(off_policy=True)
    w = replay(name, episodes, W, gamma=GAMMA, lam=LAM, ridge=0.25)
    total = sum(delta(w, step) * trace(e, t) for e in episodes for t, step in enumerate(e))
    assert_allclose(total, 0.25 * w)


def test_lstd_without_a_ridge_gives_the_shortest_solution():
    episodes = [[Transition([1, 1], 2, [0, 0], True)]]
    assert_allclose(replay("lstd", episodes, [0, 0], gamma=1, ridge=0), [1, 1])


@pytest.mark.parametrize("name", ["gtd2", "tdc"])
def test_gradient_td_in_exact_arithmetic(name):
    exact = np.vectorize(Fraction)
    episodes, w, h = recorded(off_policy=True), exact(W), exact(np.zeros(D))
    alpha, beta = Fraction(ALPHA), Fraction(1, 4)
    for step in (step for episode in episodes for step in episode):
        x, rho = exact(step.x), Fraction(step.rho)
        ahead = exact(GAMMA * (not step.terminated) * step.x_next)
        error = Fraction(step.reward) + w @ (ahead - x)
        move = (x - ahead) * (x @ h) if name == "gtd2" else error * x - ahead * (x @ h)
        w, h = w + alpha * rho * move, h + beta * (rho * error - x @ h) * x
    got = replay(name, episodes, W, alpha=ALPHA, beta=0.25, gamma=GAMMA)
    assert_allclose(got, w.astype(float), rtol=1e-13)


def test_nonlinear_steps_against_finite_differences():
    net, step = tdref.MLP(D, 4), recorded()[0][0]
    w = net.initial_weights(0)

    def descent(target):
        def loss(u):
            return (step.reward + GAMMA * target(u) - net.value(u, step.x)) ** 2 / 2

        return [(loss(w - h) - loss(w + h)) / 2e-6 for h in 1e-6 * np.eye(len(w))]

    held, free = (lambda _: net.value(w, step.x_next)), (lambda u: net.value(u, step.x_next))
    assert_allclose(tdref.td0(w, step, 1, GAMMA, net) - w, descent(held), atol=1e-8)
    assert_allclose(tdref.residual_gradient(w, step, 1, GAMMA, net) - w, descent(free), atol=1e-8)
