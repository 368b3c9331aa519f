"""A prediction says when it should not be trusted."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import helpers
from data_download import UserError
from helpers.cli import main
from helpers.learn.diagnosis import learning_curve, suspects
from helpers.learn.sureness import is_unsure
from helpers.sound.features import TEXTURE_VALUES

RATE = 22_050


def clicks():
    samples = np.random.default_rng(0).normal(0, 0.2, 2 * RATE)
    return samples * np.exp(-(np.arange(2 * RATE) % 5000) / 300)


def test_unknown_sounds_are_unsure_and_known_ones_mostly_not(classifier, voice):
    known = [
        classifier.predict(voice(label, seed), RATE) for label in classifier.labels for seed in range(50, 60)
    ]
    assert sum(each.unsure for each in known) <= 4
    assert 0.3 < np.median([each.familiarity for each in known]) < 0.7
    melody = np.concatenate([voice(label, 1, seconds=0.2) for label in classifier.labels * 4])
    for samples in (clicks(), melody):
        prediction = classifier.predict(samples, RATE)
        assert prediction.unsure and prediction.label in classifier.labels and prediction.familiarity < 0.05


def test_texture_decides_the_label_but_not_the_familiarity(classifier, table):
    """With texture, far more speech passes for an everyday sound."""
    kernel = classifier.estimator.kernel_
    rows = kernel.transform(table)
    swapped = rows.copy()
    swapped[..., -TEXTURE_VALUES:] = rows[::-1, :, -TEXTURE_VALUES:]
    assert kernel.likeness_.of(swapped) == pytest.approx(kernel.likeness_.of(rows))
    assert kernel.model_.probabilities(swapped) != pytest.approx(kernel.model_.probabilities(rows))


def test_the_threshold_moves_it(classifier, voice):
    assert not classifier.predict(clicks(), RATE, threshold=0).unsure
    assert classifier.predict(voice("low", 50), RATE, threshold=1).unsure
    with pytest.raises(UserError, match="from 0 to 1"):
        classifier.predict(clicks(), RATE, threshold=5)


def test_a_close_call_is_unsure_however_familiar():
    assert is_unsure(np.array([0.48, 0.1, 0.42]), 0.9, 0.05) and not is_unsure(
        np.array([0.3, 0.7]), 0.9, 0.05
    )


def test_every_output_marks_it(trained, tmp_path, capsys):
    soundfile.write(tmp_path / "clicks.wav", clicks(), RATE)

    def printed(*options):
        assert main(["predict", str(trained[0]), str(tmp_path), *options]) == 0
        return capsys.readouterr().out

    assert "(unsure)" in printed() and "(unsure)" not in printed("--threshold", "0")
    assert json.loads(printed("--json"))[0]["unsure"] is True
    assert next(csv.DictReader(printed("--csv").splitlines()))["unsure"] == "True"


@pytest.mark.parametrize("name", ["format-1-baseline", "format-2-baseline"])
@pytest.mark.parametrize("command", ["predict", "detect"])
def test_older_files_work_and_say_what_they_lack(name, command, voice, tmp_path, capsys):
    soundfile.write(tmp_path / "a.wav", np.r_[np.zeros(3 * RATE), voice("high", 50), np.zeros(RATE)], RATE)
    model = Path(__file__).with_name(f"{name}.model")
    assert main([command, str(model), str(tmp_path), "--json", "--threshold", "0"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)[0]["label"] == "high" and "not learnt what unknown" in printed.err


def test_a_format_3_file_gives_its_familiarity(voice):
    """Never write this file again: add a migration instead."""
    stored = helpers.load(Path(__file__).with_name("format-3-baseline.model"))
    found = [stored.predict(samples, RATE).familiarity for samples in (voice("low", 50), clicks())]
    assert found == pytest.approx([0.2499, 0.0], abs=0.002) and not stored.lacks


def test_light_trains_saves_and_detects_without_tensorflow(make_folder, tmp_path):
    script = """
import sys, helpers
helpers.train("takes", "light")[0].save("model")
classifier = helpers.load("model")
assert classifier.predict("takes/low/low.00.wav").label == "low"
classifier.detect("takes")
assert "tensorflow" not in sys.modules"""
    make_folder(tmp_path / "takes", 3, seconds=0.5)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    script = "import sys, helpers; helpers.load('model').predict('takes/low/low.00.wav'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not {"av", "librosa", "scipy.stats", "scipy.optimize"} & set(loaded)  # Each is slow to import.


def test_a_class_in_one_group_is_not_held_out_as_if_it_were_unknown(table):
    plain, _ = helpers.train(table, "light", quiet=True)
    grouped, score = helpers.train(table.assign(group=table["label"]), "light", quiet=True)
    assert grouped.estimator.likeness_.usual == pytest.approx(plain.estimator.likeness_.usual, abs=0.3)
    assert suspects(learning_curve(grouped.estimator, score.recordings)).empty


def test_the_training_part_is_not_called_held_out(table):
    _, score = helpers.train(table.assign(group=list("abc") * 12, split="train"), "baseline", quiet=True)
    assert score.held_out.startswith("They are the groups")
