"""What is held out must not be learnt, in whole or in part."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import data_download
import helpers
from data_download import UserError
from helpers import learn
from helpers.learn.splits import validation_folds
from helpers.sound.parts import with_parts


@pytest.mark.parametrize(
    ("names", "recordings"),
    [
        ("a/r1_part0 a/r1_part1 a/r2_part0 a/r1", [0, 0, 1, 0]),
        (
            "a/x-Chunk-1 a/x-chunk-02 a/y.segment3 a/y.seg4 a/z_(part_1_of_2) a/z_(part_2_of_2)",
            [0, 0, 1, 1, 2, 2],
        ),
        ("a/r1_part0 b/r1_part1", [0, 0]),
        ("a/r1_part0 a/r1_part1 b/r1_part0", [0, 0, 1]),
        ("a/x/part1 a/x/part2 a/y/part3", [0, 0, 1]),
        ("a/dog_1 a/dog_2 a/take3 a/sept1 a/rampart2", None),
    ],
)
def test_parts_are_known_by_an_explicit_suffix(names, recordings):
    table = with_parts(pd.DataFrame({"path": [f"{name}.wav" for name in names.split()]}))
    assert (table["part_of"].tolist() if "part_of" in table else None) == recordings


@pytest.mark.parametrize("protocol", ["random", "kfold", "grouped"])
@pytest.mark.parametrize("mixed", [False, True], ids=["one class a recording", "both in each"])
def test_parts_stay_on_one_side(protocol, mixed):
    rows = [(f"r{r}", f"r{r}_part{p}.wav", "ab"[(r + p * mixed) % 2]) for r in range(40) for p in range(5)]
    table = pd.DataFrame(rows, columns=["whole", "path", "label"]).eval("audio = path").eval("group = path")
    for known, test in learn.Protocol(protocol).split(table):
        known, test = table.iloc[known], table.iloc[test]
        inner = [(known.iloc[a], known.iloc[b]) for a, b in validation_folds(known, protocol, 0)]
        for one, other in [(known, test), *inner]:
            assert len(other) and not set(one["whole"]) & set(other["whole"])


def test_meaningless_labels_on_parts_score_as_chance(tmp_path, capsys):
    rng, time = np.random.default_rng(0), np.arange(8000) / 16_000
    for recording, hertz in enumerate(rng.uniform(200, 3000, 40)):
        (folder := tmp_path / "ab"[recording % 2]).mkdir(exist_ok=True)
        for part in range(5):
            samples = 0.3 * np.sin(2 * np.pi * hertz * time) + rng.normal(0, 0.003, len(time))
            soundfile.write(folder / f"r{recording}_part{part}.wav", samples, 16_000)
    table = data_download.load(tmp_path)
    assert learn.evaluate(table, "baseline", protocol="kfold").accuracy < 0.7
    assert "200 items are parts of 40 recording(s)" in capsys.readouterr().err
    assert learn.evaluate(table.assign(part_of=range(200)), "baseline", protocol="kfold").accuracy > 0.8


def test_a_declared_test_part_is_never_learnt(table):
    """Its labels are wrong, so a classifier that has seen it would repeat them."""
    table["split"] = np.where(table.index % 12 < 4, "test", "train")
    test = table["split"] == "test"
    table.loc[test, "label"] = np.roll(table["label"][test], 4)
    with_copies = pd.concat([table, table[test].assign(split="train")])
    classifier, score = helpers.train(with_copies, learn.FeatureSVM(C=1e6), quiet=True)
    never_seen = learn.FeatureSVM(C=1e6).fit(table[~test], table["label"][~test])
    np.testing.assert_allclose(
        classifier.estimator.predict_snippets(table), never_seen.predict_snippets(table)
    )
    alone, _ = helpers.train(table[~test].drop(columns="split"), learn.FeatureSVM(C=1e6), quiet=True)
    assert classifier.estimator.temperature_ == pytest.approx(alone.estimator.temperature_)
    assert score.accuracy == 0


def test_a_class_that_is_only_in_the_test_part_is_named(table):
    table["split"] = np.where(table["label"] == "low", "test", "train")
    with pytest.raises(UserError, match=r"'low'.* only in the test part"):
        helpers.train(table, "baseline", quiet=True)
