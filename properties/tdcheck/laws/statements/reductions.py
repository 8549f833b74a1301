"""Settings at which one method, or one target, is another."""

import numpy as np
from numpy.typing import ArrayLike

import tdref
from tdcheck.laws.comparisons import EXACT, equal
from tdcheck.laws.law import law
from tdcheck.strategies import Recording, discounts, recordings, trace_decays
from tdref import Transition, targets
from tdref.arrays import Flags, Vector

_GAMMA = discounts(one=True)


@law("lambda-zero-is-td0", recording=recordings(off_policy=True), gamma=_GAMMA)
def lambda_zero_is_td0(recording: Recording, gamma: float) -> None:
    """At λ = 0, TD(λ) and true online TD(λ) are TD(0), and the λ-return is the one-step target."""
    for algorithm in "td_lambda", "true_online_td":
        _same_weights(recording, algorithm, _stepwise_td0(recording, gamma), gamma, lam=0)
    r, _, v_next, flags = _columns(recording)
    found = targets.lambda_return(r, v_next, *flags, gamma, 0)
    _same("The λ-return", found, targets.td_target(r, v_next, flags[0], gamma), recording)


@law("one-step-is-td0", recording=recordings(), gamma=_GAMMA)
def one_step_is_td0(recording: Recording, gamma: float) -> None:
    """At n = 1, n-step TD is TD(0), and the n-step return is the one-step target."""
    _same_weights(recording, "n_step_td", _stepwise_td0(recording, gamma), gamma, n=1)
    r, _, v_next, flags = _columns(recording)
    found = targets.n_step_return(r, v_next, *flags, gamma, 1)
    _same("The n-step return", found, targets.td_target(r, v_next, flags[0], gamma), recording)


@law("lambda-one-is-monte-carlo", recording=recordings(truncation=False), gamma=_GAMMA)
def lambda_one_is_monte_carlo(recording: Recording, gamma: float) -> None:
    """At λ = 1 the λ-return is the return, and true online TD(λ) is gradient Monte Carlo, as is
    n-step TD once n spans the episode.
    """
    returns = [
        sum(gamma**k * step.reward for k, step in enumerate(episode[t:]))
        for episode in recording.episodes
        for t in range(len(episode))
    ]
    r, _, v_next, flags = _columns(recording)
    _same("The λ-return", targets.lambda_return(r, v_next, *flags, gamma, 1), returns, recording)
    w, alpha = recording.w0, _step_size(recording)
    for step, target in zip(recording.steps, returns, strict=True):
        w = w + alpha * (target - w @ step.x) * step.x
    for algorithm in "gradient_mc", "true_online_td", "n_step_td":
        _same_weights(recording, algorithm, w, gamma, lam=1, n=len(returns))


@law(
    "true-online-is-online-lambda-return", recording=recordings(), gamma=_GAMMA, lam=trace_decays()
)
def true_online(recording: Recording, gamma: float, lam: float) -> None:
    """True online TD(λ) equals the online λ-return algorithm, which after every step redoes the
    episode's updates towards λ-returns cut at that step.
    """
    w, alpha = recording.w0, _step_size(recording)
    for episode in recording.episodes:
        first, v_next = w, []
        for horizon, latest in enumerate(episode, 1):
            v_next.append(w @ latest.x_next)
            seen, w = episode[:horizon], first
            rewards = [step.reward for step in seen]
            returns = targets.lambda_return(rewards, v_next, *_flags(seen), gamma, lam)
            for step, target in zip(seen, returns, strict=True):
                w = w + alpha * (target - w @ step.x) * step.x
    _same_weights(recording, "true_online_td", w, gamma, lam=lam)


@law("recursive-lstd-is-lstd", recording=recordings(), gamma=_GAMMA, lam=trace_decays())
def recursive_lstd_is_lstd(recording: Recording, gamma: float, lam: float) -> None:
    """Recursive LSTD(λ), started at I/ridge, returns the same weights as the batch solution."""
    # At least twice ‖A‖, so that no matrix on the way is near singular.
    ridge = 2 * max(map(len, recording.episodes)) / _step_size(recording)
    batch, recursive = (
        tdref.replay(name, recording.episodes, recording.w0, gamma=gamma, lam=lam, ridge=ridge)
        for name in ("lstd", "recursive_lstd")
    )
    _same("The w of recursive_lstd", recursive, batch, recording)


