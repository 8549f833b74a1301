from collections import Counter

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref.simulation.alias import FULL, alias_table
from tdref.simulation.noise import STRIDE, scramble


def test_splitmix_gives_its_published_first_numbers():
    got = scramble(np.arange(1, 3, dtype=np.uint64) * STRIDE)
    assert got.tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("evenness", [0.02, 1, 1e12])
def test_alias_tables_hold_their_distributions(evenness):
    rng = np.random.default_rng(0)
    rows = [rng.dirichlet(np.full(k, evenness)) for k in rng.integers(1, 40, 200)]
    rows += [np.full(4, 0.25), np.ones(1), np.array([0.25, 0.5, 0.125, 0.125])]
    counts = np.array([len(row) for row in rows])
    threshold, alias = alias_table(np.cumsum([0, *counts]), np.concatenate(rows))
    owner = np.arange(len(rows)).repeat(counts)
    assert_array_equal(owner[alias], owner)
    held = (threshold + np.bincount(alias, FULL - threshold, len(alias))) / (FULL * counts[owner])
    assert_allclose(held, np.concatenate(rows), rtol=0, atol=1 / FULL)


def test_steps_and_starts_have_the_right_frequencies():
    moves = np.array([[0.1, 0.6, 0.0, 0.3], [0.5, 0.0, 0.25, 0.25], [0.0, 0.05, 0.15, 0.8]])
    start, r = [0.7, 0.0, 0.3], np.arange(9).reshape(3, 3)
    mrp = tdref.MRP(moves[:, :3], r, 0.9, moves[:, 3], start, terminal_reward=[-1, -2, -3])
    episodes = tdref.sample_episodes(mrp, [1, 2, 3], episodes=8000)
    seen = Counter((int(s.x[0]) - 1, int(s.x_next[0]) - 1, s.reward) for e in episodes for s in e)
    counts = np.zeros((4, 4))
    for (state, after, reward), times in seen.items():
        assert reward == (r[state, after] if after >= 0 else -1 - state)
        counts[state, after] = times
    counts[3] = np.bincount([int(e[0].x[0]) - 1 for e in episodes], minlength=4)
    expected, totals = np.vstack([moves, [*start, 0]]), counts.sum(axis=1, keepdims=True)
    # Five standard deviations: about one chance in 100,000 over the 12 frequencies.
    assert (
        abs(counts / totals - expected) <= 5 * np.sqrt(expected * (1 - expected) / totals)
    ).all()


def test_a_budget_in_steps_truncates_the_last_episode():
    line = tdref.MRP(np.eye(3, k=1), [1, 2, 3], 1, [0, 0, 1], [1, 0, 0])
    first, second = tdref.sample_episodes(line, scipy.sparse.eye_array(3), steps=5)
    assert [s.terminated for s in first + second] == [False, False, True, False, False]
    assert [s.truncated for s in first + second] == [False, False, False, False, True]
    assert_array_equal([np.asarray(s.x_next) for s in first], np.eye(3, k=1))
    assert len(tdref.sample_episodes(line, np.eye(3), steps=6)) == 2
    assert tdref.sample_episodes(line, np.eye(3), episodes=0) == []
