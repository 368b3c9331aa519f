import threading
import time
from dataclasses import replace

import pandas as pd
import psutil
from dask.distributed import LocalCluster

from helpers import learn


def test_a_cluster_gives_the_local_results_and_survives_a_killed_worker(table, tmp_path, monkeypatch):
    recipes = [replace(learn.XCEPTION, epochs=1)]
    local = learn.sweep(table, recipes, seeds=4)
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    finished = {}

    def kill_one_after_the_first_run(cluster):
        deadline = time.monotonic() + 200
        while not finished and time.monotonic() < deadline:
            finished.update({run: run.stat().st_mtime_ns for run in tmp_path.glob("cache/runs/[!.]*")})
            time.sleep(0.02)
        psutil.Process(cluster.workers[0].pid).kill()

    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": 50, "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        monkeypatch.setenv("SPECTROLAB_SCHEDULER", cluster.scheduler_address)
        monkeypatch.setattr("helpers.learn.runs.fit", None)  # nothing may be computed in this process
        monkeypatch.setattr("helpers.sound.recording.file_blocks", None)
        killer = threading.Thread(target=kill_one_after_the_first_run, args=[cluster])
        killer.start()
        remote = learn.sweep(table, recipes, seeds=4)
        killer.join()
    assert 0 < len(finished) < 4
    assert all(run.stat().st_mtime_ns == written for run, written in finished.items())
    for here, there in zip(local, remote, strict=True):
        pd.testing.assert_frame_equal(here.scores, there.scores, check_exact=True)
