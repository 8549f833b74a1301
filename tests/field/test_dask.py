"""A real local cluster gives the serial reports, and outlives a candidate that exits."""

import ctypes

from distributed import Client, LocalCluster

import tdcheck
from tests.gate.test_pytest_and_executors import closures


def test_a_dask_cluster_gives_the_serial_reports():
    @tdcheck.candidate("td_target")
    def dies(rewards, next_values, gamma):
        ctypes.CDLL(None)._exit(0)

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        executor = client.get_executor()
        death, *reports = tdcheck.check_all([dies, *closures()], seed=3, executor=executor)
        laws = tdcheck.check_laws(effort="quick", executor=executor)
    assert death.faults == ["crash"]
    assert reports == tdcheck.check_all(closures(), seed=3)
    assert laws == tdcheck.check_laws(effort="quick")
