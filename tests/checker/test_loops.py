"""The loop shape's environment, and loops that break its rules."""

import functools
from collections import Counter

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tdcheck
from tests.checker.learners import q_learning


def check(function, **options):
    return tdcheck.check(tdcheck.candidate("q_learning", **options)(function), effort="quick")


def environments(**options):
    """Every environment of one check, with its number of episodes, before it is used."""
    found = []
    check(lambda env, n_episodes, alpha, gamma: found.append((env, n_episodes)), **options)
    return found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", ["dense", "binary", "one_hot"])
def test_every_environment_passes_gymnasiums_check(features):
    found = environments(features=features)
    assert len(found) > 40
    for env, _ in found:
        check_env(env, skip_render_check=True)


def test_episodes_end_in_every_way():
    endings = Counter()
    for env, n_episodes in environments():
        for _ in range(n_episodes):
            env.reset()
            steps = 1
            while not any(flags := env.step(0)[2:4]):
                steps += 1
            endings[*flags, steps == 1] += 1
    assert len(endings) == 6


@pytest.mark.parametrize("also", [set(), {"reused-observations"}])
def test_the_buffer_is_reused_only_on_request(also):
    env, _ = environments(also=also)[0]
    assert (env.reset()[0] is env.step(0)[0]) == bool(also)


def forever(w, env, n_episodes, alpha, gamma):
    while True:
        env.reset()


def one_short(w, env, n_episodes, alpha, gamma, epsilon):
    return q_learning(w, env, max(1, n_episodes - 1), alpha, gamma, epsilon)


@pytest.mark.parametrize(
    ("loop", "said"),
    [
        (forever, "never finishes"),
        (lambda w, env, n_episodes, alpha, gamma: w, "never steps"),
        (one_short, "episodes when n_episodes is"),
        (functools.partial(q_learning, patience=1), "leaves an episode after 1 step"),
        (
            functools.partial(q_learning, until=lambda flags: flags[0]),
            "after the episode was truncated",
        ),
        (lambda env, n_episodes, alpha, gamma: (env.reset(), env.step(99)), "takes action 99"),
    ],
)
def test_a_loop_that_breaks_the_rules_fails(loop, said):
    report = check(loop)
    assert report.verdict == "fail"
    assert said in report.findings[0]


def test_a_loop_may_have_its_own_time_limit():
    assert check(functools.partial(q_learning, patience=100))


def test_the_first_wrong_transition_is_found():
    def third_reward_lost(w, env, n_episodes, alpha, gamma, epsilon):
        step, count = env.step, iter(range(10**6))

        def spoilt(action):
            x, reward, *rest = step(action)
            return x, reward * (next(count) != 2), *rest

        env.step = spoilt
        return q_learning(w, env, n_episodes, alpha, gamma, epsilon)

    report = check(third_reward_lost)
    assert report.faults == []
    assert "The first transition to go wrong is step 2." in str(report)
    assert np.shape(report.counterexample["case"]["x"]) == (3, 1)
