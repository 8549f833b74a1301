"""Recipes for swifttd: tdcheck check examples/libraries/check_swifttd.py

With step-size adaptation off, SwiftTD is true online TD(λ). It learns from one endless stream,
and has no call that ends an episode.
"""

import numpy as np
import swifttd

import tdcheck

PLAIN = {"epsilon": 0.0, "eta": 1e30, "decay": 1.0, "meta_step_size": 0.0, "eta_min": 0.0}
ONE_STREAM = {"precision": "float32", "without": {"termination", "truncation"}}
NEGATIVE_TRACES = {"matches-reference": "it prunes when z ≤ α·epsilon, so every negative trace"}
STALE_AT_ZERO = {"edge-cases": "with γλ = 0 it forgets the last update when it corrects v_old"}


def train(learner_class, encode, n_features, episodes, alpha, gamma, lam):
    learner = learner_class(n_features, lam, alpha, gamma, **PLAIN)
    (stream,) = episodes
    learner.step(encode(stream[0].x), 0.0)
    for step in stream:
        learner.step(encode(step.x_next), step.reward)
    return lambda x: learner.predict(encode(x))


def nonzero_pairs(x):
    return [(i, x[i]) for i in np.flatnonzero(x)]


@tdcheck.candidate("true_online_td", **ONE_STREAM)
def dense(n_features, episodes, alpha, gamma, lam):
    return train(swifttd.SwiftTDNonSparse, list, n_features, episodes, alpha, gamma, lam)


@tdcheck.candidate("true_online_td", expected_failures=NEGATIVE_TRACES, **ONE_STREAM)
def sparse(n_features, episodes, alpha, gamma, lam):
    return train(swifttd.SwiftTD, nonzero_pairs, n_features, episodes, alpha, gamma, lam)


@tdcheck.candidate(
    "true_online_td", features="binary", expected_failures=STALE_AT_ZERO, **ONE_STREAM
)
def binary(n_features, episodes, alpha, gamma, lam):
    learner_class = swifttd.SwiftTDBinaryFeatures
    return train(learner_class, np.flatnonzero, n_features, episodes, alpha, gamma, lam)
