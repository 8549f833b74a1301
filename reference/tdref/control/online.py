"""Episodic semi-gradient control with an ε-greedy policy.

Each method is TD(0) or TD(λ) on state–action pairs. They differ in the next action that they
bootstrap from. Linear weights are (actions, features), or one vector under `PairFeatures`, and
start at zero unless `w` is given. `alpha` and `epsilon` are numbers, or functions of the episode's
number. Sections are those of Sutton & Barto (2018).
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms import Transition
from tdref.approximators import LINEAR, MLP, Linear
from tdref.arguments import count, step_size, unit_interval
from tdref.control.action_values import ActionValues, SharedQ, action_values
from tdref.control.exploration import epsilon_greedy, probabilities
from tdref.control.interaction import Env, Interaction, Schedule, Seed, Training, scheduled
from tdref.control.observations import FeatureFunction, PairFeatures
from tdref.control.traces import pair_learner


def sarsa(
    env: Env,
    n_episodes: int,
    *,
    alpha: Schedule,
    gamma: float,
    epsilon: Schedule = 0.1,
    w: ArrayLike | None = None,
    features: FeatureFunction | PairFeatures | None = None,
    network: MLP | Linear = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Sarsa: the target is r + γ·q̂(s′, a′), for the action a′ taken next. Section 10.1."""
    task, q = _setting(env, features, network, seed)
    return _train(task, q, w, n_episodes, alpha, gamma, epsilon, "taken")


def sarsa_lambda(
    env: Env,
    n_episodes: int,
    *,
    alpha: Schedule,
    gamma: float,
    lam: float,
    epsilon: Schedule = 0.1,
    w: ArrayLike | None = None,
    features: FeatureFunction | PairFeatures | None = None,
    network: MLP | Linear = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Sarsa(λ), with accumulating traces. Section 12.7."""
    task, q = _setting(env, features, network, seed)
    return _train(task, q, w, n_episodes, alpha, gamma, epsilon, "taken", lam)


def expected_sarsa(
    env: Env,
    n_episodes: int,
    *,
    alpha: Schedule,
    gamma: float,
    epsilon: Schedule = 0.1,
    w: ArrayLike | None = None,
    features: FeatureFunction | PairFeatures | None = None,
    network: MLP | Linear = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Expected Sarsa: the target is r + γ·Σ π(a|s′)·q̂(s′, a). Section 6.6."""
    task, q = _setting(env, features, network, seed)
    return _train(task, q, w, n_episodes, alpha, gamma, epsilon, "expected")


def q_learning(
    env: Env,
    n_episodes: int,
    *,
    alpha: Schedule,
    gamma: float,
    epsilon: Schedule = 0.1,
    w: ArrayLike | None = None,
    features: FeatureFunction | PairFeatures | None = None,
    network: MLP | Linear = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Q-learning: the target is r + γ·max q̂(s′, ·). Section 6.5."""
    task, q = _setting(env, features, network, seed)
    return _train(task, q, w, n_episodes, alpha, gamma, epsilon, "best")


def watkins_q_lambda(
    env: Env,
    n_episodes: int,
    *,
    alpha: Schedule,
    gamma: float,
    lam: float,
    epsilon: Schedule = 0.1,
    w: ArrayLike | None = None,
    features: FeatureFunction | PairFeatures | None = None,
    network: MLP | Linear = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Watkins's Q(λ): the trace is cut before an action that is not maximal. Section 12.10."""
    task, q = _setting(env, features, network, seed)
    return _train(task, q, w, n_episodes, alpha, gamma, epsilon, "best", lam)


def _setting(
    env: Env, features: FeatureFunction | PairFeatures | None, network: MLP | Linear, seed: Seed
) -> tuple[Interaction, ActionValues]:
    task = Interaction(env, features, seed)
    if isinstance(features, PairFeatures) and isinstance(network, Linear):
        return task, SharedQ(task)
    return task, action_values(task, network)


def _train(
    task: Interaction,
    q: ActionValues,
    w: ArrayLike | None,
    n_episodes: int,
    alpha: Schedule,
    gamma: float,
    epsilon: Schedule,
    bootstrap: Literal["taken", "expected", "best"],
    lam: float | None = None,
) -> Training:
    initial = q.initial_weights(w)
    gamma, decay = unit_interval("gamma", gamma), unit_interval("lam", lam or 0)
    learner = pair_learner(initial.ravel(), task.x, gamma, decay, q.approximator)
    weights = learner.w.reshape(initial.shape)
    # An update that depends on the next action needs it chosen first.
    chooses_first = bootstrap == "taken" or lam is not None

    def episode(epsilon: float) -> None:
        x = task.start()
        action = epsilon_greedy(q.values(weights, x).tolist(), epsilon, task.rng)
        while True:
            pair = q.pair(x, action)
            reward, x, terminated, truncated = task.step(action)
            values = q.values(weights, x).tolist()
            if chooses_first:
                action = epsilon_greedy(values, epsilon, task.rng)
            if bootstrap == "expected":
                successor = q.mixture(x, probabilities(values, epsilon))
            else:
                successor = q.pair(x, action if bootstrap == "taken" else values.index(max(values)))
            learner.update(Transition(pair, reward, successor, terminated, truncated))
            if terminated or truncated:
                return
            if not chooses_first:
                action = epsilon_greedy(q.values(weights, x).tolist(), epsilon, task.rng)
            elif bootstrap == "best" and values[action] < max(values):
                learner.cut_trace()

    with np.errstate(over="ignore", invalid="ignore"):
        for number in range(count("n_episodes", n_episodes, least=0)):
            learner.alpha = step_size("alpha", scheduled(alpha, number))
            episode(unit_interval("epsilon", scheduled(epsilon, number)))
    return task.result(weights, q.values)
