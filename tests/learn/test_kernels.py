"""The arithmetic that a saved classifier needs, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from helpers.learn import ridge
from helpers.learn.kernels import KernelModel


def problem(count):
    rng = np.random.default_rng(0)
    return rng.normal(size=(90, 1, 6)), np.arange(90) % count, rng.normal(size=(200, 1, 6))


@pytest.mark.parametrize("count", [2, 5])
def test_the_svm_in_arrays_decides_as_scikit_learn_does(count):
    x, classes, new = problem(count)
    model = KernelModel.scaled_to(x, 0)
    svm = SVC(C=10, gamma="auto", break_ties=True).fit(model.examples, classes)
    found = model.with_svm(svm, classes).probabilities(new)
    np.testing.assert_array_equal(found.argmax(axis=1), svm.predict(model.standardise(new)))


def test_kernel_ridge_in_arrays_gives_scikit_learns_outputs():
    x, classes, new = problem(3)
    weights = np.random.default_rng(1).uniform(0.5, 2, 90)
    chosen = pd.Series({"alpha": 0.1, "sharpness": 3})
    model = ridge.fit(KernelModel.scaled_to(x, 0), x, classes, weights, chosen)
    reference = KernelRidge(0.1, kernel="rbf", gamma=1 / 12).fit(model.examples, np.eye(3)[classes], weights)
    expected = softmax(3 * reference.predict(model.standardise(new)), axis=1)
    np.testing.assert_allclose(model.probabilities(new), expected, atol=1e-4)


def test_validation_finds_the_layer_that_holds_the_label():
    classes = np.arange(120) % 3
    x = np.random.default_rng(0).normal(size=(120, 4, 10)).astype(np.float32)
    x[:, 2, :3] += 4 * np.eye(3)[classes]
    early = np.arange(120) < 60
    trials = ridge.validate(x, classes, np.ones(120), [(early, ~early)], [0.1]).set_index("layer")
    assert trials["val_loss"].idxmin() == 2 and trials["val_accuracy"].gt(0.6).tolist() == [0, 0, 1, 0]
