"""Valid inputs for each shape, made without the checker, to tell two implementations apart."""

import inspect
from types import SimpleNamespace

import gymnasium as gym
import numpy as np

from tests.zoo.specimen import seed_global_generators

ON_POLICY = {"gradient_mc", "n_step_td", "true_online_td"}


class Draw:
    """The random choices of one trial, within what a specimen declares that it can take."""

    def __init__(self, specimen, asked, trial):
        self.rng = rng = np.random.default_rng(trial)
        self.specimen, self.asked, self.options = specimen, asked, specimen.options
        self.kind = self.options.get("features", "dense")
        self.d = self.options.get("n_inputs", rng.choice([1, 2, 3, 5, 8, 70]))
        self.n_actions = int(rng.choice([1, 2, 3, 5]))
        self.length = 400 if trial % 20 == 19 else int(rng.choice([1, 2, 3, 7, 20, 40]))
        self.scale = rng.choice([0.01, 1.0, 1.0, 1.0 if "value" in self.options else 1000.0])
        self.states = self.features(6)
        if "value" in self.options:
            self.states *= 2

    def numbers(self, *shape):
        return self.scale * self.rng.normal(size=shape)

    def action_weights(self):
        """One row for each action. Rows are sometimes equal, so that actions tie."""
        rows = self.numbers(self.n_actions, self.d)
        return (
            rows[self.rng.integers(len(rows), size=len(rows))] if self.rng.random() < 0.3 else rows
        )

    def rewards(self, *shape):
        whole = "integer-rewards" in self.options.get("also", ()) and self.rng.random() < 0.5
        return self.rng.integers(-5, 6, shape) if whole else self.numbers(*shape)

    def features(self, count):
        if self.kind == "dense":
            return self.rng.normal(size=(count, self.d)) / np.sqrt(2 * self.d)
        one_hot = np.eye(self.d)[self.rng.integers(self.d, size=count)]
        if self.kind == "one_hot":
            return one_hot
        return np.maximum(one_hot, self.rng.random(one_hot.shape) < 1.5 / self.d)

    def state(self):
        return self.states[self.rng.integers(len(self.states))].copy()

    def ratios(self, *shape):
        varied = self.options.get("off_policy") or {"rho", "rhos"} & self.asked
        if not varied or self.specimen.algorithm in ON_POLICY:
            return np.ones(shape)
        return self.rng.uniform(0, 2, shape) * (self.rng.random(shape) < 0.9)

    def can_set(self, flag):
        situation = {"terminated": "termination", "truncated": "truncation"}[flag]
        if situation in self.options.get("without", ()):
            return False
        if self.specimen.shape in ("replay", "loop"):
            return flag == "terminated" or self.specimen.algorithm != "gradient_mc"
        return flag in self.asked

    def flags(self, *shape):
        return {
            flag: (self.rng.random(shape) < 0.25) & self.can_set(flag)
            for flag in ("terminated", "truncated")
        }

    def ending(self):
        while not any((flags := self.flags()).values()):
            pass
        return {flag: bool(value) for flag, value in flags.items()}

    def hyperparameters(self):
        def fraction():
            return float(self.rng.choice([0.0, 1.0, *self.rng.uniform(0.2, 1, 8)]))

        drawn = {name: fraction() for name in ("gamma", "lam", "epsilon")}
        drawn |= {name: self.rng.uniform(0.02, 0.2) for name in ("alpha", "beta")}
        return drawn | {"n": int(self.rng.integers(1, 7)), "ridge": self.rng.uniform(0.5, 3)}


def step(draw):
    return {flag: bool(value) for flag, value in draw.flags().items()} | {
        "w": draw.numbers(draw.options.get("n_weights", draw.d)),
        "x": draw.state(),
        "reward": float(draw.numbers()),
        "x_next": draw.state(),
        "rho": float(draw.ratios()),
    }


def replay(draw):
    def episode():
        path = [draw.state() for _ in range(draw.rng.integers(draw.length) + 2)]
        steps = [
            SimpleNamespace(
                x=path[t].copy(),
                reward=float(draw.numbers()),
                x_next=path[t + 1].copy(),
                terminated=False,
                truncated=False,
                rho=float(draw.ratios()),
            )
            for t in range(len(path) - 1)
        ]
        vars(steps[-1]).update(draw.ending())
        return steps

    return {
        "w": draw.numbers(draw.options.get("n_weights", draw.d)),
        "n_features": int(draw.d),
        "episodes": [episode() for _ in range(draw.rng.integers(1, 5))],
    }


