"""The recipes of examples/libraries give the verdicts of docs/libraries.md."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tdcheck
from examples.libraries import check_rlax, check_sb3, check_swifttd, check_tianshou, check_torchrl

RECIPES = Path(check_rlax.__file__).parent
UNNAMED = "a failure with no name"
# For each candidate: its variants, then its faults.
VERDICTS = {
    "rlax": {
        "td0": [],
        "td0_through_the_target": ["target-gradient"],
        "lambda_returns": [],
        "n_step_returns": [],
        "gae": [],
        "vtrace": [],
        "q_learning": [],
        "double_q": [],
    },
    "pytorch": {"mlp_td0": [], "mlp_td0_without_detach": ["target-gradient"]},
    "torchrl": {
        "td_lambda": [],
        "vec_td_lambda": ["crash"],
        "gae": [],
        "vec_gae": ["crash"],
        "vtrace": [],
    },
    "sb3": {"rollout_buffer_gae": [], "collected_gae": [], "dqn": ["huber"]},
    "tianshou": {"gae": [], "n_step": [], "n_step_from_data": [UNNAMED]},
    "mushroom_rl": {
        "sarsa_lambda": ["replacing-traces", "action-before-update"],
        "sarsa_lambda_accumulating": ["action-before-update"],
        "q_lambda": ["replacing-traces", "action-after-update", "watkins-cut"],
        "sarsa_lambda_linear": ["action-before-update"],
    },
    "swifttd": {"dense": [], "sparse": [UNNAMED], "binary": [UNNAMED]},
}


def verdict(report):
    fails = any(each["status"] == "xfail" for each in report["properties"])
    return report["variants"] + (report["faults"] or [UNNAMED] * fails)


@pytest.mark.parametrize("recipe", sorted(RECIPES.glob("check_*.py")), ids=lambda path: path.stem)
def test_recipe(recipe):
    command = [Path(sys.executable).with_name("tdcheck"), "check", recipe, "--seed=0", "--json=-"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    verdicts = {each["name"]: verdict(each) for each in json.loads(done.stdout)["candidates"]}
    assert verdicts == VERDICTS[recipe.stem.removeprefix("check_")]


@pytest.mark.parametrize(
    ("algorithm", "function"),
    [("lambda_return", check_torchrl.vec_td_lambda), ("gae", check_torchrl.vec_gae)],
)
def test_torchrl_vectorised_is_right_away_from_zero(algorithm, function):
    usual = tdcheck.candidate(algorithm, batched=True, fixed={"gamma": 0.99, "lam": 0.95})
    tdcheck.check(usual(function)).raise_for_failures()


def test_tianshou_from_data_is_right_once_it_knows_its_last_step():
    def mended(rewards, terminated, truncated):
        buffer = check_tianshou.from_data(rewards, terminated, truncated)
        buffer.last_index[0] = len(buffer) - 1
        return buffer

    @tdcheck.candidate("n_step_return")
    def n_step(rewards, next_values, terminated, truncated, gamma, n):
        return check_tianshou.n_step(rewards, next_values, terminated, truncated, gamma, n, mended)

    tdcheck.check(n_step).raise_for_failures()


@pytest.mark.parametrize(
    ("function", "features"), [(check_swifttd.sparse, "dense"), (check_swifttd.binary, "binary")]
)
def test_swifttd_sparse_is_right_when_it_prunes_nothing(function, features, monkeypatch):
    monkeypatch.setitem(check_swifttd.PLAIN, "epsilon", -1e30)
    options = {"features": features, "fixed": {"gamma": 0.9, "lam": 0.9}}
    unpruned = tdcheck.candidate("true_online_td", **options, **check_swifttd.ONE_STREAM)
    tdcheck.check(unpruned(function)).raise_for_failures()


@pytest.mark.parametrize(
    ("batched", "gae"), [(False, check_rlax.gae), (True, check_sb3.rollout_buffer_gae)]
)
def test_giving_a_library_one_done_flag_is_caught(batched, gae):
    @tdcheck.candidate("gae", batched=batched)
    def careless(rewards, values, next_values, terminated, truncated, gamma, lam):
        return gae(rewards, values, next_values, terminated | truncated, gamma, lam)

    assert tdcheck.check(careless).faults == ["truncation-as-termination"]
