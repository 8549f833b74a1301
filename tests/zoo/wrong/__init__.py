"""Wrong implementations: small edits to the right ones, alone and in pairs."""

from tests.zoo.wrong import actions, breakdowns, episode_ends, td_error, traces, unexplained, update

SINGLES = [
    mistake
    for module in (episode_ends, td_error, update, traces, actions, breakdowns)
    for mistake in module.MISTAKES
]
UNEXPLAINED = unexplained.MISTAKES


def _pair(original, *forms):
    first, second = (m for m in SINGLES if m.original.name == original and m.form in forms)
    return first + second


PAIRS = [
    _pair("step.td0", "no-mask", "doubled"),
    _pair("step.td0", "done", "no-stop-gradient"),
    _pair("step.td0", "undiscounted", "descent"),
    _pair("step.td0", "flag-as-mask", "next-features"),
    _pair("step.network", "no-mask", "twice"),
    _pair("step.off_policy", "own-value", "omitted"),
    _pair("replay.td0", "done", "previous-wraps"),
    _pair("replay.td0", "all-but-last", "squared"),
    _pair("replay.td_lambda", "no-mask", "made-once"),
    _pair("replay.td_lambda", "done", "lambda"),
    _pair("replay.td_lambda", "decay-after-adding", "omitted"),
    _pair("replay.true_online", "accumulating-trace", "done"),
    _pair("replay.n_step", "always-n", "no-mask"),
    _pair("replay.monte_carlo", "undiscounted", "doubled"),
    _pair("replay.lstd", "no-mask", "gamma"),
    _pair("replay.tdc", "sign", "done"),
    _pair("replay.emphatic", "made-once", "omitted"),
    _pair("targets.gae", "done", "lambda"),
    _pair("targets.gae", "no-mask", "never-cut"),
    _pair("targets.gae", "previous-wraps", "undiscounted"),
    _pair("targets.n_step", "always-n", "not-at-truncation"),
    _pair("targets.lambda_return", "late", "undiscounted"),
    _pair("targets.vtrace", "omitted", "no-mask"),
    _pair("batch.dqn", "done", "online-weights"),
    _pair("batch.dqn", "column-of-targets", "no-mask"),
    _pair("batch.dqn", "minimum", "undiscounted"),
    _pair("batch.double", "swapped", "flag-as-mask"),
    _pair("batch.masked", "times-zero", "online-weights"),
    _pair("batch.huber", "index", "descent"),
    _pair("loop.q_learning", "done", "inverted"),
    _pair("loop.q_learning", "no-mask", "minimum"),
    _pair("loop.sarsa", "drawn-again", "done"),
    _pair("loop.sarsa_lambda", "made-once", "applies"),
    _pair("loop.watkins", "never", "lambda"),
    _pair("loop.td0", "reset-as-a-step", "no-mask"),
]
