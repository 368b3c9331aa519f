"""benchmarks/noise.py in small, on synthetic practice sounds."""

import numpy as np
import pytest
from noise import answers
from noises import CONDITIONS

import data_download
from helpers import learn

AROUND, UNDER = list(CONDITIONS)[:3], list(CONDITIONS)[3:]


@pytest.mark.parametrize(("recipe", "conditions"), [("fast", AROUND + UNDER), ("baseline", AROUND)])
def test_noise_does_not_win(recipe, conditions):
    table = data_download.load("practice-sounds")
    table = (
        table[table["label"].isin(["bell", "bird", "clock", "dog", "rain", "siren"])]
        .groupby("label")
        .head(15)
    )
    test = table.groupby("label").head(3)
    known, estimator = table.drop(test.index), learn.get_recipe(recipe)
    estimator.set_params(**{key: 3 for key in estimator.get_params() if key.endswith("epochs")})
    classifier = learn.Classifier(estimator.fit(known, known["label"]))
    said = [[row["said"] for row in answers(path, [classifier], conditions, [0])] for path in test["path"]]
    accuracy = dict(
        zip(conditions, np.mean(np.array(said) == test[["label"]].to_numpy(), axis=0), strict=True)
    )
    assert accuracy["nothing"] > 0.7
    assert min(accuracy.values()) > accuracy["nothing"] - 0.15, accuracy
