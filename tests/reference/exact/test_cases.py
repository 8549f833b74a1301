"""Answers computed in rational arithmetic and rounded once."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import tdref

CASES = json.loads(Path(__file__).with_name("exact-cases.json").read_text())["cases"]
FORMS = {"dense": np.array, "sparse": scipy.sparse.csr_array}


@pytest.mark.parametrize("features", FORMS)
@pytest.mark.parametrize("chain", FORMS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_exact_case(case, chain, features):
    P, X = FORMS[chain](case["P"]), FORMS[features](case["features"])
    mrp = tdref.MRP(P, case["r"], case["gamma"], case["termination"], case["start"])
    solution = tdref.solve(mrp, X, lam=case["lam"], mu=case["mu"])
    expected, rtol = case["expected"], case["rtol"]
    for name in ("mu", "v_true", "v_td", "w_td"):
        if (want := expected[name]) is not None:
            assert np.abs(getattr(solution, name) - want).max() <= rtol * np.abs(want).max(), name
    floor = 1e-3 * np.dot(expected["mu"], np.square(expected["v_true"]))
    for name in ("ve_td", "ve_min"):
        want = expected[name]
        assert abs(getattr(solution, name) - want) <= rtol * max(want, floor), name
    assert solution.stable is expected["stable"]
