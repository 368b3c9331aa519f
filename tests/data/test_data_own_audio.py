"""A user's folder or CSV."""

import os
from pathlib import Path

import pytest

from data_download import UserError, audio_files, load


def names(table):
    return [(Path(path).name, label) for path, label in zip(table.path, table.label, strict=True)]


def test_litter_is_skipped_and_unusual_audio_kept(pack):
    audio = ["a/B.WAV", "a/deep/c.m4a", "a/no suffix", "a/odd.xyz", "a/take 1.2.Flac"]
    litter = [
        *("a/._B.WAV", ".DS_Store", "__MACOSX/a/B.WAV", "a/Thumbs.db", "a/DESKTOP.INI", "$RECYCLE.BIN/x.wav"),
        *(".ipynb_checkpoints/x.wav", "a/cover.JPG", "a/list.m3u", "notes.txt", "all.zip", "LICENSE"),
        *(["a/B.WAV:Zone.Identifier"] if os.name != "nt" else []),
    ]
    folder = pack(".hidden/sounds", litter + audio)
    assert [file.relative_to(folder).as_posix() for file in audio_files(folder)] == audio


@pytest.mark.parametrize("wrapper", ["", "download/sounds/"])
def test_class_folders(pack, wrapper, capsys, monkeypatch):
    files = ["dog/2020/b.wav", "cafe\u0301/a.wav", "007/c.wav", "stray.wav", "empty/notes.txt"]
    monkeypatch.chdir(pack("pets", [wrapper + file for file in files]))
    table = load(".")
    assert names(table) == [("c.wav", "007"), ("a.wav", "caf\u00e9"), ("b.wav", "dog")]
    assert table.attrs["name"] == "pets" and all(Path(path).is_absolute() for path in table.path)
    assert "stray.wav" in capsys.readouterr().err


def test_train_and_test_folders_are_a_split_not_classes(pack):
    table = load(pack("pets", ["Train/dog/a.wav", "val/cat/b.wav", "test/dog/c.wav"]))
    assert list(table.label) == ["dog", "dog", "cat"]
    assert list(table.split) == ["train", "test", "validation"]


def test_a_class_may_be_called_train(pack):
    assert list(load(pack("vehicles", ["car/x/a.wav", "train/x/b.wav"])).label) == ["car", "train"]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_links_keep_their_own_folder_and_do_not_loop(pack, tmp_path):
    store, folder = pack("store", ["birds/x.wav"]), pack("pets", ["dog/a.wav"])
    (folder / "dog/link.wav").symlink_to(store / "birds/x.wav")
    (folder / "dog/gone.wav").symlink_to(store / "gone.wav")
    (folder / "dog/up").symlink_to(tmp_path)
    (folder / "finch").symlink_to(store / "birds")
    (store / "birds/back").symlink_to(folder)
    assert names(load(folder)) == [
        ("a.wav", "dog"),
        ("gone.wav", "dog"),
        ("link.wav", "dog"),
        ("x.wav", "finch"),
    ]


@pytest.mark.parametrize(
    ("files", "given", "cause"),
    [
        (["a.wav"], "", "no class folders"),
        (["dog/a.txt"], "", "no audio"),
        (["a.wav"], "absent", "not a folder, a CSV or a known set"),
        (["labels.xlsx"], "labels.xlsx", "CSV UTF-8"),
    ],
)
def test_unusable_input(pack, files, given, cause):
    with pytest.raises(UserError, match=cause):
        load(pack("pets", files) / given)


@pytest.mark.parametrize(
    "text",
    [
        "path,label,group\nclips/a 1.wav,NA,007\nclips/é.wav,None,7\n",
        "\ufeffPath; LABEL ;Group\r\nclips\\a 1.wav;NA;007\r\n;;\r\n\r\nclips\\é.wav; None ;7\r\n",
        "label\tgroup\tpath\tnotes\nNA\t007\t./clips/a 1.wav\tx, y\nNone\t7\tclips/e\u0301.wav",
        'Pets\n\n"path", "label", "group",split\n"clips/a 1.wav", "NA", "007",\nclips/é.wav,None\u200b,7,',
        "sep=;\rpath;label;group\rclips/a 1.wav;NA;007\rclips/é.wav;None;7\rclips/a 1.wav;NA;007\r",
    ],
)
def test_csv_as_spreadsheets_save_it(pack, text):
    folder = pack("pets", {"clips/a 1.wav": b"a", "clips/é.wav": b"e", "labels.csv": text.encode()})
    table = load(folder / "labels.csv")
    assert table.drop(columns="path").to_dict("list") == {"label": ["NA", "None"], "group": ["007", "7"]}
    assert [Path(path).read_bytes() for path in table.path] == [b"a", b"e"]


def test_folder_with_labels_keeps_missing_files(pack, capsys):
    text = b"path,label,split,speaker\na.wav,dog,Val,x\nclips/b.wav,cat,,x\ngone.wav,cat,train,y\n"
    root = pack("pets", {"clips/a.wav": b"a", "clips/b.wav": b"b", "labels.csv": text})
    table = load(root / "clips", root / "labels.csv")
    assert list(table.path) == [str(root / "clips" / name) for name in ("a.wav", "b.wav", "gone.wav")]
    assert list(table.split) == ["validation", "", "train"]
    notes = capsys.readouterr().err
    assert "speaker" in notes and "line 3" in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"path,label\na.wav,dog\n\n./a.wav,cat\n", "line 4.*'cat' here but 'dog' on line 2"),
        (b"path,label\na.wav,dog\nb.wav, \n", "line 3: the label is empty"),
        (b"path,label\n,dog\n", "line 2: the path is empty"),
        (b"path,label,group\na.wav,dog,x\nb.wav,dog\n", "line 3: the group is empty"),
        (b"path,label\na.wav,dog\nb.wav,Dog\n", "line 3.*only in case"),
        (b"path,label,split\na.wav,dog,later\n", "line 2: the split is 'later'"),
        (b"path,label\na, b.wav,dog\n", "line 2: too many cells"),
        (b'path,label\na.wav,"dog\nb.wav,cat\n', "line 2: check the quotation marks"),
        (b'path,label\na.wav,"dog\nb.wav,cat"\n', "line 2: the label runs over"),
        (b"path,label,Label\na.wav,dog,cat\n", "more than one column called label"),
        (b"a.wav,dog\n", "needs a header"),
        (b"", "needs a header"),
        (b"path,label\n", "lists no recordings"),
        ("path,label\na.wav,café\n".encode("cp1252"), "CSV UTF-8"),
        ("path,label\na.wav,dog\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_csv_mistakes_are_named(pack, content, cause):
    with pytest.raises(UserError, match=rf"labels\.csv.*{cause}"):
        load(pack("pets", {"labels.csv": content}) / "labels.csv")


def test_a_csv_may_give_bare_names_of_files_in_class_folders(pack):
    folder = pack("birds", ["robin/a.wav", "wren/b.wav", "wren/c.wav", "owl/c.wav"])
    (file := folder / "labels.csv").write_text("path,label\na.wav,robin\nb.wav,wren")
    assert load(folder, file)["path"].tolist() == [str(folder / "robin/a.wav"), str(folder / "wren/b.wav")]
    for rows, reason in [
        ("a.wav,robin\nc.wav,wren", "line 3: both"),
        ("x.wav,a\ny.wav,b", "none of its 2 files"),
    ]:
        file.write_text(f"path,label\n{rows}")
        with pytest.raises(UserError, match=reason):
            load(folder, file)
