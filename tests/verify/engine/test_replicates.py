import os
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Moments
from riskbounds.verify.simulate.estimators import as_callable, lse
from riskbounds.verify.simulate.problems import Regression


class Normal:
    def draw(self, rng, n):
        return (rng.standard_normal(n),)

    def loss(self, fit):
        return fit**2


LOCATION = {"mean": np.mean, "median": np.median}


def numbers(tallies):
    return [[t.risk(name) for name in t.measures] + [t.ratio(*t.measures)] for t in tallies]


def test_merged_moments_are_those_of_the_whole_sample():
    sample = np.random.default_rng(0).exponential(size=100) + 1e6
    merged = Moments.of(sample[:7]).merge(Moments.of([])).merge(Moments.of(sample[7:])).measured()
    assert merged.value == pytest.approx(sample.mean(), rel=1e-15)
    assert merged.se == pytest.approx(stats.sem(sample))
    assert merged.skew == pytest.approx(stats.skew(sample) / 10)


def test_replayed_replicates_give_the_tally():
    cell = engine.Cell("normal", Normal(), 9, 70)
    [tally] = engine.run([cell], LOCATION, seed=3)
    data = [engine.replay(cell, 3, replicate)[0] for replicate in range(70)]
    mean, median = (np.array([f(y) ** 2 for y in data]) for f in LOCATION.values())
    assert tally.risk("mean")[:2] == pytest.approx((mean.mean(), stats.sem(mean)))
    gap = median - mean
    assert tally.difference("median", "mean")[:2] == pytest.approx((gap.mean(), stats.sem(gap)))
    ratio = median.mean() / mean.mean()
    se = stats.sem(median - ratio * mean) / mean.mean()
    assert tally.ratio("median", "mean")[:2] == pytest.approx((ratio, se))


def test_failed_replicates_are_counted_and_the_first_is_named():
    def fussy(y):
        if y[0] > 1:
            raise RuntimeError("too large")
        return np.nan if y[0] < -1 else y.mean()

    cell = engine.Cell("normal", Normal(), 4, 100)
    [tally] = engine.run([cell], {"fussy": fussy, "mean": np.mean})
    bad = [k for k in range(100) if abs(engine.replay(cell, 0, k)[0][0]) > 1]
    assert (tally.risk("fussy").failures, tally.risk("mean").failures) == (len(bad), 0)
    assert tally.first_failure["fussy"][0] == bad[0]
    assert tally.difference("fussy", "mean")[:2] == (0, 0)


def test_results_do_not_depend_on_the_number_of_workers():
    cells = [Regression("x**2", design="random").cell(n, 70) for n in (20, 30_000)]
    estimators = {"lse": lse, "zero": as_callable(lambda x, y: 0 * y)}
    one, two = (numbers(engine.run(cells, estimators, jobs=jobs)) for jobs in (1, 2))
    assert one == two


@pytest.mark.slow
def test_memory_does_not_grow_with_the_replicates():
    def peak(reps):
        tracemalloc.start()
        engine.run([engine.Cell("normal", Normal(), 2, reps)], {"first": lambda y: y[0]})
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(100)
    assert peak(160_000) < 1.5 * peak(40_000)


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_that_loses_a_worker_gives_the_local_numbers():
    from distributed import Client, LocalCluster

    cells = [Regression("x**2").cell(n, 600) for n in (100, 3000, 10_000)]
    estimators = {"lse": lse, "zero": as_callable(lambda x, y: 0 * y)}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads", "1"]
        command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            tallies = engine.stream(cells, estimators, scheduler=address)
            found = [next(tallies)]  # The later cells are now queued or running on both workers.
            os.kill(workers[0].pid, signal.SIGKILL)
            found += tallies
            assert len(client.nthreads()) == 1
            cluster.scheduler.allowed_failures = 0
            with pytest.raises(ValueError, match="a worker process died"):
                engine.run(cells[:1], {"crashes": lambda x, y: os._exit(1)}, scheduler=address)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert numbers(found) == numbers(engine.run(cells, estimators))


def test_an_estimator_that_exits_has_failed_and_ends_nothing():
    estimators = {"mean": np.mean, "exits": lambda y: sys.exit(0)}
    [tally] = engine.run([engine.Cell("normal", Normal(), 9, 4)], estimators)
    assert tally.first_failure == {"exits": (0, "SystemExit: 0")}


def test_an_estimator_that_crashes_its_worker_gets_a_plain_error():
    cell = engine.Cell("normal", Normal(), 9, 4)
    with pytest.raises(ValueError, match="a worker process died"):
        engine.run([cell], {"crashes": lambda y: os._exit(1)}, jobs=2)
