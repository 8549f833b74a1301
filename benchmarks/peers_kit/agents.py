"""The peers test whole agents, so this builds a tabular agent around a learner of each shape."""

import runpy
from collections import defaultdict, namedtuple

import numpy as np

Step = namedtuple("Step", "x action reward x_next terminated truncated")
N_STATES, HORIZON = 32, 20
LAM, EPSILON = 0.5, 0.1
EPISODES_PER_UPDATE = 2


class Agent:
    """Sees an environment through one-hot states, and is the learner's environment in turn."""

    def __init__(self, path, function, seed, env, n_actions, alpha, gamma, optimism=0.0):
        module = runpy.run_path(path)
        module["rng"].bit_generator.state = np.random.default_rng(seed).bit_generator.state
        self.learner, self.choose = module[function], module["choose"]
        self.update, self.env, self.alpha, self.gamma = getattr(self, function), env, alpha, gamma
        self.w = np.full((n_actions, N_STATES), optimism)
        self.w_target = self.w.copy()
        self.numbers = defaultdict(lambda: min(len(self.numbers), N_STATES - 1))
        self.steps = self.age = 0

    def features(self, observation):
        return np.eye(1, N_STATES, self.numbers[tuple(observation)])[0]

    def reset(self):
        self.age = 0
        return self.features(self.env.reset()[0]), {}

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.steps, self.age = self.steps + 1, self.age + 1
        return (
            self.features(observation),
            reward,
            terminated,
            truncated or self.age == HORIZON,
            info,
        )

    def train(self, n_steps):
        while self.steps < n_steps:
            self.update()
        return self

    def play(self, epsilon=EPSILON):
        """One episode."""
        steps, (x, _) = [], self.reset()
        while not (steps and (steps[-1].terminated or steps[-1].truncated)):
            action = self.choose(self.w, x, epsilon)
            x_next, reward, terminated, truncated, _ = self.step(action)
            steps.append(Step(x, action, reward, x_next, terminated, truncated))
            x = x_next
        return steps

    def pair(self, x, action):
        """The features of a state and an action."""
        return np.outer(np.arange(len(self.w)) == action, x).ravel()

    def on_pairs(self):
        """An episode whose states are pairs, each followed by the greedy action's pair."""
        return [
            step._replace(
                x=self.pair(step.x, step.action),
                x_next=self.pair(step.x_next, self.choose(self.w, step.x_next, 0.0)),
            )
            for step in self.play()
        ]

    def td_step(self):
        for x, _, *outcome in self.on_pairs():
            self.w.flat = self.learner(self.w.ravel(), x, *outcome, self.alpha, self.gamma)

    def td_lambda_replay(self):
        episodes = [self.on_pairs() for _ in range(EPISODES_PER_UPDATE)]
        self.w.flat = self.learner(self.w.ravel(), episodes, self.alpha, self.gamma, LAM)

    def columns(self):
        steps = [step for _ in range(EPISODES_PER_UPDATE) for step in self.play()]
        return map(np.array, zip(*steps, strict=True))

    def lambda_targets(self):
        obs, actions, rewards, next_obs, *flags = self.columns()
        targets = self.learner(rewards, (next_obs @ self.w.T).max(axis=1), *flags, self.gamma, LAM)
        for x, action, target in zip(obs, actions, targets, strict=True):
            self.w[action] += self.alpha * (target - self.w[action] @ x) * x

    def dqn_batch(self):
        batch, self.w_target = list(self.columns()), self.w.copy()
        for _ in batch[0]:
            self.w = self.learner(self.w, self.w_target, *batch, self.alpha, self.gamma)

    def sarsa_lambda_loop(self):
        settings = EPISODES_PER_UPDATE, self.alpha, self.gamma, LAM, EPSILON
        self.w = self.learner(self.w, self, *settings)
