import itertools
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tdcheck.search import examples, search

LISTS = st.lists(st.integers(0, 10**6))


def small_sum(numbers):
    assert sum(numbers) < 1000


def test_a_true_property_is_judged_on_every_example():
    seen = []
    outcome = search(seen.append, LISTS, 30, 0)
    assert outcome.passed
    assert outcome.examples == len(seen) == 30


def test_a_failure_is_shrunk_and_comes_with_its_error():
    outcome = search(small_sum, LISTS, 100, 0)
    assert not outcome.passed
    assert outcome.failure.example == [1000]
    assert "1000 < 1000" in str(outcome.failure.error)


@pytest.mark.parametrize("shrinks", [0, 1, 7])
def test_shrinking_stops_at_its_budget_with_a_real_failure(shrinks):
    calls = []
    outcome = search(lambda n: small_sum(calls.append(n) or n), LISTS, 100, 0, shrinks=shrinks)
    assert len(calls) == outcome.examples + shrinks
    assert sum(outcome.failure.example) >= 1000


def test_shrinking_does_not_slip_to_another_error():
    def prop(n):
        if n == 0:
            raise KeyError
        assert n < 5

    assert search(prop, st.integers(0, 10**6), 50, 0).failure.example == 5


def test_the_example_is_reported_as_it_was_before_the_property_changed_it():
    def prop(numbers):
        total = sum(numbers)
        numbers.clear()
        assert total < 1000

    assert search(prop, LISTS, 100, 0).failure.example == [1000]


@pytest.mark.parametrize("period", [2, 3, 10**9])
def test_a_flaky_failure_is_still_a_failure(period):
    calls = itertools.count()
    assert search(lambda _: 1 / (next(calls) % period), LISTS, 10, 0).failure is not None


def test_a_search_that_judged_nothing_does_not_pass():
    assert not search(lambda _: assume(False), LISTS, 3, 0).passed
    assert not search(lambda _: None, LISTS, 0, 0).passed
    with pytest.raises(ValueError, match="0 of 3 examples"):
        examples(LISTS.filter(lambda _: False), 3, 0)


def test_rejected_examples_are_replaced():
    assert search(lambda n: assume(n % 2), st.integers(0, 9), 20, 0).examples == 20


def test_an_error_of_the_strategy_and_an_interrupt_propagate():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(ZeroDivisionError):
        search(lambda _: None, st.just(0).map(lambda n: 1 / n), 1, 0)
    with pytest.raises(KeyboardInterrupt):
        search(interrupt, LISTS, 1, 0)


def test_seeds_differ():
    assert len({str(examples(LISTS, 5, seed)) for seed in (-1, 0, 1, 2**70)}) == 4


def test_global_generators_are_neither_reseeded_nor_advanced():
    def states():
        return random.getstate(), str(np.random.get_state())  # noqa: NPY002

    before, during = states(), set()
    search(lambda n: small_sum(during.add(states()) or n), LISTS, 20, 0, shrinks=20)
    assert during == {before} == {states()}


@settings(max_examples=3, database=None, deadline=None, derandomize=True)
@given(st.integers())
def test_it_runs_inside_a_given_test(seed):
    assert search(small_sum, LISTS, 100, seed).failure.example == [1000]


def test_threads_do_not_disturb_each_other():
    def run(seed):
        return examples(LISTS, 50, seed), search(small_sum, LISTS, 100, seed).failure.example

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(8))) == [run(seed) for seed in range(8)]


SCRIPT = """
from hypothesis import strategies as st
from tdcheck.search import examples, search
numbers = st.lists(st.floats(0, 1e6) | st.integers())
print(examples(numbers, 100, 1))
print(search(lambda xs: 1 / (len(set(xs)) < 4), numbers, 100, 1, shrinks=40).failure.example)
"""
PROFILE = """
import literals
from hypothesis import Phase, Verbosity, settings
settings.register_profile("default", phases=[Phase.explicit], verbosity=Verbosity.debug)
settings.load_profile("default")
"""


def test_profiles_and_loaded_modules_change_nothing_and_nothing_is_written(tmp_path):
    def run(script, **variables):
        command = [sys.executable, "-B", "-c", script]
        env = {name: value for name, value in os.environ.items() if name != "CI"} | variables
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)

    (tmp_path / "literals.py").write_text("NUMBERS = [123456, 777.125, 31337]")
    assert run(SCRIPT).stdout == run(PROFILE + SCRIPT, CI="true").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["literals.py"]
