import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_download import UserError
from helpers import learn
from helpers.learn.splits import PROTOCOLS, validation_folds


def cast(speakers=4, sentences=12, twins=0, seed=0):
    rows = [(f"p{p}", f"s{s}", label) for p in range(speakers) for s in range(sentences) for label in "abc"]
    table = pd.DataFrame(rows, columns=["group", "sentence", "label"], index=np.arange(len(rows)) * 2 + 5)
    audio = np.arange(len(table))
    pairs = np.random.default_rng(seed).choice(len(table), (2, twins), replace=False)
    audio[pairs[0]] = audio[pairs[1]]
    return table.assign(audio=audio.astype(str))


def splits(table, protocol, seed=0):
    """Each fold's known and test rows, and the folds that the known rows are validated on."""
    for known, test in learn.Protocol(protocol, seed).split(table):
        known = table.iloc[known]
        inner = [(known.iloc[a], known.iloc[b]) for a, b in validation_folds(known, protocol, seed)]
        yield known, table.iloc[test], inner


@settings(max_examples=20)
@given(st.sampled_from(list(PROTOCOLS)), st.integers(5, 9), st.integers(0, 2), st.integers(0, 99))
def test_nothing_is_on_two_sides(protocol, speakers, twins, seed):
    table = cast(speakers, twins=twins, seed=seed)
    separated = {"grouped": ["group"], "strict": ["group", "sentence"]}.get(protocol, [])
    tested = []
    for known, test, inner in splits(table, protocol, seed):
        tested += list(test.index)
        for one, other in [(known, test), *inner]:
            assert len(one) and len(other)
            for key in ["audio", *separated]:
                assert not set(one[key]) & set(other[key])
    assert protocol == "random" or sorted(tested) == list(table.index)


def test_fold_counts_and_shares():
    table = cast(4, 25)
    assert [learn.Protocol(name).get_n_splits(table) for name in PROTOCOLS] == [1, 10, 4, 20]
    [(known, test)] = learn.Protocol("random", test_share=0.1).split(table)
    train, validation = validation_folds(table.iloc[known], "random", 0, most=9)[0]
    parts = (known[train], known[validation], test)
    assert [set(table["label"].iloc[part].value_counts()) for part in parts] == [{80}, {10}, {10}]
    assert set(test) != set(next(learn.Protocol("random", 1, 0.1).split(table))[1])
    with pytest.raises(UserError, match="only the random protocol"):
        learn.Protocol("kfold", test_share=0.1)


def test_labels_and_groups_may_come_as_scikit_learn_passes_them():
    table = cast()
    folds = learn.Protocol("grouped").split(table[["audio"]], table["label"], table["group"])
    assert sorted(table["group"].iloc[test].unique().tolist() for _, test in folds) == [
        [f"p{i}"] for i in range(4)
    ]


def test_a_given_split_is_kept_less_its_leaks():
    table = cast().assign(split=np.repeat(["train", "validation", "test", ""], 36))
    table.iloc[:2, table.columns.get_loc("audio")] = table["audio"].iloc[[80, 40]]
    [(_, test, [(train, validation)])] = splits(table, "grouped")
    expected = [table.index[2:36], table.index[36:72], table.index[72:108]]
    assert [list(part.index) for part in (train, validation, test)] == [list(each) for each in expected]


def test_a_split_with_no_test_part_tests_on_its_validation_part():
    table = cast().assign(split=np.repeat(["train", "validation"], 72))
    [(known, test, _)] = splits(table, "grouped")
    assert list(test.index) == list(table.index[72:]) and list(known.index) == list(table.index[:72])


@pytest.mark.parametrize(
    ("table", "protocol", "reason"),
    [
        (cast(1, 2), "random", "3 different recordings of each class; 'a' has 2"),
        (cast(1, 9), "kfold", "10 different"),
        (cast(2, 1), "grouped", "none can be spared"),
        (cast(1), "grouped", "two different groups"),
        (cast().drop(columns="sentence"), "strict", "sentence column"),
        (cast().assign(group=lambda t: t["label"]), "grouped", "no training recording"),
        (cast().assign(label="a"), "random", "two classes"),
        (cast(), "best", "Unknown protocol"),
    ],
)
def test_a_table_too_small_is_refused_with_the_reason(table, protocol, reason):
    with pytest.raises(UserError, match=reason):
        list(splits(table, protocol))
