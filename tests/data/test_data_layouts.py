"""The layouts of public sets. Nothing is left out or merged without being named."""

import zipfile
from pathlib import Path

import pytest

from data_download import UserError, audio_files, load


def tree(*folders):
    return [f"{folder}/{label}/a.wav" for folder in folders for label in ("cat", "dog")]


@pytest.mark.parametrize(
    ("train", "test"), [("train", "eval"), ("training_set", "Test Set"), ("audio_train", "holdout")]
)
def test_splits_above_the_classes(pack, train, test):
    table = load(pack("pets", tree(train, test)))
    assert set(table.label) == {"cat", "dog"}
    assert dict(zip((Path(path).parts[-3] for path in table.path), table.split, strict=True)) == {
        train: "train",
        test: "test",
    }


def test_splits_below_the_classes(pack):
    table = load(pack("pets", ["cat/test/a.wav", "cat/train/a.wav", "dog/train/a.wav"]))
    assert (list(table.label), list(table.split)) == (["cat", "cat", "dog"], ["test", "train", "train"])


def test_fold_folders_are_groups(pack):
    table = load(pack("pets", tree("audio/Fold_02", "audio/fold1")))
    assert table[["label", "group", "fold"]].to_numpy().tolist() == [
        [label, f"fold {fold}", fold] for fold in (2, 1) for label in ("cat", "dog")
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (tree("train", "extra"), "also holds 'extra'"),
        ([*tree("train"), "unlabelled/a.wav"], "also holds 'unlabelled'"),
        (tree("fold1/train", "fold1/test", "fold2/train", "fold2/test"), "two levels"),
        (["fold1/a.wav", "fold2/b.wav", "meta/set.csv"], "no class folders.*--labels .*set.csv"),
        (["audio/a.wav", "audio/b.wav", "meta/set.csv"], "no class folders.*--labels .*set.csv"),
        (["audio_train/a.wav", "audio_test/b.wav"], "no class folders"),
        ([f"{label}/{rest}.wav" for label in "xyz" for rest in ("a", "train/a", "test/a")], "outside them"),
        (["train/Dog/a.wav", "test/dog/a.wav"], "dog and .*Dog differ only in case"),
    ],
)
def test_an_unclear_layout_is_refused_with_its_cause(pack, files, cause):
    with pytest.raises(UserError, match=cause):
        load(pack("pets", files))


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        ([*tree("."), "owl/notes.txt", "rat/.keep"], "2 folder(s) with no audio: 'owl', 'rat'"),
        (tree("ann", "bob"), "folders in them are merged ('cat', 'dog')"),
        ([*tree("."), " dog/b.wav"], "are one class"),
    ],
)
def test_what_is_left_out_or_merged_is_named(pack, capsys, files, notice):
    load(pack("pets", files))
    assert notice in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "filename,fold,target,category,src_file\n1.wav,1,5,cat,7\n2.x.wav,2,0,dog,8\n",  # as ESC-50
        "slice_file_name,fsID,fold,classID,class\n1.wav,7,1,5,cat\n2.x.wav,8,2,0,dog\n",  # as UrbanSound8K
        "fname,label,fold\n1,cat,1\n2.x,dog,2\n",
        "path,label,fold\nfold1/1,cat,fold1\nfold2\\2.x.wav,dog,fold2\n",
    ],
)
def test_the_tables_of_public_sets(pack, capsys, text):
    audio = ["audio/fold1/1.wav", "audio/fold2/2.x.wav", "audio/fold2/3.wav"]
    folder = pack("pets", {**dict.fromkeys(audio, b"a"), "meta/set.csv": text.encode()})
    table = load(folder, folder / "meta/set.csv")
    assert table.to_dict("list") == {
        "path": [str(folder / file) for file in audio[:2]],
        "label": ["cat", "dog"],
        "fold": [1, 2],
        "group": ["fold 1", "fold 2"],
    }
    assert "Left out 1 audio file(s)" in capsys.readouterr().err


def test_a_csv_alone_counts_the_unlisted_files_beside_its_own(pack, capsys):
    files = dict.fromkeys(["clips/a.wav", "clips/b.wav", "clips/._b.wav", "music/c.mp3"], b"a")
    load(pack("pets", {**files, "labels.csv": b"path,label\nclips/a.wav,cat"}) / "labels.csv")
    assert "Left out 1 audio file(s)" in capsys.readouterr().err


def test_a_name_that_fits_two_formats_is_refused(pack):
    folder = pack("pets", {"a.wav": b"a", "a.mp3": b"b", "labels.csv": b"path,label\na,cat"})
    with pytest.raises(UserError, match=r"both .*a\.mp3 and .*a\.wav"):
        load(folder / "labels.csv")


def test_a_saved_classifier_among_the_audio_is_skipped(pack):
    folder = pack("pets", ["cat/a.wav"])
    with zipfile.ZipFile(folder / "cat/my model", "w") as archive:
        archive.writestr("classifier.json", "{}")
    assert audio_files(folder) == [folder / "cat/a.wav"]
