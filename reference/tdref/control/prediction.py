"""Any prediction algorithm, trained on an environment under a given policy."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms import Learner, Transition
from tdref.algorithms.method import RIDGE
from tdref.approximators import LINEAR, MLP, Approximator
from tdref.arguments import count, numbers, step_size, unit_interval
from tdref.arrays import Vector
from tdref.control.interaction import (
    Env,
    Interaction,
    Schedule,
    Seed,
    Training,
    ValueFunction,
    scheduled,
)
from tdref.control.observations import FeatureFunction, Observation
from tdref.processes.policies import as_policy

Policy = ArrayLike | Callable[[Observation], ArrayLike]


def predict(
    algorithm: str,
    env: Env,
    n_episodes: int,
    *,
    gamma: float,
    policy: Policy | None = None,
    behaviour: Policy | None = None,
    alpha: Schedule | None = None,
    lam: float = 0.0,
    beta: float | None = None,
    n: int = 1,
    ridge: float = RIDGE,
    w: ArrayLike | None = None,
    features: FeatureFunction | None = None,
    approximator: Approximator = LINEAR,
    seed: Seed = 0,
) -> Training:
    """Learn the state values of `policy`, which is uniform by default.

    A policy is a function from an observation to an action or to a probability for each action;
    for Discrete observations it may be an array with one of those for each state. With a
    `behaviour` policy, that one acts and the updates carry importance ratios. `alpha` is a
    number, or a function of the episode's number.
    """
    task = Interaction(env, features, seed)
    target = _chances("policy", policy, env, task)
    acting = None if behaviour is None else _chances("behaviour", behaviour, env, task)
    if isinstance(approximator, MLP):
        w = approximator.initial_weights(task.rng) if w is None else w
    elif approximator == LINEAR:
        w = np.zeros(task.n_features) if w is None else numbers("w", w, (task.n_features,))
    elif w is None:
        raise ValueError("w is None. Pass the initial weights of your approximator.")
    learner = Learner(
        algorithm,
        w,
        gamma=unit_interval("gamma", gamma),
        alpha=None if alpha is None else step_size("alpha", scheduled(alpha, 0)),
        lam=unit_interval("lam", lam),
        beta=beta,
        n=n,
        ridge=ridge,
        approximator=approximator,
    )

    def episode() -> None:
        x, terminated, truncated = task.start(), False, False
        while not (terminated or truncated):
            pi = target(task.observation)
            b = acting(task.observation) if acting else pi
            if acting and any(wanted > 0 == taken for wanted, taken in zip(pi, b, strict=True)):
                raise ValueError(
                    f"At {task.observation!r}, policy is {pi} and behaviour is {b}. "
                    "Give behaviour a positive probability for every action that policy takes."
                )
            totals = list(accumulate(b))
            action = bisect(totals, task.rng.random() * totals[-1])
            reward, x_next, terminated, truncated = task.step(action)
            rho = pi[action] / b[action]
            learner.update(
                Transition(
                    cast(Vector, x), reward, cast(Vector, x_next), terminated, truncated, rho
                )
            )
            x = x_next

    with np.errstate(over="ignore", invalid="ignore"):
        for number in range(count("n_episodes", n_episodes, least=0)):
            if callable(alpha):
                learner.alpha = step_size("alpha", alpha(number))
            episode()
    return task.result(learner.w, cast(ValueFunction, approximator.value))


def _chances(
    name: str, policy: Policy | None, env: Env, task: Interaction
) -> Callable[[Observation], list[float]]:
    """A policy in any of its forms, as a function that gives each action's probability."""
    from gymnasium.spaces import Discrete

    k, space = task.n_actions, env.observation_space
    if policy is None:
        return lambda _: [1 / k] * k
    if callable(policy):
        return lambda observation: _checked(name, policy(observation), task)
    if not isinstance(space, Discrete):
        raise ValueError(f"{name} is an array, but observations are {space}. Pass a function.")
    table, first = numbers(name, policy), int(space.start)
    table = table - task.actions[0] if table.ndim == 1 else table
    rows: list[list[float]] = as_policy(name, table, int(space.n), k).tolist()
    return lambda state: rows[state - first]


def _checked(name: str, answer: ArrayLike, task: Interaction) -> list[float]:
    given, actions = np.asarray(answer), task.actions
    chances: list[float] = given.tolist() if given.ndim else [given.item() == a for a in actions]
    # The tolerance admits probabilities that were normalised in float32.
    if given.shape not in {(), (len(actions),)} or not (
        min(chances) >= 0 and abs(sum(chances) - 1) < 1e-5
    ):
        raise ValueError(
            f"{name} gave {answer!r}. Return an action from {actions[0]} to {actions[-1]}, "
            f"or {len(actions)} probabilities that sum to 1."
        )
    return chances
