"""Held-out recordings set the network's share of `fast`, and the length of its training."""

import numpy as np
import pandas as pd
import pytest

import helpers
from data_download import UserError
from helpers import learn
from helpers.backend import keras
from helpers.learn import crop_network
from helpers.learn.ensemble import _is_fair
from helpers.learn.estimator import Examples
from helpers.learn.referee import Referee
from helpers.learn.schedule import Schedule


def opinions(classes, accuracy, seed):
    rng = np.random.default_rng(seed)
    said = np.where(rng.random(len(classes)) < accuracy, classes, rng.integers(3, size=len(classes)))
    return 0.1 + 0.7 * np.eye(3)[said]


def referee_of(count, accuracy):
    classes = np.arange(count) % 3
    return Referee(np.arange(0), Examples([], np.arange(count), classes), opinions(classes, accuracy, 0))


@pytest.mark.parametrize(
    ("count", "of_kernel", "of_network", "low", "high"),
    [(300, 0.9, 0, 0, 0.15), (300, 0, 0.9, 0.75, 1), (300, 0.7, 0.7, 0.4, 0.6), (3, 0, 0.9, 0.3, 0.45)],
)
def test_the_share_follows_the_evidence(count, of_kernel, of_network, low, high):
    referee = referee_of(count, of_kernel)
    referee.judge(opinions(referee.held.classes, of_network, 1))
    assert low < referee.share < high


def test_the_referee_waits_while_the_network_improves():
    referee, verdicts = referee_of(300, 0.5), []
    for accuracy in [0, 0.2, 0.4, 0.6, 0.8, *[0.8] * 9]:
        referee.judge(opinions(referee.held.classes, accuracy, 1))
        verdicts.append(referee.satisfied)
    assert not any(verdicts[:7]) and verdicts[-1]


@pytest.mark.parametrize(("epochs", "steady", "total"), [(1, None, 1), (10, None, 10), (20, 6, 10)])
def test_the_rate_rises_holds_and_ends_at_zero(epochs, steady, total):
    schedule, model, rates = Schedule(0.1, epochs, 100), keras.Sequential(), []
    model.compile("sgd")
    schedule.set_model(model)
    if steady:
        schedule.cool_down_after(steady)
    for epoch in range(schedule.epochs):
        schedule.on_epoch_begin(epoch)
        for batch in range(0, 100, 9):
            schedule.on_train_batch_begin(batch)
            rates.append(float(model.optimizer.learning_rate))
    assert schedule.epochs == total and 0.08 < max(rates) < 0.1001
    assert 0 < rates[0] < 0.01 and 0 < rates[-1] < 0.001


def linear(shape, classes):
    return keras.Sequential([keras.layers.GlobalAveragePooling1D(), keras.layers.Dense(classes, "softmax")])


@pytest.fixture
def ensemble(monkeypatch):
    monkeypatch.setattr("helpers.learn.ensemble.FEWEST_RECORDINGS", 30)
    return learn.Ensemble(
        learn.FeatureRidge(augment=False), learn.CropNetwork(model=linear, steps_per_epoch=4)
    )


def test_an_easy_task_stops_early_and_the_held_out_speaker_is_learnt_last(ensemble, table, monkeypatch):
    def watched(examples, *arguments, **options):
        speakers.append(set(table["group"][examples.owners]))
        return batches(examples, *arguments, **options)

    speakers, batches = [], crop_network.Batches
    monkeypatch.setattr(crop_network, "Batches", watched)
    table["group"] = list("abc") * 12
    history = ensemble.set_params(network__learning_rate=1e-6).fit(table, table["label"]).network_.history_
    assert [len(each) for each in speakers] == [2, 3]
    assert history["epoch"].tolist() == [1, 2, 3, 4, 5, 6, 7] and history["val_loss"].count() == 4
    assert ensemble.share_ == history["share"][3] < 1 / 3  # At that rate the network has learnt nothing.


def test_the_share_weighs_the_answer_and_is_saved(ensemble, table, tmp_path, voice):
    table["group"] = list("abc") * 12
    classifier, between = learn.Classifier(ensemble.fit(table, table["label"])), voice("low") + voice("high")
    classifier.save(tmp_path / "saved")
    assert helpers.load(tmp_path / "saved").estimator.share_ == ensemble.share_ != 1 / 3
    for share, part in [(0, ensemble.kernel_), (1, ensemble.network_)]:
        ensemble.share_ = share
        alone = learn.Classifier(part).predict(between, 22_050).scores
        assert classifier.predict(between, 22_050).scores == pytest.approx(alone, abs=1e-4)


def test_there_is_no_referee_if_every_fold_would_take_a_class_away(ensemble, table):
    table["group"] = list("ab") * 18
    table.loc[[0, 2], "label"], table.loc[[1, 3], "label"] = "only of a", "only of b"
    history = ensemble.fit(table, table["label"]).network_.history_
    assert len(history) == 10 and "val_loss" not in history and ensemble.share_ == 1 / 3


@pytest.mark.parametrize(
    ("held", "fair"),
    [(range(0, 60, 3), True), (range(0, 60, 9), False), (range(15), False), (range(1, 59), False)],
    ids=["a third", "too few", "one class", "nearly all"],
)
def test_a_fold_must_be_fit_to_judge_by(held, fair):
    labels = pd.Series(["a"] * 30 + ["b"] * 30)
    assert _is_fair(labels, np.setdiff1d(range(60), held), np.array(held)) == fair


def test_the_protocol_is_checked_and_reaches_the_parts(ensemble, table):
    with pytest.raises(UserError, match="Unknown protocol 'Strict'"):
        ensemble.set_params(protocol="Strict", kernel__protocol="random").fit(table, table["label"])
    ensemble.set_params(protocol="kfold", random_state=4, network__epochs=1).fit(table, table["label"])
    assert (ensemble.kernel_.protocol, ensemble.kernel_.random_state) == ("random", 4)
