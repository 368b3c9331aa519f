import pickle
import random
from functools import partial

import numpy as np
import pytest
import soundfile
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import data_download
from data_download import UserError
from helpers import learn, sound
from helpers.backend import keras
from helpers.learn.estimator import Examples

layers = keras.layers


def tiny(shape, classes, middle=layers.Identity):
    """A network with no Input."""
    return keras.Sequential([middle(), layers.Flatten(), layers.Dense(classes, activation="softmax")])


def flat_features(power, spectrogram):
    return np.ones(3)


ESTIMATORS = {
    "svm": learn.FeatureSVM(),
    "ridge": learn.FeatureRidge(),
    "snippets": learn.SnippetNetwork(model=tiny, image=(4, 20), epochs=3, batch_size=4, learning_rate=0.05),
    "crops": learn.CropNetwork(model=tiny, epochs=1, steps_per_epoch=60, learning_rate=1e-3),
    "ensemble": learn.Ensemble(
        learn.FeatureRidge(), learn.CropNetwork(model=tiny, epochs=1, steps_per_epoch=20)
    ),
}
# For each parameter, another value. The starting point is the estimator above.
CHANGES = {
    "svm": {
        "features": sound.rich_statistics,
        "spectrogram": sound.Spectrogram(n_mels=40),
        "slicing": sound.Slicing(0.5, elastic=True),
        "C": 0.01,
    },
    "ridge": {
        "features": sound.mfcc_statistics,
        "spectrogram": sound.Spectrogram(n_mels=40),
        "slicing": sound.Slicing(0.5, elastic=True),
        "alphas": [7],
        "augment": False,
        "protocol": "strict",
        "random_state": 1,
    },
    "snippets": {
        "model": partial(tiny, middle=partial(layers.Dense, 3)),
        "spectrogram": sound.Spectrogram(n_mels=40),
        "slicing": sound.Slicing(1),
        "vote_overlap": 0.5,
        "image": (5, 20),
        "scaling": sound.z_score,
        "optimizer": "sgd",
        "learning_rate": 0.3,
        "lowest_learning_rate": 1,
        "batch_size": 5,
        "epochs": 1,
        "plateau": 9,
        "patience": 1,
        "balanced": True,
        "validation_share": 0.5,
        "protocol": "strict",
        "random_state": 1,
    },
    "crops": {
        "model": partial(tiny, middle=partial(layers.Dense, 3)),
        "spectrogram": sound.Spectrogram(n_mels=40),
        "slicing": sound.Slicing(0.5, elastic=True),
        "crop": 24,
        "augment": False,
        "learning_rate": 1e-4,
        "batch_size": 5,
        "epochs": 2,
        "steps_per_epoch": 10,
        "random_state": 1,
    },
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learn_can_clone_and_cross_validate_it(name, table):
    estimator = clone(ESTIMATORS[name])
    table["group"] = [f"speaker {i % 2}" for i in range(len(table))]
    scores = cross_val_score(
        estimator, table, table["label"], cv=learn.Protocol("grouped"), error_score="raise"
    )
    assert len(scores) == 2 and scores.min() > 0.8
    with pytest.raises(NotFittedError):
        estimator.predict(table)


def test_a_grid_search_finds_the_features_that_hold_the_label(table):
    grid = {"features": [flat_features, sound.mfcc_statistics], "C": [1, 10]}
    search = GridSearchCV(learn.FeatureSVM(), grid, cv=learn.Protocol("random"), error_score="raise")
    search.fit(table["path"].tolist(), table["label"].factorize()[0])
    assert search.best_params_["features"] is sound.mfcc_statistics
    assert sorted(search.cv_results_["mean_test_score"]) == pytest.approx([1 / 3, 1 / 3, 1, 1])
    assert search.predict(table["path"][::12]).tolist() == [0, 1, 2]


def test_a_grid_search_reaches_into_an_ensemble(table):
    search = GridSearchCV(ESTIMATORS["ensemble"], {"network__crop": [16, 24]}, cv=learn.Protocol("random"))
    best = search.fit(table, table["label"]).best_estimator_
    assert best.network_.crop_ == search.best_params_["network__crop"] and search.best_score_ == 1


@pytest.mark.parametrize("name", CHANGES)
def test_every_parameter_changes_the_result(name, table, voice, tmp_path):
    """The labels are noise, so that the validation loss soon rises and the callbacks have work to do."""
    table = table.assign(label=list("abc") * 12, sentence=np.arange(36) // 6)
    soundfile.write(tmp_path / "new.wav", np.r_[voice("low", 50, 4), voice("high", 50, 4)], 22_050)
    start = clone(ESTIMATORS[name])
    if name == "snippets":
        start.set_params(epochs=6, plateau=1)

    def outcome(**change):
        fitted = clone(start).set_params(**change).fit(table, table["label"])
        record = getattr(fitted, "history_", getattr(fitted, "trials_", None))
        return fitted.predict_snippets(
            [tmp_path / "new.wav"]
        ).to_json(), record is not None and record.to_json()

    usual = outcome()
    assert CHANGES[name].keys() == start.get_params().keys() and outcome() == usual
    assert [key for key, value in CHANGES[name].items() if outcome(**{key: value}) == usual] == []


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: learn.get_recipe("fast").set_params(scaling="log"), "Invalid parameter 'scaling'"),
        (lambda: learn.get_recipe("fast").set_params(network__patience=3), "Invalid parameter 'patience'"),
        (lambda: learn.get_recipe("fast").set_params(kernel__slicing=sound.Slicing(2)), "same slicing"),
        (lambda: learn.FeatureSVM(features="MFCC"), "features must be a function"),
        (lambda: learn.FeatureRidge(protocol="Strict"), "Unknown protocol"),
        (lambda: learn.SnippetNetwork(scaling="log"), "scaling must be a function"),
        (lambda: learn.SnippetNetwork(model="crnn"), "model must be a function"),
        (lambda: learn.SnippetNetwork(vote_overlap=2), "does not fit"),
        (lambda: learn.FeatureSVM(slicing=sound.Slicing(3, 1, elastic=True)), "cannot overlap"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused(make, reason, table):
    with pytest.raises((UserError, ValueError), match=reason):
        make().fit(table, table["label"])


def test_fitting_leaves_the_random_generators_alone(table):
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    fitted = clone(ESTIMATORS["crops"]).fit(table, table["label"])
    copy = pickle.loads(pickle.dumps(fitted))
    assert (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]) == before
    np.testing.assert_array_equal(copy.predict_proba(table[:3]), fitted.predict_proba(table[:3]))


def test_a_bad_file_is_named(table, tmp_path):
    (tmp_path / "empty.wav").touch()
    with pytest.raises(UserError, match=r"empty\.wav: the file is empty"):
        learn.FeatureSVM().fit([*table["path"], tmp_path / "empty.wav"], [*table["label"], "low"])


def test_classes_and_recordings_weigh_the_same():
    owners = np.array([0] * 20 + [1, 2, 3])
    totals = np.bincount(owners, Examples([], owners, np.array([0] * 22 + [1])).weights())
    np.testing.assert_allclose(totals / totals.sum(), [1 / 6, 1 / 6, 1 / 6, 1 / 2])


def test_crops_and_steps_fit_the_data(make_folder, tmp_path):
    def fitted(seconds):
        table = data_download.load(make_folder(tmp_path / str(seconds), 3, seconds))
        return learn.CropNetwork(model=tiny, epochs=1).fit(table, table["label"])

    words, songs = fitted(0.5), fitted(40)
    assert (words.crop_, songs.crop_) == (32, 96) and words.steps_per_epoch_ < songs.steps_per_epoch_