def targets(draw):
    shape = (draw.length, draw.n_actions) if draw.options.get("batched") else (draw.length,)
    flags, values, next_values = draw.flags(*shape), draw.numbers(*shape), draw.numbers(*shape)
    running = ~(flags["terminated"] | flags["truncated"])[:-1]
    next_values[:-1][running] = values[1:][running]
    return flags | {
        "rewards": draw.rewards(*shape),
        "values": values,
        "next_values": next_values,
        "rhos": draw.ratios(*shape),
    }


def batch(draw):
    size, n_actions = draw.length, draw.n_actions
    flags, legal = draw.flags(size), draw.rng.random((size, n_actions)) < 0.5
    legal[np.arange(size), draw.rng.integers(n_actions, size=size)] |= ~flags["terminated"]
    return flags | {
        "w": draw.action_weights(),
        "w_target": draw.numbers(n_actions, draw.d),
        "obs": draw.features(size),
        "actions": draw.rng.integers(n_actions, size=size),
        "rewards": draw.rewards(size),
        "next_obs": draw.features(size),
        "next_legal": legal,
    }


class Wander(gym.Env):
    """Jumps between a few states at random, and refuses to go on past an episode's end."""

    def __init__(self, draw, n_actions):
        self.draw, self.buffer, self.over, self.resets = draw, np.zeros(draw.d), True, 0
        self.action_space = gym.spaces.Discrete(n_actions, seed=0)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (draw.d,), np.float64)
        if draw.kind == "one_hot":
            self.observation_space = gym.spaces.Discrete(draw.d)
        super().reset(seed=0)

    def observe(self):
        self.buffer[:] = self.draw.state()
        if self.draw.kind == "one_hot":
            return int(self.buffer.argmax())
        reused = "reused-observations" in self.draw.options.get("also", ())
        return self.buffer if reused else self.buffer.copy()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.over, self.resets = False, self.resets + 1
        if self.resets > 100:
            raise RuntimeError("far more episodes than were asked for")
        return self.observe(), {}

    def step(self, action):
        if self.over or not self.action_space.contains(action):
            raise RuntimeError(f"step({action!r}) is not allowed now")
        self.over = self.draw.rng.random() < 1 / min(self.draw.length, 10)
        flags = self.draw.ending().values() if self.over else (False, False)
        return self.observe(), float(self.draw.numbers()), *flags, {}


def loop(draw):
    prediction = draw.specimen.algorithm == "td0"
    return {
        "w": draw.numbers(draw.d) if prediction else draw.action_weights(),
        "env": Wander(draw, 1 if prediction else draw.n_actions),
        "n_episodes": int(draw.rng.integers(1, 7)),
    }


SHAPES = {shape.__name__: shape for shape in (step, replay, targets, batch, loop)}


def outcome(specimen, trial):
    """What a specimen answers on one numbered input, with every random source seeded."""
    function, rename = specimen.build(), specimen.options.get("rename", {})
    names = {name: rename.get(name, name) for name in inspect.signature(function).parameters}
    draw = Draw(specimen, set(names.values()), trial)
    inputs = draw.hyperparameters() | SHAPES[specimen.shape](draw)
    seed_global_generators(trial)
    with np.errstate(all="ignore"):
        result = function(**{own: inputs[name] for own, name in names.items() if name in inputs})
        if callable(result):
            result = [result(x) for x in draw.states]
    return np.asarray(inputs["w"] if result is None else result)


def differ(original, changed, trials):
    """Whether some trial's answers differ beyond rounding. An exception in `changed` escapes."""
    for trial in range(trials):
        want, got = outcome(original, trial), outcome(changed, trial)
        single = want.dtype == np.float32 or "precision" in original.options
        tolerance = (1e-4 if single else 1e-10) * np.abs(want).max()
        if want.shape != got.shape or not (np.abs(got - want) <= tolerance).all():
            return True
    return False
