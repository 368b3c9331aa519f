import os
import threading
import time

import pandas as pd
import psutil
import pytest
from dask.distributed import LocalCluster

from helpers import learn, sound


@pytest.fixture
def cluster():
    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": 50, "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as running:
        yield running


def test_a_cells_functions_run_there_and_survive_a_killed_worker(
    cluster, table, notebook, tmp_path, monkeypatch
):
    monkeypatch.setenv("SPECTROLAB_SCHEDULER", cluster.scheduler_address)
    workers = {worker.pid for worker in cluster.workers.values()}
    X, _, _ = sound.arrays(table, notebook("f = lambda path: [[os.path.getsize(path), os.getpid()]]")["f"])
    assert set(X[:, 0]) == {44 + 2 * 33_075} and set(X[:, 1]) <= workers
    finished = {}

    def kill_one_after_the_first_run():
        deadline = time.monotonic() + 100
        while not finished and time.monotonic() < deadline:
            finished.update({run: run.stat().st_mtime_ns for run in tmp_path.glob("home/cache/runs/[!.]*")})
            time.sleep(0.02)
        psutil.Process(cluster.workers[0].pid).kill()

    slow = notebook(
        "X = np.ones(10**6)\nf = lambda n: time.sleep(0.5) or {'sum': n * X.sum(), 'by': os.getpid()}"
    )
    killer = threading.Thread(target=kill_one_after_the_first_run)
    killer.start()
    found = learn.repeat(slow["f"], n=range(8))
    killer.join()
    assert found["sum"].tolist() == [n * 1e6 for n in range(8)] and os.getpid() not in set(found["by"])
    assert 0 < len(finished) < 8 and all(
        run.stat().st_mtime_ns == written for run, written in finished.items()
    )


def test_a_recipe_gives_the_local_results(cluster, table, tmp_path, monkeypatch, capsys):
    def losses():
        def run(seed):
            network = learn.CropNetwork(epochs=1, steps_per_epoch=3, random_state=seed)
            return network.fit(table, table["label"]).history_.assign(process=os.getpid())

        return learn.repeat(run, seed=range(2))

    with monkeypatch.context() as patch:
        patch.setenv("SPECTROLAB_SCHEDULER", cluster.scheduler_address)
        patch.setattr("helpers.jobs.calls.make_calls", None)  # nothing may be computed in this process
        remote = losses()
        assert learn.evaluate(table, "baseline").accuracy == 1
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "another"))
    monkeypatch.setenv("SPECTROLAB_WORKERS", "1")
    local = losses()
    assert set(local.pop("process")) == {os.getpid()} != set(remote.pop("process"))
    pd.testing.assert_frame_equal(local, remote, check_exact=True)
