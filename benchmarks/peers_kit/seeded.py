"""The learners as they are given to the tools: as written, or with one edit."""

from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).with_name("learners.py").read_text()
SHAPES = {  # the function in learners.py, and the algorithm that it implements
    "step": ("td_step", "td0"),
    "replay": ("td_lambda_replay", "td_lambda"),
    "targets": ("lambda_targets", "lambda_return"),
    "batch": ("dqn_batch", "dqn"),
    "loop": ("sarsa_lambda_loop", "sarsa_lambda"),
}


class Learner(NamedTuple):
    shape: str
    name: str = ""
    old: str = ""
    new: str = ""

    def source(self) -> str:
        if self.name and SOURCE.count(self.old) != 1:
            raise ValueError(f"{self.old!r} must occur once in learners.py to seed {self.name}")
        return SOURCE.replace(self.old, self.new)


RIGHT = [Learner(shape) for shape in SHAPES]
VARIANTS = [
    Learner("step", "float32", "w + alpha * delta * x", "np.float32(w + alpha * delta * x)"),
    Learner("batch", "huber", "errors[:, None]", "errors[:, None].clip(-1, 1)"),
]
FAULTY = [
    Learner("step", "terminal-bootstrap", "0.0 if terminated else gamma", "gamma"),
    Learner("step", "discount-missing", "terminated else gamma", "terminated else 1.0"),
    Learner("step", "target-gradient", "delta * x", "delta * (x - discount * x_next)"),
    Learner("step", "gradient-at-next-state", "delta * x", "delta * x_next"),
    Learner("step", "sign-flipped", "w + alpha * delta", "w - alpha * delta"),
    Learner("step", "step-size-scaled", "alpha * delta", "2 * alpha * delta"),
    Learner("replay", "current-as-next", "w @ step.x_next", "w @ step.x"),
    Learner("replay", "trace-decay", "gamma * lam * z", "lam * z"),
    Learner("targets", "mask-inverted", "(not terminated[t])", "terminated[t]"),
    Learner("targets", "reward-shifted", "rewards[t]", "rewards[t - 1]"),
    Learner("targets", "return-crosses-episode", "terminated[t] or truncated[t]", "terminated[t]"),
    Learner("batch", "target-network-unused", "w_target.T", "w.T"),
    Learner("batch", "wrong-max", ".max(axis=1)", ".min(axis=1)"),
    Learner("batch", "discount-misplaced", "gamma * ~terminated", "gamma**2 * ~terminated"),
    Learner("loop", "trace-not-reset", "z[:] = 0", "pass"),
    Learner("loop", "truncation-as-termination", " else w[next", " or truncated else w[next"),
]
