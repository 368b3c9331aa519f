import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_download import UserError
from helpers import learn
from helpers.learn.splits import PROTOCOLS, rehearsal


def cast(speakers=4, sentences=12, twins=0, seed=0):
    rows = [(f"p{p}", f"s{s}", label) for p in range(speakers) for s in range(sentences) for label in "abc"]
    table = pd.DataFrame(rows, columns=["group", "sentence", "label"], index=np.arange(len(rows)) * 2 + 5)
    audio = np.arange(len(table))
    pairs = np.random.default_rng(seed).choice(len(table), (2, twins), replace=False)
    audio[pairs[0]] = audio[pairs[1]]
    return table.assign(audio=audio.astype(str))


@given(st.sampled_from(PROTOCOLS), st.integers(5, 9), st.integers(0, 2), st.integers(0, 99))
def test_nothing_is_on_two_sides(protocol, speakers, twins, seed):
    table = cast(speakers, twins=twins, seed=seed)
    parted = {"grouped": ["group"], "strict": ["group", "sentence"]}.get(protocol, [])
    splits = learn.make_splits(table, protocol, seed=seed)
    for split in splits:
        for one, other in [(split.known, split.test), *split.inner]:
            assert len(one) and len(other)
            for key in ["audio", *parted]:
                assert not set(table[key][one]) & set(table[key][other])
    if protocol != "random":
        assert sorted(np.concatenate([split.test for split in splits])) == list(table.index)


def test_fold_counts_and_shares():
    table = cast(4, 25)
    assert [len(learn.make_splits(table, name)) for name in PROTOCOLS] == [1, 10, 4, 20]
    [split] = learn.make_splits(table, "random")
    sizes = [set(table["label"][part].value_counts()) for part in (split.train, split.validation, split.test)]
    assert sizes == [{80}, {10}, {10}]
    assert set(split.test) != set(learn.make_splits(table, "random", seed=1)[0].test)


def test_a_given_split_is_kept_less_its_leaks():
    table = cast().assign(split=np.repeat(["train", "validation", "test", ""], 36))
    table.iloc[0, table.columns.get_loc("audio")] = table["audio"].iloc[80]
    [split] = learn.make_splits(table, "grouped")
    assert list(split.test) == list(table.index[72:108]) and list(split.train) == list(table.index[1:36])


def test_a_split_with_no_test_part_tests_on_its_validation_part():
    table = cast().assign(split=np.repeat(["train", "validation"], 72))
    [split] = learn.make_splits(table, "grouped")
    assert list(split.test) == list(table.index[72:]) and list(split.known) == list(table.index[:72])


def test_a_rehearsal_never_touches_the_test_recordings():
    [split] = learn.make_splits(table := cast(), "random")
    trial = rehearsal(table, split, 0)
    assert set(trial.test) == set(split.validation) and set(trial.known) == set(split.train)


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
        learn.make_splits(table, protocol)
