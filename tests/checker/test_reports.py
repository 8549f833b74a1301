"""What a failure shows: the formula, the case, the code to paste, and the effect."""

import functools
import json
import random

import numpy as np
import pytest

import tdcheck
import tdref
from tdcheck.reporting.files import document
from tests.checker.learners import td0, td_target
from tests.conftest import ROOT
from tests.zoo.right import RIGHT

STORED = ROOT / "tests/stored/format-1"
EDITS = {
    "step.td0": ({"gamma * v_next": "0.99 * gamma * v_next"}, "α·(r + 0.99·γ·v(s′) − v(s))·x"),
    "step.in_place": ({"w += ": "w *= 1 - alpha / 100\nw += 0 * x + "}, None),
    "step.off_policy": ({"w + alpha": "w - 0.001 * alpha * w + alpha"}, "·x − 0.001·α·w"),
    "replay.td_lambda": ({"gamma * lam": "0.9 * gamma * lam"}, "0.9·γλ·r′"),
    "targets.lambda_return": ({"rewards[t] +": "3 * rewards[t] +"}, "3·rewards[0]"),
    "batch.dqn": ({"q_next.max(axis=1)": "q_next.mean(axis=1)"}, "γ·mean q̄(s′, ·)"),
    "loop.q_learning": ({"reward +": "reward / 4 +"}, "α·(0.25·r − q(s, a))·∇q(s, a)"),
}


def marked(specimen):
    return tdcheck.candidate(specimen.algorithm, **specimen.options)(specimen.build())


@pytest.mark.parametrize("name", EDITS)
def test_an_unnamed_failure_gets_a_formula_and_a_case_that_reproduces(name):
    edit, formula = EDITS[name]
    right, wrong = marked(RIGHT[name]), marked(RIGHT[name].edited(edit))
    report = tdcheck.check(wrong, effort="quick")
    assert (report.verdict, report.faults) == ("fail", [])
    assert formula is None or formula in report.formula

    example = json.loads(json.dumps(report.counterexample, allow_nan=False))
    assert len(example["case"]["reward"]) <= 2
    assert tdcheck.replay(example, right).passed
    assert tdcheck.replay(example, wrong).verdict == "fail"
    exec(example["code"], {report.name: right})
    with pytest.raises(AssertionError):
        exec(example["code"], {report.name: wrong})


def test_the_effect_of_bootstrapping_from_a_terminal_state():
    """With every reward 1 and no mask, each value tends to 1/(1 − γ), whatever the chain."""

    def unmasked(rewards, next_values, terminated):
        return 1 + 0.5 * next_values

    report = tdcheck.check(tdcheck.candidate("td_target", fixed={"gamma": 0.5})(unmasked))
    np.testing.assert_allclose(report.effect.values, 2)
    np.testing.assert_allclose(report.effect.reference_values, report.effect.true_values)


def test_the_effect_of_a_flipped_sign_is_divergence():
    flipped = functools.wraps(td0)(lambda alpha, **inputs: td0(alpha=-alpha, **inputs))
    report = tdcheck.check(tdcheck.candidate("td0")(flipped), effort="quick")
    assert report.effect.values is None
    assert "it diverges" in str(report)
    assert ("converges-to-fixed-point", "fail") in [(p.id, p.status) for p in report.properties]


@pytest.mark.parametrize(
    ("change", "precision", "verdict"),
    [
        (lambda g: g.astype(np.float32), None, "pass"),
        (lambda g: g.astype(np.float32).astype(np.float64), None, "pass"),
        (lambda g: g.astype(np.float32).astype(np.float64), "float64", "fail"),
        (lambda g: g * (1 + 1e-10), None, "fail"),
        (lambda g: g * (1 + 1e-10), "float32", "pass"),
        (lambda g: (g * (1 + 1e-4)).astype(np.float32), None, "fail"),
    ],
)
def test_rounding_is_told_from_a_small_error(change, precision, verdict):
    changed = functools.wraps(td_target)(lambda **inputs: change(td_target(**inputs)))
    candidate = tdcheck.candidate("td_target", precision=precision)(changed)
    assert tdcheck.check(candidate, diagnose=False).verdict == verdict


