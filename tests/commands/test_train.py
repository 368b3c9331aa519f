import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile

import helpers
from data_download import UserError
from helpers import learn, sound
from helpers.cli import main

KEYS = """dataset recipe protocol seeds folds test_recordings accuracy accuracy_sd interval balanced_accuracy
snippet_accuracy majority baseline gain_interval groups_shared sentences_shared seconds"""


def test_the_report_comes_first_and_then_the_score(trained):
    out = trained[1]
    places = [
        out.index(text) for text in ("36 usable recordings in 3 classes", "95% interval", "majority", "Saved")
    ]
    assert places == sorted(places) and "could be shared" in out


def test_the_report_names_what_needs_a_look(make_folder, tmp_path, capsys):
    folder = make_folder(tmp_path / "audio", 4)
    shutil.copy(folder / "low/low.00.wav", folder / "high/copy.wav")
    (folder / "low/broken.mp3").write_bytes(b"not audio")
    classifier, score = helpers.train(folder, "baseline")
    out = capsys.readouterr().out
    assert "broken.mp3: not audio" in out and "low.00.wav (with different labels)" in out and "Too few" in out
    assert classifier.labels == ["high", "low", "middle"] and score.interval[0] < 0.6


def test_a_spreadsheet_with_groups_holds_out_whole_groups(table, folder, tmp_path, capsys):
    names = {"high": "007", "low": "NA", "middle": "Café; <b>"}
    sheet = table.assign(label=table["label"].map(names), group=list("wxyz") * 9)
    sheet.rename(columns=str.title).to_csv(tmp_path / "l.csv", sep=";", index=False, encoding="utf-8-sig")
    options = ["--labels", tmp_path / "l.csv", "--recipe", "baseline", "--out", tmp_path / "m"]
    assert main(["train", *map(str, [folder, *options])]) == 0
    assert "Training and test share no group" in capsys.readouterr().out
    assert helpers.load(tmp_path / "m").predict(table["path"][12]).label == "NA"


def test_a_long_file_and_a_large_class_do_not_take_over(tmp_path, voice):
    for label, lengths in {"low": [0.2, 0.3, 0.4, 1], "middle": [600] + [2] * 30}.items():
        (tmp_path / label).mkdir()
        for seed, seconds in enumerate(lengths):
            soundfile.write(tmp_path / label / f"{seed}.wav", voice(label, seed, seconds), 22_050)
    classifier, _ = helpers.train(
        tmp_path, learn.get_recipe("fast").set_params(network__epochs=3), quiet=True
    )
    for label in ("low", "middle"):
        assert [classifier.predict(voice(label, 99, s), 22_050).label for s in (0.3, 2, 8)] == [label] * 3


def test_joined_tables_train(table):
    joined = pd.concat([table[:18], table[18:].reset_index(drop=True)])
    assert helpers.train(joined, "baseline", quiet=True)[1].accuracy == 1


def test_an_unlabelled_test_folder_is_not_a_class(make_folder, tmp_path):
    make_folder(tmp_path / "train", 3)
    (tmp_path / "test").mkdir()
    for number in range(12):
        shutil.copy(tmp_path / "train/low/low.00.wav", tmp_path / f"test/{number}.wav")
    assert helpers.train(tmp_path, "baseline", quiet=True)[0].labels == ["high", "low", "middle"]


def test_evaluate_prints_json_alone(folder, spectrolab):
    done = spectrolab("evaluate", folder, "--recipe", "baseline", "--seeds", 2, "--json")
    result = json.loads(done.stdout)
    assert (
        result["accuracy"] == result["snippet_accuracy"] == 1
        and list(result) == KEYS.split()
        and result["seeds"] == 2
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("train nowhere --out m", "nowhere is not a folder"),
        ("train {folder} --out .", "is a folder"),
        ("train {folder} --out m --recipe best", "Unknown recipe"),
        ("train {folder} --out m --recipe whisper", "spectrolab download whisper-small"),
        ("train {folder}/low --out m", "no class folders"),
        ("evaluate savee", "regist"),
        ("evaluate {folder} --protocol strict", "group column"),
        ("evaluate {folder} --seeds 0", "one seed"),
        ("evaluate {folder} --seeds 1000000", "the limit is 100"),
        ("predict m a.wav", "Cannot read the classifier m"),
        ("predict {folder}/low/low.00.wav a.wav", "not a spectrolab classifier"),
        ("prepare {folder}", "--out"),
        ("run 99 --out o", "no lesson 99"),
        ("download everything", "Choose from"),
    ],
)
def test_a_mistake_gets_a_message(arguments, reason, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([word.format(folder=folder) for word in arguments.split()]) == 1
    assert reason in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_help_loads_nothing_heavy():
    script = "import sys, helpers.cli; helpers.cli._parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "tensorflow"} & set(loaded)


def test_every_rare_class_is_named(table):
    with pytest.raises(UserError, match="'high' has 2, 'middle' has 1"):
        helpers.train(table[10:25], "baseline", quiet=True)


def test_sounds_above_the_band_are_refused_and_the_advice_hears_them(tmp_path):
    rng, time = np.random.default_rng(0), np.arange(48_000) / 192_000
    for hertz in (25_000, 45_000):
        (tmp_path / str(hertz)).mkdir()
        for number in range(10):
            call = 0.3 * np.hanning(len(time)) * np.sin(2 * np.pi * hertz * rng.uniform(0.97, 1.03) * time)
            soundfile.write(
                tmp_path / f"{hertz}/{number}.wav", call + rng.normal(0, 0.003, len(time)), 192_000
            )
    with pytest.raises(UserError, match="'25000', '45000' lies above 8 kHz") as caught:
        helpers.train(tmp_path, quiet=True)
    advised = eval(str(caught.value).partition("such as ")[2].rstrip("."), {"learn": learn, "sound": sound})
    assert helpers.train(tmp_path, advised, quiet=True)[1].accuracy == 1


@pytest.mark.skipif(sys.platform == "win32", reason="its file names cannot hold these")
def test_control_characters_in_names_stay_text(make_folder, tmp_path, capsys):
    folder = make_folder(tmp_path / "audio", 4)
    (folder / "low").rename(folder / "a\x1b[2J\nb")
    (folder / "high/\x1b]0;title\a.wav").write_text("not audio")
    assert main(["train", str(folder), "--recipe", "baseline", "--out", str(tmp_path / "m")]) == 0
    assert main(["predict", str(tmp_path / "m"), str(folder)]) == 1
    assert main(["prepare", str(folder), "--out", str(tmp_path / "out")]) == 0
    printed = "".join(capsys.readouterr())
    assert "\x1b" not in printed and r"a\x1b[2J b" in printed
    assert len((tmp_path / "out/category_labels.txt").read_text().splitlines()) == 3
