import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import learn, sound
from helpers.learn import backend, runs, summarising
from helpers.learn.runs import Job, run_jobs

QUICK = replace(learn.XCEPTION, epochs=2)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    return lambda: shutil.rmtree(tmp_path / "cache" / "runs")


def test_a_seed_gives_one_result_in_a_worker_and_here(table, empty_cache):
    first, second = learn.sweep(table, [QUICK], seeds=2)
    empty_cache()
    [again] = learn.sweep(table, [QUICK])
    pd.testing.assert_frame_equal(first.scores, again.scores, check_exact=True)
    assert first.history["loss"].tolist() == again.history["loss"].tolist() != second.history["loss"].tolist()
    assert first.history["loss"].iloc[1] < first.history["loss"].iloc[0]


@pytest.mark.parametrize("name", ["fast", "baseline", "crnn", "xception", "whisper"])
def test_changing_test_labels_changes_no_prediction(name, table, empty_cache, request):
    encoder = str(request.getfixturevalue("whisper_tiny")) if name == "whisper" else None
    recipe = replace(learn.get_recipe(name, encoder=encoder), epochs=1)
    table = sound.usable(table)
    [split] = learn.make_splits(table, "random", shares=(0.2, 0.2))
    [honest] = run_jobs([Job(table, recipe, split, 0)])
    empty_cache()
    table = table.copy()
    table.loc[split.test, "label"] = ["a new label", *np.roll(table["label"][split.test], 2)[1:]]
    [blind] = run_jobs([Job(table, recipe, split, 0)])
    pd.testing.assert_frame_equal(honest.scores, blind.scores, check_exact=True)
    for how in ["sum", "learned"] if recipe.stops_early else ["sum"]:
        assert learn.verdicts([honest], how=how)["verdict"].equals(
            learn.verdicts([blind], how=how)["verdict"]
        )


def test_a_sweep_resumes_and_an_edited_model_is_trained_anew(table, monkeypatch):
    def model(units):
        def build(shape, classes):
            layers = learn.keras.layers
            stack = [layers.Flatten(), layers.Dense(units), layers.Dense(classes, activation="softmax")]
            return learn.keras.Sequential([layers.Input(shape), *stack])

        return replace(QUICK, model=build)

    fits, fit = [], runs.fit
    monkeypatch.setattr(runs, "fit", lambda *arguments: fits.append(arguments[-1]) or fit(*arguments))
    learn.sweep(table, [model(4)])
    learn.sweep(table, [replace(model(4), name="renamed")], seeds=2)
    [wider] = learn.sweep(table, [model(5)])
    assert fits == [0, 1, 0] and wider.classifier.network.layers[1].units == 5


def test_runs_take_turns_on_a_gpu(table, monkeypatch):
    monkeypatch.setattr(backend, "GPUS", ["a stand-in"])
    seeds, fit = [], runs.fit
    monkeypatch.setattr(runs, "fit", lambda *arguments: seeds.append(arguments[-1]) or fit(*arguments))
    learn.sweep(table, [replace(QUICK, epochs=1)], seeds=2)
    assert seeds == [0, 1]  # a worker process would not have seen the patch


def test_embeddings_are_computed_once(table, whisper_tiny, monkeypatch):
    recipe = learn.get_recipe("whisper", encoder=str(whisper_tiny))
    assert learn.results(learn.sweep(table, [recipe]))["accuracy"].item() == 1
    monkeypatch.setattr(summarising, "summarise", None)
    assert learn.results(learn.sweep(table, [recipe], protocol="kfold"))["accuracy"].item() > 0.9


def test_an_evaluation_says_what_was_shared(table):
    table["group"] = [f"speaker {i % 4}" for i in range(len(table))]
    apart, mixed = (
        learn.evaluate(table, "baseline"),
        learn.evaluate(table, "baseline", protocol="kfold", seeds=2),
    )
    assert (apart.protocol, apart.folds, apart.groups_shared, mixed.groups_shared) == (
        "grouped",
        4,
        False,
        True,
    )
    assert apart.accuracy == apart.baseline == 1 and apart.majority == pytest.approx(1 / 3)
    assert 0.85 < apart.interval[0] < 0.95 and mixed.accuracy_sd == 0
