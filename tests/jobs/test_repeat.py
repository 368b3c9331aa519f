import os
import random

import numpy as np
import pandas as pd
import pytest

import helpers
from data_download import UserError
from helpers import backend, learn
from helpers.jobs import parallel

STAMPED = "def f(x): return {'y': K * x, 'made': time.time_ns(), 'process': os.getpid()}"
TINY = """
from helpers.backend import keras
class Gain(keras.Layer):
    def call(self, x): return 2 * x
def train(seed):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([Gain(), keras.layers.Lambda(lambda x: -x), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    history = model.fit(np.eye(3), np.ones(3), batch_size=2, epochs=2, verbose=0)
    return pd.DataFrame(history.history), {"weights": model.get_weights(), "process": os.getpid()}
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: 2)


@pytest.fixture
def here(monkeypatch):
    monkeypatch.setenv("SPECTROLAB_WORKERS", "1")


def test_a_cells_function_runs_in_workers_once_and_again_after_an_edit(notebook):
    first = learn.repeat(notebook("K = 2", STAMPED)["f"], x=[1, 2, 3])
    assert first["y"].tolist() == [2, 4, 6] and os.getpid() not in set(first["process"])
    more = learn.repeat(notebook("K = 2  # a new kernel", STAMPED)["f"], x=np.arange(1, 5))
    assert more["made"][:3].tolist() == first["made"].tolist() and more["y"][3] == 8
    assert learn.repeat(notebook("K = 3", STAMPED)["f"], x=[1, 2, 3])["y"].tolist() == [3, 6, 9]


def test_a_seed_gives_one_network_anywhere_and_an_edited_layer_another(
    notebook, tmp_path, monkeypatch, capfd
):
    curves, runs = learn.repeat(notebook(TINY)["train"], seed=range(2))
    assert os.getpid() not in set(runs["process"]) and capfd.readouterr().err.count("oneDNN") == 0
    assert curves["seed"].tolist() == [0, 0, 1, 1] and curves["loss"].nunique() == 4
    edited, _ = learn.repeat(notebook(TINY.replace("2 * x", "3 * x"))["train"], seed=0)
    assert edited["loss"][0] != curves["loss"][0]
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "another"))
    monkeypatch.setattr(backend, "GPUS", ["a stand-in"])
    again, in_turn = learn.repeat(notebook(TINY)["train"], seed=range(2))
    assert set(in_turn["process"]) == {os.getpid()}
    pd.testing.assert_frame_equal(again, curves, check_exact=True)


def test_a_helper_that_was_replaced_here_is_the_one_that_runs(notebook, monkeypatch, capsys):
    function = notebook("from helpers import sound\nf = lambda x: sound.log_scale(np.array([1.0, x])).max()")[
        "f"
    ]
    with monkeypatch.context() as patch:
        patch.setattr("helpers.sound.scaling.min_max", notebook("g = lambda x: x * 0 + 7")["g"])
        assert learn.repeat(function, x=[2, 3])["result"].tolist() == [7, 7]
    assert "Going on here" in capsys.readouterr().err
    assert learn.repeat(function, x=[2, 3])["result"].tolist() == [1, 1]


def test_side_effects_happen_as_in_a_loop(notebook):
    scope = notebook(
        "rng = np.random.default_rng(0); seen = []\nf = lambda x: seen.append(x) or rng.random()"
    )
    draws = [learn.repeat(scope["f"], x=[1, 2])["result"] for _ in range(2)]
    assert np.concatenate(draws).tolist() == np.random.default_rng(0).random(4).tolist()
    assert scope["seen"] == [1, 2, 1, 2]


def test_what_cannot_be_hashed_is_computed_every_time(notebook, capsys):
    function = notebook("numbers = (n for n in range(9))\nf = lambda x: next(numbers)")["f"]
    assert [learn.repeat(function, x=[0, 1])["result"].tolist() for _ in range(2)] == [[0, 1], [2, 3]]
    assert "not stored" in capsys.readouterr().err


@pytest.mark.parametrize(
    "reading",
    [
        "open('gain_1.txt').read()",
        "open(f'gain_{x}.txt').read()",
        "pd.read_csv(f'gain_{x}.txt').columns[0]",
        "max(os.path.getsize(name) for name in os.listdir() if name.endswith('txt'))",
    ],
)
def test_a_file_that_it_reads_counts(reading, notebook, tmp_path, monkeypatch, here):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    function = notebook(f"f = lambda x: {{'read': int({reading}), 'made': time.time_ns()}}")["f"]
    found = []
    for number, text in enumerate(["1", "02"]):
        (file := tmp_path / "work/gain_1.txt").write_text(text)
        os.utime(file, (number, number))
        found += [learn.repeat(function, x=1).iloc[0] for _ in range(2)]
    assert [row["read"] for row in found] == [1, 1, 2, 2] and len({row["made"] for row in found}) == 2


def test_a_file_that_it_writes_is_written_again(notebook, tmp_path, monkeypatch, here):
    monkeypatch.chdir(tmp_path)
    function = notebook("from pathlib import Path\nf = lambda x: Path(f'{x}.out').write_text('done')")["f"]
    for _ in range(2):
        learn.repeat(function, x=[1, 2])
        (tmp_path / "2.out").unlink()  # fails if the second pass came from the cache


def test_a_temporary_file_does_not_count(notebook, tmp_path, monkeypatch, here):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    function = notebook("import tempfile\nf = lambda: tempfile.TemporaryFile().close() or time.time_ns()")[
        "f"
    ]
    first = learn.repeat(function)
    (tmp_path / "someone else's").touch()
    assert learn.repeat(function).equals(first)


def test_it_resumes_after_an_interruption(notebook, tmp_path, here):
    scope = notebook(
        "import random",
        "def f(x):\n if x == 2 and random.random() < 0.5: raise KeyboardInterrupt\n return time.time_ns()",
    )
    random.seed(1)  # its first number is 0.13, and its second 0.85
    with pytest.raises(KeyboardInterrupt):
        learn.repeat(scope["f"], x=[0, 1, 2, 3])
    stopped = scope["time"].time_ns()
    assert (learn.repeat(scope["f"], x=[0, 1, 2, 3])["result"] < stopped).tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_a_damaged_entry_is_computed_again(notebook, tmp_path, here):
    function = notebook("K = 2", STAMPED)["f"]
    first = learn.repeat(function, x=4)
    [entry] = (tmp_path / "home/cache/runs").iterdir()
    entry.write_bytes(entry.read_bytes()[5:])
    again = learn.repeat(function, x=4)
    assert again["y"].item() == 8 and again["made"].item() > first["made"].item()


def test_an_error_in_a_worker_is_the_functions_own(notebook):
    with pytest.raises(ZeroDivisionError):
        learn.repeat(notebook("f = lambda x: 1 / x")["f"], x=[1, 0])


def test_two_settings_with_one_name_get_a_row_each(here):
    found = learn.repeat(lambda g, size: g(size[0]), g=[lambda x: x, lambda x: -x], size=[(1, 1), (2, 2)])
    assert found.groupby(["g", "size"])["result"].mean().tolist() == [1, 2, -1, -2]


def test_each_call_gets_its_own_copy_of_an_argument(here):
    found = learn.repeat(lambda items, x: items.append(x) or len(items), items={"none": []}, x=[1, 2])
    assert found.to_dict("list") == {"items": ["none"] * 2, "x": [1, 2], "result": [1, 1]}


@pytest.mark.parametrize(
    ("function", "choices", "reason"),
    [
        (lambda seed: 1, {"seed": [0], "sead": [1]}, "sead"),
        (lambda seed: 1, {"seed": []}, "0 combinations"),
        (lambda seed: 1, {"seed": range(10**9)}, "1,000,000,000 combinations"),
        (lambda seed: {"seed": 9}, {"seed": [0]}, "also an argument"),
    ],
)
def test_a_mistake_is_named(function, choices, reason):
    with pytest.raises(UserError, match=reason):
        learn.repeat(function, **choices)


@pytest.mark.parametrize(("cores", "wanted", "workers"), [(64, "", 2), (64, "6", 6), (1, "6", 1)])
def test_more_cores_do_not_mean_more_memory(cores, wanted, workers, monkeypatch):
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: cores)
    monkeypatch.setenv("SPECTROLAB_WORKERS", wanted)
    assert parallel._workers("processes") == workers


def test_a_long_queue_for_one_worker_is_not_run_in_the_notebook(notebook, here):
    function = notebook("f = lambda x: os.getpid()")["f"]
    assert set(learn.repeat(function, x=range(3))["result"]) == {os.getpid()}
    [worker] = set(learn.repeat(function, x=range(10, 40))["result"])
    assert worker != os.getpid()


def test_the_paper_profile_trains_one_model_at_a_time_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: 8)
    found = []
    for profile, wanted in [("paper", ""), ("paper", "4"), ("workshop", "")]:
        monkeypatch.setenv("SPECTROLAB_WORKERS", wanted)
        helpers.get_profile(profile)
        found.append(parallel._workers("processes"))
    assert found == [1, 4, 2]


def test_a_workers_memory_pools_do_not_grow_with_the_cores(monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "128")
    found = parallel.as_finished(os.getenv, ["MALLOC_ARENA_MAX", "OMP_NUM_THREADS"], "processes")
    assert dict(found) == {0: "2", 1: "1"}
