"""The algorithms that can be checked: one entry each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tdcheck.models import batch, online, returns
from tdcheck.models.tape import Tape
from tdref.arrays import Array


@dataclass(frozen=True)
class Algorithm:
    """`rule` names the reference: in tdref.replay, tdref.targets or tdref.control.

    `traits` say which cases, faults and variants apply. `needs` are the inputs that code must ask
    for (or fix), beyond those of its shape; `assumes` are values for those that it may leave out;
    `pins` are values for hyperparameters that the algorithm does not have. Without a `model`,
    faults are looked for by running the rule on altered inputs.
    """

    id: str
    definition: str
    shapes: str
    needs: str
    traits: str = ""
    model: Callable[[Tape], Array] | None = None
    parts: Mapping[str, Any] = field(default_factory=dict)
    pins: Mapping[str, float] = field(default_factory=dict)
    assumes: Mapping[str, float] = field(default_factory=dict)
    rule: str = ""


ONE_STEP = {"lam": 0.0, "n": 1}
FULL_RETURN = {"lam": 1.0}

_ENTRIES = (
    Algorithm("td0", "w += αρδ∇v(x)", "step replay loop", "alpha",
              "off-policy any-value central", online.online, pins=ONE_STEP),
    Algorithm("residual_gradient", "w += αρδ(∇v(x) − γm∇v(x′))", "step replay", "alpha",
              "off-policy any-value central residual", online.online, online.RESIDUAL, ONE_STEP),
    Algorithm("gradient_mc", "after the episode, in time order, w += α(G − v(x))∇v(x)", "replay",
              "alpha", "any-value monte-carlo", returns.monte_carlo, pins=FULL_RETURN),
    Algorithm("n_step_td", "w += α(Gₙ − v(x))∇v(x), online", "replay", "alpha n",
              "any-value window", returns.n_step_td, pins=FULL_RETURN),
    Algorithm("td_lambda", "z = ρ(γλz + x); w += αδz", "replay", "alpha lam",
              "off-policy any-value trace accumulating", online.online),
    Algorithm("true_online_td", "z = γλz + (1 − αγλz·x)x; w += αδz + α(v − v_old)(z − x)",
              "replay", "alpha lam", "trace dutch", online.online, online.TRUE_ONLINE),
    Algorithm("lstd", "(ridge·I + Σ z(x − γmx′)ᵀ) w = Σ zr", "replay", "ridge",
              "off-policy trace least-squares", online.least_squares, assumes={"lam": 0.0}),
    Algorithm("gtd2", "w += αρ(x − γmx′)(x·h); h += β(ρδ − x·h)x", "replay", "alpha beta",
              "off-policy secondary", online.online, online.GTD2, ONE_STEP),
    Algorithm("tdc", "w += αρ(δx − γmx′(x·h)); h += β(ρδ − x·h)x", "replay", "alpha beta",
              "off-policy secondary", online.online, online.TDC, ONE_STEP),
    Algorithm("emphatic_td", "F = γρ₋₁F + 1; z = ρ(γλz + (λ + (1 − λ)F)x); w += αδz", "replay",
              "alpha", "off-policy trace emphatic", online.online, online.EMPHATIC,
              assumes={"lam": 0.0}),
    Algorithm("sarsa", "w += αδ∇q(s, a), bootstrapping from the next action", "step replay loop",
              "alpha", "off-policy any-value central control sampled-action", online.online,
              online.SARSA, ONE_STEP, rule="td0"),
    Algorithm("sarsa_lambda", "z = γλz + ∇q(s, a); w += αδz", "replay loop", "alpha lam",
              "off-policy any-value trace accumulating control sampled-action", online.online,
              online.SARSA, rule="td_lambda"),
    Algorithm("expected_sarsa", "Sarsa, bootstrapping from the ε-greedy mean", "loop",
              "alpha epsilon", "control expected-action", online.online, online.EXPECTED_SARSA,
              ONE_STEP),
    Algorithm("q_learning", "w += α(r + γm·max q(s′, ·) − q(s, a))∇q(s, a)", "loop", "alpha",
              "control greedy-action", online.online, pins=ONE_STEP),
    Algorithm("watkins_q_lambda", "Q-learning with a trace, cut when the action is not maximal",
              "loop", "alpha lam epsilon",
              "control greedy-action trace accumulating watkins", online.online, online.WATKINS),
    Algorithm("td_target", "G = r + γm·v′", "targets", "", "", returns.n_step_return,
              pins=ONE_STEP),
    Algorithm("n_step_return", "G = r + γr′ + … + γᵏm·v, with k ≤ n", "targets", "n", "window",
              returns.n_step_return, pins=FULL_RETURN),
    Algorithm("lambda_return", "G = r + γm((1 − λ)v′ + λG′)", "targets", "lam", "recursion",
              returns.returns),
    Algorithm("gae", "A = δ + γλA′", "targets", "values lam", "recursion advantage",
              returns.advantages),
    Algorithm("vtrace", "G = v + A, with A = min(ρ, 1)(δ + γλA′)", "targets", "values",
              "off-policy recursion", returns.returns, assumes={"lam": 1.0}),
    Algorithm("dqn", "loss = mean of ½(r + γm·max q̄(s′, ·) − q(s, a))²", "batch", "alpha",
              "control greedy-action", batch.batch, batch.DQN),
    Algorithm("double_dqn", "as dqn, with q choosing the next action and q̄ valuing it", "batch",
              "w alpha", "control greedy-action double", batch.batch, batch.DOUBLE_DQN),
)  # fmt: skip

ALGORITHMS = {algorithm.id: algorithm for algorithm in _ENTRIES}
