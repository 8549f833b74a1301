"""What the Gymnasium learners learn on several seeds, and their speed beside the bare environment.

python benchmarks/gym_learners.py [--seeds N]
"""

import argparse
import time
from functools import partial

import gymnasium
import numpy as np

import tdref
from tdref import control

LAKE, CLIFF, CAR, POLE = "FrozenLake-v1", "CliffWalking-v1", "MountainCar-v0", "CartPole-v1"


def tiles(env, **shape):
    return tdref.TileCoder(env.observation_space.low, env.observation_space.high, **shape)


def greedy_return(env, run, episodes=10):
    total = 0.0
    for seed in range(episodes):
        (observation, _), ended = env.reset(seed=seed), False
        while not ended:
            observation, reward, *flags, _ = env.step(run.estimate(observation).argmax())
            total, ended = total + reward, any(flags)
    return total / episodes


def mountain_car(method, alpha, env, seed):
    run = method(env, 500, alpha=alpha / 8, gamma=1, epsilon=0, features=tiles(env), seed=seed)
    return run.returns[-100:].mean()


def cart_pole(method, env, seed):
    return greedy_return(env, method(env, 50_000, seed=seed))


def relative_error(learned, mrp):
    """√VE of a table of values, as a share of that of all zeros."""
    exact = tdref.solve(mrp, np.eye(mrp.n_states))
    return np.sqrt(exact.value_error(learned.ravel()) / exact.value_error(0 * learned.ravel()))


def predicted(episodes, env, seed):
    mdp = control.mdp_from_env(env, 0.95)
    policy = tdref.greedy_policy(tdref.optimal_action_values(mdp), epsilon=0.1)
    run = control.predict(
        "td0", env, episodes, policy=policy, alpha=decaying(episodes), gamma=0.95, seed=seed
    )
    return relative_error(run.weights, mdp.induced(policy))


def optimised(episodes, env, seed):
    mdp = control.mdp_from_env(env, 0.95)
    run = control.q_learning(
        env, episodes, alpha=decaying(episodes), gamma=0.95, epsilon=0.5, seed=seed
    )
    best = tdref.greedy_policy(tdref.optimal_action_values(mdp))
    return relative_error(run.weights.T, mdp.state_action_mrp(best))


def decaying(episodes):
    return lambda episode: 0.5 * 0.005 ** (episode / episodes)


LAST_100, GREEDY = "mean return of the last 100", "mean return of the greedy policy"
ERROR = "relative √VE against `solve`"
LEARNING = [
    (CAR, "Sarsa, tiles, 500 episodes", LAST_100, partial(mountain_car, control.sarsa, 0.5)),
    (
        CAR,
        "Sarsa(0.9), tiles, 500 episodes",
        LAST_100,
        partial(mountain_car, partial(control.sarsa_lambda, lam=0.9), 0.1),
    ),
    (POLE, "DQN, 50,000 steps", GREEDY, partial(cart_pole, control.dqn)),
    (POLE, "Double DQN, 50,000 steps", GREEDY, partial(cart_pole, control.double_dqn)),
    (LAKE, "TD(0), 5,000 episodes", ERROR, partial(predicted, 5000)),
    (LAKE, "Q-learning, 10,000 episodes", ERROR, partial(optimised, 10_000)),
    (CLIFF, "TD(0), 3,000 episodes", ERROR, partial(predicted, 3000)),
    (CLIFF, "Q-learning, 1,000 episodes", ERROR, partial(optimised, 1000)),
]


def timed_runs():
    """(environment, label, a function that trains on it for a fraction of a second)."""
    options = {"alpha": 0.01, "gamma": 0.99}
    traced = options | {"lam": 0.9}
    car = gymnasium.make(CAR)
    small, large = tiles(car), tiles(car, tiles=200)
    fourier = tdref.Fourier(car.observation_space.low, car.observation_space.high, 5)
    yield LAKE, "TD(0), table", partial(control.predict, "td0", n_episodes=3000, **options)
    for method in control.sarsa, control.q_learning, control.expected_sarsa:
        yield LAKE, f"{method.__name__}, table", partial(method, n_episodes=2000, **options)
    for features in small, large, fourier:
        label = f"{type(features).__name__} of {features.size:,}"
        yield (
            CAR,
            f"sarsa, {label}",
            partial(control.sarsa, n_episodes=100, features=features, **options),
        )
        yield (
            CAR,
            f"sarsa_lambda, {label}",
            partial(control.sarsa_lambda, n_episodes=20, features=features, **traced),
        )
    yield (
        POLE,
        "q_learning, raw observation",
        partial(control.q_learning, n_episodes=500, **options),
    )
    yield POLE, "dqn, 64×64 MLP", partial(control.dqn, steps=5000)


def bare(env, steps=20_000):
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist():
        if any(env.step(action)[2:4]):
            env.reset()
    return steps


def rate(count_steps):
    start = time.process_time()
    return count_steps() / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    seeds = range(parser.parse_args().seeds)
    print("| Environment | Learner | Measure | Each seed |\n|---|---|---|---|")
    for name, learner, measure, score in LEARNING:
        scores = ", ".join(f"{score(gymnasium.make(name), seed):.3g}" for seed in seeds)
        print(f"| {name} | {learner} | {measure} | {scores} |", flush=True)
    print("\n| Environment | Learner | Steps a second | Bare environment | Added µs a step |")
    print("|---|---|--:|--:|--:|")
    for name, learner, train in timed_runs():
        env = gymnasium.make(name)
        alone = rate(partial(bare, env))
        learning = rate(lambda train=train, env=env: train(env).lengths.sum())
        added = 1e6 / learning - 1e6 / alone
        print(f"| {name} | {learner} | {learning:,.0f} | {alone:,.0f} | {added:.1f} |", flush=True)


if __name__ == "__main__":
    main()
