"""Fit a recipe to the recordings that a split allows it to know."""

import numpy as np
import pandas as pd

from ..sound.snippets import snippet_set
from .classifier import Classifier
from .heads import Head, fit_ridge, fit_svm, try_settings
from .inputs import balancing_weights
from .recipes import Recipe
from .splits import Split
from .summarising import degraded_summaries, summaries

COPY_WEIGHT = 0.1  # of a degraded copy, beside the snippet itself


def fit(table: pd.DataFrame, recipe: Recipe, split: Split, seed: int) -> tuple[Classifier, pd.DataFrame]:
    """The classifier and its history: a network's epochs, or else the candidates that a head tried."""
    table = table.loc[split.known]  # From here on, test recordings are out of reach.
    labels = sorted(set(table["label"]))
    head, network, history = None, None, pd.DataFrame()
    if recipe.summary:
        head, history = _fit_head(table, recipe, split, labels)
    if recipe.model:
        from .training import Batches, train_network

        batches = Batches(table.loc[split.train] if recipe.stops_early else table, recipe, labels, seed=seed)
        validation = Batches(table.loc[split.validation], recipe, labels) if recipe.stops_early else None
        recipe, (network, history) = batches.recipe, train_network(batches, validation, seed)
    return Classifier(recipe, labels, network, head), history


def _fit_head(
    table: pd.DataFrame, recipe: Recipe, split: Split, labels: list[str]
) -> tuple[Head, pd.DataFrame]:
    snippets = snippet_set(table, recipe.features, recipe.slicing)
    rows, values = snippets.table, summaries(snippets, recipe)
    classes = pd.Index(labels).get_indexer(rows["label"])
    weights = balancing_weights(rows) if recipe.balanced else np.ones(len(rows))
    if recipe.summary == "mfcc":
        return fit_svm(values, classes, weights), pd.DataFrame()
    folds = [(np.isin(rows["recording"], fit), np.isin(rows["recording"], held)) for fit, held in split.inner]
    trials = try_settings(values, classes, weights, folds)
    if recipe.augment:
        copies, copied_values = degraded_summaries(table, recipe)
        values = np.concatenate([values, copied_values])
        classes = np.concatenate([classes, pd.Index(labels).get_indexer(copies["label"])])
        weights = np.concatenate([weights, COPY_WEIGHT * balancing_weights(copies)])
    return fit_ridge(values, classes, weights, trials, len(rows)), trials
