"""The checker's models against tdref, and tdref as a candidate."""

import inspect
from itertools import product
from typing import get_args

import numpy as np
import pytest

import tdcheck
import tdref
from tdcheck.cases.draw import TRUNCATED, Dealer
from tdcheck.cases.suites import edges, ordinary
from tdcheck.checking.candidate import Candidate
from tdcheck.diagnosis.faults import FAULTS
from tdcheck.models.account import Account
from tdcheck.models.catalogue import ALGORITHMS, Algorithm
from tdcheck.models.tape import Undefined
from tdcheck.models.variants import STYLES, VARIANTS
from tdcheck.options import AlgorithmId
from tdcheck.shapes import SHAPES
from tests.zoo.right import RIGHT

PAIRS = [
    (a.id, shape) for a in ALGORITHMS.values() for shape in a.shapes.split() if shape != "step"
]


def reference(id, shape):
    """tdref's own function for an algorithm, as a candidate."""
    algorithm = ALGORITHMS[id]
    if shape == "targets":
        return tdcheck.candidate(id)(getattr(tdref.targets, id))
    if shape == "batch":
        return tdcheck.candidate(id)(getattr(tdref.control, f"{id}_step"))
    if shape == "loop" and id != "td0":
        return tdcheck.candidate(id)(getattr(tdref.control, id))

    def loop(w, env, n_episodes, alpha, gamma):
        return tdref.control.predict(id, env, n_episodes, alpha=alpha, gamma=gamma, w=w)

    def replay(w, episodes, alpha, beta, gamma, lam, n, ridge):
        numbers = {"alpha": alpha, "beta": beta, "gamma": gamma, "lam": lam, "n": n, "ridge": ridge}
        return tdref.replay(algorithm.rule or id, episodes, w, **numbers)

    if shape == "loop":
        return tdcheck.candidate(id)(loop)
    return tdcheck.candidate(id, off_policy="off-policy" in algorithm.traits)(replay)


@pytest.mark.parametrize(("id", "shape"), PAIRS)
def test_the_reference_passes_as_a_candidate(id, shape):
    report = tdcheck.check(reference(id, shape), effort="quick")
    assert report.passed, str(report)
    assert {each.status for each in report.properties} == {"pass"}


@pytest.mark.parametrize(("id", "shape"), [pair for pair in PAIRS if pair[1] != "loop"])
def test_an_unaltered_model_equals_the_reference(id, shape):
    candidate = Candidate.of(reference(id, shape))
    deal, algorithm = Dealer(candidate.domain, np.random.default_rng(1)), candidate.algorithm
    styles = [(style,) for style in STYLES if candidate.domain.has(style.where)]
    compared = 0
    for case in [*ordinary(deal, 1), *edges(deal, 1)]:
        expected = candidate.shape.reference(algorithm.rule or id, case, tdref.LINEAR)
        for account in (Account(algorithm, style) for style in [(), *styles]):
            try:
                modelled = account.run(account.tape(case, tdref.LINEAR))
            except Undefined:  # a tie between actions
                continue
            compared += 1
            np.testing.assert_allclose(modelled, expected, atol=1e-9 * (1 + abs(expected).max()))
    assert compared > 40


def test_the_type_of_ids_lists_the_catalogue():
    assert list(get_args(AlgorithmId)) == list(ALGORITHMS)


def test_every_form_can_occur_and_runs():
    """In some right implementation's domain, each form changes a result."""
    candidates = []
    for each, harsh in product(RIGHT.values(), (False, True)):
        also = {"integer-rewards", *["reused-observations"] * (each.shape == "loop")}
        extra = {"also": also} | ({} if each.shape == "targets" else {"features": "binary"})
        options = each.options | (extra if harsh else {})
        if "value" not in options:
            candidates.append(
                Candidate.of(tdcheck.candidate(each.algorithm, **options)(each.build()))
            )
    cases = {}

    def changes_a_result(form, candidate):
        key = id(candidate)
        deal = Dealer(candidate.domain, np.random.default_rng(0))
        if key not in cases:
            cases[key] = [
                *ordinary(deal, 1),
                *edges(deal, 1),
                deal.case(30, 3, episode=np.inf, last=TRUNCATED),
            ]
        plain, altered = Account(candidate.algorithm), Account(candidate.algorithm, (form,))
        for case in cases[key]:
            try:
                ends = [[w for _, w in a.outcomes(case, tdref.LINEAR)] for a in (plain, altered)]
            except Undefined:
                continue
            if len(ends[0]) != len(ends[1]) or not np.allclose(*ends):
                return True
        return False

    with np.errstate(all="ignore"):
        idle = [
            (form.id, form.text, form.where)
            for entry in (*FAULTS.values(), *VARIANTS.values())
            for form in entry.forms
            if not any(c.domain.has(form.where) and changes_a_result(form, c) for c in candidates)
        ]
    assert not idle, idle


def test_a_new_algorithm_needs_only_its_entry(monkeypatch):
    """With no model of its own, its faults are named by altering the rule's inputs."""
    bare = Algorithm("td_lambda", "w += αδz", "replay", "alpha lam", "off-policy trace")
    monkeypatch.setitem(ALGORITHMS, "td_lambda", bare)
    right = reference("td_lambda", "replay")

    def wrong(**inputs):
        steps = inputs["episodes"]
        merged = [[s._replace(terminated=s.terminated or s.truncated) for s in e] for e in steps]
        return right(**inputs | {"episodes": merged})

    wrong.__signature__ = inspect.signature(right)
    assert tdcheck.check(right, effort="quick").passed
    report = tdcheck.check(tdcheck.candidate("td_lambda")(wrong), effort="quick")
    assert report.faults == ["truncation-as-termination"]


def test_every_shape_has_an_algorithm():
    assert {shape for _, shape in PAIRS} | {"step"} == set(SHAPES)