@law("lambda-return-averages-n-step", recording=recordings(), gamma=_GAMMA, lam=trace_decays())
def lambda_return_averages(recording: Recording, gamma: float, lam: float) -> None:
    """The λ-return is the mean of the n-step returns under the weights (1 − λ)λⁿ⁻¹."""
    r, _, v_next, flags = _columns(recording)
    longest = max(map(len, recording.episodes))
    weights = [(1 - lam) * lam**k for k in range(longest - 1)] + [lam ** (longest - 1)]
    returns = [targets.n_step_return(r, v_next, *flags, gamma, n + 1) for n in range(longest)]
    found = targets.lambda_return(r, v_next, *flags, gamma, lam)
    _same("The λ-return", found, np.dot(weights, returns), recording)


@law("gae-is-lambda-return", recording=recordings(), gamma=_GAMMA, lam=trace_decays())
def gae_is_lambda_return(recording: Recording, gamma: float, lam: float) -> None:
    """GAE plus the values is the λ-return."""
    r, v, v_next, flags = _columns(recording)
    found = targets.gae(r, v, v_next, *flags, gamma, lam) + v
    _same("GAE + v", found, targets.lambda_return(r, v_next, *flags, gamma, lam), recording)


@law("vtrace-is-lambda-return", recording=recordings(), gamma=_GAMMA, lam=trace_decays())
def vtrace_is_lambda_return(recording: Recording, gamma: float, lam: float) -> None:
    """On-policy, V-trace is the λ-return. So it is when every ratio is clipped to 1."""
    r, v, v_next, flags = _columns(recording)
    expected = targets.lambda_return(r, v_next, *flags, gamma, lam)
    for rhos in np.ones(len(r)), 1 + np.abs(r):
        _same(
            "V-trace", targets.vtrace(r, v, v_next, *flags, rhos, gamma, lam), expected, recording
        )


def _columns(recording: Recording) -> tuple[Vector, Vector, Vector, tuple[Flags, Flags]]:
    """The rewards, the values and next values under w0, and the two flags."""
    w, steps = recording.w0, recording.steps
    r, v, v_next = np.array([(step.reward, w @ step.x, w @ step.x_next) for step in steps]).T
    return r, v, v_next, _flags(steps)


def _flags(steps: list[Transition]) -> tuple[Flags, Flags]:
    terminated, truncated = np.array([(step.terminated, step.truncated) for step in steps]).T
    return terminated, truncated


def _step_size(recording: Recording) -> float:
    """So small that all the steps together magnify an error by no more than about e²."""
    largest = max(max(step.x @ step.x, step.x_next @ step.x_next) for step in recording.steps)
    return float(1 / (2 * len(recording.steps) * (1 + largest)))


def _stepwise_td0(recording: Recording, gamma: float) -> Vector:
    w, alpha = recording.w0, _step_size(recording)
    for step in recording.steps:
        w = tdref.td0(w, step, alpha, gamma)
    return w


def _same_weights(
    recording: Recording, algorithm: str, expected: Vector, gamma: float, lam: float = 0, n: int = 1
) -> None:
    episodes, alpha = recording.episodes, _step_size(recording)
    w = tdref.replay(algorithm, episodes, recording.w0, alpha=alpha, gamma=gamma, lam=lam, n=n)
    _same(f"The w of {algorithm}", w, expected, recording)


def _same(what: str, got: ArrayLike, expected: ArrayLike, recording: Recording) -> None:
    """Equal, to within the rounding of a sum over all the recording's rewards and values."""
    size = np.abs(recording.w0).sum() + np.abs(_columns(recording)[:3]).sum()
    equal(what, got, expected, EXACT * size)
