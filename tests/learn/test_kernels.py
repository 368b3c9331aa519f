"""The arithmetic that a saved classifier needs, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

from helpers.learn import probes, ridge, svm
from helpers.learn.kernels import KernelModel


def problem(count):
    rng = np.random.default_rng(0)
    return rng.normal(size=(90, 1, 6)), np.arange(90) % count, rng.normal(size=(200, 1, 6))


@pytest.mark.parametrize("count", [2, 5])
def test_the_svm_in_arrays_decides_as_scikit_learn_does(count):
    x, classes, new = problem(count)
    model = svm.fit(x, classes, np.ones(90), C=10)
    reference = SVC(C=10, gamma="auto", decision_function_shape="ovo").fit(model.standardise(x), classes)
    duels = reference.decision_function(model.standardise(new)).reshape(200, -1) * (-1 if count == 2 else 1)
    margins = np.full((200, count, count), np.inf)
    first, second = np.triu_indices(count, 1)
    margins[:, first, second], margins[:, second, first] = duels, -duels
    np.testing.assert_allclose(model.probabilities(new), softmax(margins.min(axis=2), axis=1), atol=2e-3)


def test_an_svm_in_several_fits_uses_every_row(monkeypatch):
    """The classes mean nothing, so a row that was left out would be a guess."""
    monkeypatch.setattr(svm, "MOST_ROWS_A_CLASS", 20)
    x = np.random.default_rng(0).normal(size=(130, 1, 200))
    classes = np.r_[np.arange(120) % 2, [2] * 10]
    model = svm.fit(x, classes, np.where(classes == 2, 6.0, 1.0), C=10)
    assert len(model.examples) == 130
    np.testing.assert_array_equal(model.probabilities(x).argmax(axis=1), classes)


def test_beyond_its_examples_kernel_ridge_learns_from_every_row(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_EXAMPLES", 30)
    x, classes, new = problem(3)
    weights = np.random.default_rng(1).uniform(0.5, 2, 90)
    chosen = pd.Series({"alpha": 0.1, "sharpness": 3})
    model = ridge.fit(KernelModel.scaled_to(x), x, classes, weights, chosen, originals=90)
    mapped = Nystroem(gamma=1 / 12, n_components=30).fit(model.examples).transform
    reference = Ridge(0.1, fit_intercept=False).fit(mapped(model.standardise(x)), np.eye(3)[classes], weights)
    expected = softmax(3 * reference.predict(mapped(model.standardise(new))), axis=1)
    np.testing.assert_allclose(model.probabilities(new), expected, atol=0.01)


def test_kernel_ridge_in_arrays_gives_scikit_learns_outputs():
    x, classes, new = problem(3)
    weights = np.random.default_rng(1).uniform(0.5, 2, 90)
    chosen = pd.Series({"alpha": 0.1, "sharpness": 3})
    model = ridge.fit(KernelModel.scaled_to(x), x, classes, weights, chosen, originals=90)
    reference = KernelRidge(0.1, kernel="rbf", gamma=1 / 12).fit(model.examples, np.eye(3)[classes], weights)
    expected = softmax(3 * reference.predict(model.standardise(new)), axis=1)
    np.testing.assert_allclose(model.probabilities(new), expected, atol=1e-4)


@pytest.mark.parametrize("most", [5000, 140])
def test_copies_help_on_degraded_rows_and_cost_clean_rows_nothing(most, monkeypatch):
    """The copies lose the column that tells the class, and tell it in another."""
    monkeypatch.setattr(ridge, "MOST_EXAMPLES", most)
    rng, classes = np.random.default_rng(0), np.arange(400) % 2
    x = rng.normal(size=(400, 1, 6))
    copy = np.arange(400) % 200 >= 100
    x[~copy, 0, 0] += 6 * classes[~copy]
    x[copy, 0, 1] += 6 * classes[copy] - 3
    x[copy, 0, 2:4] += 10
    chosen, scaled = pd.Series({"alpha": 0.1, "sharpness": 3}), KernelModel.scaled_to(x[:100])
    plain = ridge.fit(scaled, x[:100], classes[:100], np.ones(100), chosen, originals=100)
    gated = ridge.fit(scaled, x[:200], classes[:200], np.ones(200), chosen, originals=100)
    clean, degraded = x[200:300], x[300:]
    assert np.median(np.abs(gated.probabilities(clean) - plain.probabilities(clean))) < 0.01
    assert np.mean(gated.probabilities(degraded).argmax(axis=1) == classes[300:]) > 0.95
    assert np.mean(plain.probabilities(degraded).argmax(axis=1) == classes[300:]) < 0.8


def test_validation_finds_the_layer_that_holds_the_label():
    classes = np.arange(120) % 3
    x = np.random.default_rng(0).normal(size=(120, 4, 10)).astype(np.float32)
    x[:, 2, :3] += 4 * np.eye(3)[classes]
    early = np.arange(120) < 60
    trials = probes.validate(x, ridge.Validation(classes, np.ones(120), [(early, ~early)]), [0.1])[0]
    assert trials["weight"][2] > 0.6 and trials["val_accuracy"].gt(0.6).tolist() == [0, 0, 1, 0]


def test_probes_join_what_different_layers_know():
    """One layer tells odd classes from even, and another low from high. Either alone gets half right."""
    classes = np.arange(400) % 4
    x = np.random.default_rng(0).normal(size=(400, 4, 10)).astype(np.float32)
    x[:, 0, 0] += 8 * (classes % 2)
    x[:, 2, 9] += 8 * (classes // 2)
    x[:, 3] = 0
    known, early = slice(200), np.arange(200) < 100
    validation = ridge.Validation(classes[known], np.ones(200), [(early, ~early), (~early, early)])
    trials, alpha, shares = probes.validate(x[known], validation, [0.1, 1000])
    model = probes.fit(x[known], classes[known], np.ones(200), alpha, shares)
    assert trials["val_accuracy"].max() < 0.65 and alpha == 0.1 and model.last_layer == 2
    assert np.mean(model.probabilities(x[200:]).argmax(axis=1) == classes[200:]) > 0.95
