"""Right implementations, declared as another algorithm."""

from dataclasses import replace

from tests.zoo.right import batch, loop, replay, step, targets


def declared(algorithm, specimen, changes=None):
    """The specimen under a wrong name, and its true one. `changes` adds unused parameters."""
    return replace(specimen.edited(changes or {}), algorithm=algorithm), specimen.algorithm


ASKS_FOR_LAM = {"alpha, gamma": "alpha, lam, gamma"}

IMPOSTORS = [
    declared("td0", step.residual),
    declared("residual_gradient", step.td0),
    declared("residual_gradient", step.network),
    declared("td_lambda", replay.td0, ASKS_FOR_LAM),
    declared("td_lambda", replay.true_online),
    declared("td_lambda", replay.emphatic),
    declared("true_online_td", replace(replay.td_lambda, options={})),
    declared("emphatic_td", replay.td_lambda),
    declared("gtd2", replay.tdc),
    declared("tdc", replay.gtd2),
    declared("tdc", replay.td0, {"alpha, gamma": "alpha, beta, gamma"}),
    declared("n_step_td", replace(replay.td0, options={}), {"alpha, gamma": "alpha, n, gamma"}),
    declared("gae", targets.lambda_return),
    declared("lambda_return", targets.gae),
    declared("vtrace", targets.lambda_return, {"gamma, lam": "rhos, gamma, lam"}),
    declared("n_step_return", targets.one_step, {"gamma)": "gamma, n)"}),
    declared("dqn", batch.double),
    declared("double_dqn", batch.dqn),
    declared("double_dqn", batch.huber),
    declared("sarsa", loop.q_learning),
    declared("sarsa", loop.expected_sarsa),
    declared("q_learning", loop.sarsa),
    declared("expected_sarsa", loop.q_learning),
    declared("sarsa_lambda", loop.watkins),
    declared("watkins_q_lambda", loop.sarsa_lambda),
    declared("sarsa_lambda", loop.sarsa, ASKS_FOR_LAM),
]
