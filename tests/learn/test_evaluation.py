import numpy as np
import pandas as pd
import pytest

import data_download
import helpers
from data_download import UserError
from helpers import learn, sound
from helpers.jobs.files import File
from helpers.learn import own_audio, runs
from helpers.learn.intervals import accuracy_interval, gain_interval

pytestmark = pytest.mark.usefixtures("workers")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))


def entries(kind):
    return {entry: entry.stat().st_mtime_ns for entry in (data_download.home() / "cache" / kind).iterdir()}


def test_a_run_is_given_nothing_of_its_test_but_the_audio(table, monkeypatch):
    monkeypatch.setattr(runs, "FEWEST_TO_STORE", 0)
    monkeypatch.setattr(runs, "call_each", lambda function, calls, *_, **__: calls)
    folds = [runs.Run(known, test, "kfold", 3) for known, test in learn.Protocol("kfold").split(table)]
    for run, call in zip(folds, runs.do_runs(learn.get_recipe("fast"), table, folds), strict=True):
        assert call["test"] == table["path"][run.test].tolist()
        assert sorted([*call["known"]["path"], *call["test"]]) == sorted(table["path"])
    given = call["estimator"].get_params()
    assert (given["kernel__protocol"], given["network__random_state"]) == ("kfold", 3)
    [call] = runs.do_runs(learn.FeatureRidge(random_state=7), table, folds[:1])
    assert call["estimator"].random_state == 7


def test_meaningless_labels_score_by_chance(table):
    table["label"] = list("ab") * 18
    result = learn.evaluate(table, learn.FeatureRidge(augment=False), protocol="kfold")
    fitted = learn.FeatureRidge(augment=False, alphas=[0.01]).fit(table, table["label"])
    assert result.accuracy < 0.7 < 0.95 < fitted.score(table, table["label"])


def test_runs_are_reused_until_the_code_that_they_use_changes(table, monkeypatch):
    monkeypatch.setattr(runs, "FEWEST_TO_STORE", 0)
    assert learn.evaluate(table, "baseline").accuracy == 1
    first = entries("runs")
    assert learn.evaluate(table, "baseline", seeds=2).accuracy == 1
    assert first.items() < entries("runs").items() and len(entries("runs")) == 2
    with monkeypatch.context() as patch:
        patch.setattr("helpers.sound.features.decibels", np.ones_like)
        assert learn.evaluate(table, "baseline").accuracy == pytest.approx(1 / 3)
    assert learn.evaluate(table, "baseline").accuracy == 1


def test_embeddings_are_computed_once(table, whisper_tiny):
    assert learn.evaluate(table, "whisper", encoder=str(whisper_tiny)).accuracy == 1
    first = entries("features")
    assert learn.evaluate(table, "whisper", protocol="kfold", encoder=str(whisper_tiny)).accuracy > 0.9
    assert entries("features") == first and len(first) == 2 * 36  # Whisper's, and the baseline's


def test_folders_that_are_swapped_during_training_do_no_harm(make_folder, tmp_path, monkeypatch, voice):
    folder = make_folder(tmp_path / "tones", 4)

    def swap():
        for old, new in [("low", "aside"), ("high", "low"), ("aside", "high")]:
            (folder / old).rename(folder / new)

    with monkeypatch.context() as patch:
        patch.setattr(own_audio, "report", lambda table: swap())  # between the audit and the training
        disturbed, _ = helpers.train(folder, learn.FeatureRidge())
    swap()
    again, _ = helpers.train(folder, learn.FeatureRidge(), quiet=True)
    assert [each.predict(voice("low", 99), 22_050).label for each in (disturbed, again)] == ["low", "low"]


def test_a_file_that_changes_between_its_hash_and_its_decoding_is_refused(table):
    stale = File(table["path"][0], "the hash of what was there before")
    with pytest.raises(UserError, match=r"high\.00\.wav: it changed while"):
        learn.FeatureSVM().read([stale])


def test_an_evaluation_says_what_was_shared(table):
    table["group"] = [f"speaker {i % 4}" for i in range(len(table))]
    apart = learn.evaluate(table, "baseline")
    mixed = learn.evaluate(table, "baseline", protocol="kfold", seeds=2)
    assert (apart.protocol, apart.folds, apart.groups_shared, mixed.groups_shared) == (
        "grouped",
        4,
        False,
        True,
    )
    assert apart.accuracy == apart.baseline == 1 and apart.majority == pytest.approx(1 / 3)
    assert 0.85 < apart.interval[0] < 0.95 and mixed.accuracy_sd == 0


def test_a_merged_table_keeps_its_name(table):
    speech = sound.usable(data_download.load("practice-speech")[::9])
    merged = speech.merge(pd.DataFrame({"group": speech["group"].unique(), "age": 30}))
    assert data_download.name_of(merged) == "synthetic practice speech"
    assert data_download.name_of(pd.concat([merged, table])) == "synthetic practice speech and tones"


def predictions(right, seeds=1):
    return pd.concat(
        pd.DataFrame({"recording": range(len(right)), "right": right, "seed": s}) for s in range(seeds)
    )


def test_the_interval_counts_recordings_once():
    right = np.arange(100) < 80
    assert accuracy_interval(predictions(right)) == pytest.approx((0.71, 0.87), abs=0.015)
    assert accuracy_interval(predictions(right, seeds=9)) == pytest.approx(
        accuracy_interval(predictions(right))
    )
    assert accuracy_interval(predictions([True] * 4))[0] < 0.6


def test_a_paired_difference_needs_the_same_recordings():
    better, worse = predictions(np.arange(100) < 60), predictions(np.arange(100) < 50)
    low, high = gain_interval(better, worse)
    assert 0 < low < 0.1 < high < 0.2
    with pytest.raises(ValueError, match="same recordings"):
        gain_interval(better, worse.head(90))


def test_a_group_for_each_file_is_not_called_a_separation(table):
    result = learn.evaluate(table.assign(group=table["path"]), "baseline")
    assert result.groups_shared is None and "No groups are known" in str(result)


def test_transform_gives_a_row_for_each_recording(make_folder, tmp_path):
    paths = sorted(make_folder(tmp_path / "long", 1, seconds=13).glob("*/*"))
    together = learn.FeatureRidge().transform(paths)
    assert (
        together.shape == (3, 1, 1440) and (together[1] == learn.FeatureRidge().transform(paths[1:2])).all()
    )
