"""Threads, forks, signals and clusters."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client
from known import close, fair_walk

import kumquat as kq


def from_one(last: int) -> kq.Report:
    return fair_walk(last).solve(states=1, measures="expected")


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_fork_can_solve_after_its_parent_used_threads() -> None:
    sizes = [100_000, 10]
    assert [from_one(size).expected[0] for size in sizes] == close([99_999, 9])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert [report.expected[0] for report in pool.map_async(from_one, sizes).get(120)] == close([99_999, 9])


def test_ctrl_c_ends_only_the_main_threads_job() -> None:
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    chain = fair_walk(2000)
    with ThreadPoolExecutor(2) as pool:
        others = pool.map(from_one, range(50_000, 50_010))
        # The timer is Python code, so it only fires if the solve lets go of the GIL.
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            chain.solve(method="jacobi", max_iterations=10**12, tolerance=1e-12)
        assert [report.expected[0] for report in others] == close(list(range(49_999, 50_009)))
    assert chain.solve(states=1).expected == close([1999])


def test_chains_go_to_a_dask_cluster_and_reports_come_back() -> None:
    chains = [fair_walk(last) for last in range(2, 8)]
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:  # type: ignore[no-untyped-call]
        reports = client.gather(client.map(kq.Chain.solve, chains, states=1))
    assert [report[1]["expected"] for report in reports] == close([1, 2, 3, 4, 5, 6])


def test_numpy_is_all_that_a_solve_imports() -> None:
    solve = "import sys, kumquat; kumquat.Chain([[0, 1], [0, 1]]).solve()._repr_html_(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", solve], text=True).split()
    assert {"numpy", "pandas", "scipy", "networkx"}.intersection(modules) == {"numpy"}