def test_a_check_leaves_the_process_as_it_found_it(capsys):
    def untidy(rewards, next_values, terminated, gamma):
        print(random.random(), np.random.rand())  # noqa: NPY002
        np.seterr(all="raise")
        return td_target(rewards, next_values, terminated, gamma)

    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), np.geterr()  # noqa: NPY002

    before = state()
    assert tdcheck.check(tdcheck.candidate("td_target")(untidy), effort="quick")
    assert state() == before
    assert capsys.readouterr().out == ""


def test_a_report_survives_json():
    report = tdcheck.check(marked(RIGHT["step.td0"].edited(EDITS["step.td0"][0])), effort="quick")
    assert tdcheck.load_reports(json.loads(document(0, candidates=[report]))) == [report]


def test_stored_files_still_open():
    (report,) = tdcheck.load_reports(STORED / "report.json")
    assert report.faults == ["terminal-bootstrap"]
    assert "value error" in str(report)
    assert tdcheck.replay(STORED / "report.json", tdcheck.candidate("td0")(td0)).passed


@pytest.mark.parametrize(
    "name", ["replay.td_lambda", "targets.lambda_return", "batch.dqn", "loop.q_learning"]
)
def test_stored_counterexamples_still_fail_wrong_code(name):
    wrong = marked(RIGHT[name].edited(EDITS[name][0]))
    assert tdcheck.replay(STORED / f"{name}.json", wrong).verdict == "fail"
    assert tdcheck.replay(STORED / f"{name}.json", marked(RIGHT[name])).passed


def test_damaged_or_newer_files_are_refused():
    saved = json.loads((STORED / "report.json").read_bytes())["candidates"][0]["counterexample"]
    right = tdcheck.candidate("td0")(td0)
    with pytest.raises(tdcheck.UsageError, match="Upgrade tdcheck"):
        tdcheck.replay(saved | {"format": 2}, right)
    for damage in (
        {"x": []},
        {"x": [[1.0, 2.0]]},
        {"reward": [None]},
        {"gamma": "a"},
        {"gamma": 7},
    ):
        report = tdcheck.replay(saved | {"case": saved["case"] | damage}, right)
        assert "damaged" in report.error
    assert "saved for" in tdcheck.replay(saved, tdcheck.candidate("gae")(tdref.targets.gae)).error


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("batch.dqn", {"step = np.zeros_like(w)": "delta = delta.clip(-2, 2)\nstep = 0 * w"}),
        ("batch.dqn", {"/ len(obs)": "/ len(obs) * (1 + (gamma > 0.7))"}),
        ("loop.watkins", {"z[:] = 0": "pass"}),
    ],
    ids=["near-a-variant", "two-variants-by-turns", "hidden-choices"],
)
def test_no_variant_excuses_a_saved_case(name, edit):
    wrong = marked(RIGHT[name].edited(edit))
    saved = tdcheck.check(wrong, effort="quick").counterexample
    assert tdcheck.replay(saved, wrong).verdict == "fail"
    assert tdcheck.replay(saved, marked(RIGHT[name])).passed


def test_normalised_advantages_get_no_linear_formula():
    @tdcheck.candidate("gae")
    @functools.wraps(tdref.targets.gae)
    def normalised(**inputs):
        advantages = tdref.targets.gae(**inputs)
        return (advantages - advantages.mean()) / (advantages.std() + 1e-8)

    report = tdcheck.check(normalised, effort="quick")
    assert "standardises" in report.findings[0]
    assert "not linear" in report.formula or "computes  0\n" in report.formula


def test_a_missing_term_is_not_blamed_on_weights_that_were_never_given():
    def no_bootstrap(n_features, episodes, alpha, gamma):
        w = np.zeros(n_features)
        for step in (step for episode in episodes for step in episode):
            w += alpha * (step.reward - w @ step.x) * step.x
        return w

    report = tdcheck.check(tdcheck.candidate("td0")(no_bootstrap), effort="quick")
    assert (report.findings, report.faults, report.effect) == (["never bootstraps"], [], None)
