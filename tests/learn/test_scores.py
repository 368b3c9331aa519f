import numpy as np
import pandas as pd
import pytest

from helpers import learn


def scores(rows, each):
    index = pd.MultiIndex.from_product([range(len(rows) // each), range(each)], names=["recording", "start"])
    return pd.DataFrame(rows, index, ["a", "b", "c"])


def test_the_three_rules_can_each_pick_another_winner():
    table = scores(
        [[0.5, 0.3, 0.2], [0.5, 0.3, 0.2], [0.5, 0.3, 0.2], [0.0, 0.999, 0.001], [0.0, 0.0, 1.0]], 5
    )
    winners = {name: rule(table).idxmax(axis=1).item() for name, rule in learn.AGGREGATORS.items()}
    assert winners == {"sum": "b", "majority": "a", "mean log": "c"}


def test_a_tied_vote_goes_to_the_higher_scores():
    assert learn.majority_vote(scores([[0.5, 0.4, 0.1], [0.1, 0.9, 0.0]], 2)).idxmax(axis=1).item() == "b"


def test_the_learned_rule_corrects_a_bias_that_the_sum_keeps():
    held_out = scores([[0.95, 0.05, 0], [0.6, 0.4, 0]] * 30, 1)
    learned = learn.learn_aggregator(held_out, pd.Series(["a", "b"] * 30))
    assert learned(held_out.head(2)).idxmax(axis=1).tolist() == ["a", "b"]


def verdicts(right, seeds=1):
    return pd.concat(
        pd.DataFrame({"recording": range(len(right)), "right": right, "seed": s}) for s in range(seeds)
    )


def test_the_interval_counts_recordings_once():
    right = np.arange(100) < 80
    assert learn.interval(verdicts(right)) == pytest.approx((0.71, 0.87), abs=0.015)
    assert learn.interval(verdicts(right, seeds=9)) == pytest.approx(learn.interval(verdicts(right)))
    assert learn.interval(verdicts([True] * 4))[0] < 0.6


def test_a_paired_difference_needs_the_same_recordings():
    better, worse = verdicts(np.arange(100) < 60), verdicts(np.arange(100) < 50)
    low, high = learn.difference(better, worse)
    assert 0 < low < 0.1 < high < 0.2
    with pytest.raises(ValueError, match="same recordings"):
        learn.difference(better, worse.head(90))
