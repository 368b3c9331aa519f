"""A probability says how often such an answer is right."""

import numpy as np
import pytest
import soundfile
from scipy.special import softmax

import helpers
from data_download import UserError
from helpers import learn
from helpers.learn.calibration import best_temperature


@pytest.mark.parametrize("temperature", [0.3, 1, 4])
def test_the_temperature_that_made_the_labels_is_found(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 4))
    classes = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)  # a draw from softmax(logits)
    found = best_temperature(softmax(logits * temperature, axis=1), classes)
    assert found == pytest.approx(temperature, rel=0.05)


def test_four_right_out_of_four_is_not_certainty():
    temperature = best_temperature(np.array([[0.6, 0.4]] * 4), np.zeros(4, int))
    assert softmax(np.log([0.6, 0.4]) / temperature)[0] == pytest.approx(0.9, abs=0.001)


def test_the_baseline_is_sure_of_a_clear_sound_and_not_of_a_mixture(folder, voice):
    classifier, _ = helpers.train(folder, "baseline", quiet=True)
    assert classifier.predict(voice("low", 99), 22_050).scores["low"] > 0.95
    blends = [voice("low", 99) * share + voice("high", 99) * (1 - share) for share in np.linspace(0, 1, 41)]
    assert min(max(classifier.predict(each, 22_050).scores.values()) for each in blends) < 0.7


@pytest.mark.parametrize("recipe", ["baseline", learn.FeatureRidge(), learn.CropNetwork(epochs=3)], ids=str)
def test_labels_that_mean_nothing_give_no_confidence(recipe, voice, tmp_path):
    for number in range(120):
        (folder := tmp_path / "abc"[number % 3]).mkdir(exist_ok=True)
        soundfile.write(folder / f"{number}.wav", voice("low", number, 0.5), 22_050)
    classifier, _ = helpers.train(tmp_path, recipe, quiet=True)
    classifier.save(tmp_path / "saved")
    new = [helpers.load(tmp_path / "saved").predict(voice("low", 200 + n, 0.5), 22_050) for n in range(5)]
    assert np.mean([max(each.scores.values()) for each in new]) < 0.5


def test_too_many_classes_are_refused_before_any_file_is_read(table):
    many = table.sample(1001, replace=True).assign(label=range(1001), path="nowhere.wav")
    for work in (helpers.train, learn.evaluate, lambda X: learn.FeatureSVM().fit(X, X["label"])):
        with pytest.raises(UserError, match="1,001 classes, and the limit is 1,000"):
            work(many)
