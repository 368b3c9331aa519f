import os
import shutil

import numpy as np
import pytest
import soundfile

import data_download
from data_download import UserError
from helpers import sound
from helpers.jobs import parallel

HALVES = """
import soundfile
def halves(path):
    samples, _ = soundfile.read(path)
    return [[GAIN * abs(half).max(), time.time(), os.getpid()] for half in np.array_split(samples, 2)]
"""


@pytest.fixture
def tones(make_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_WORKERS", "1")
    return data_download.load(make_folder(tmp_path / "tones", 2))


def test_examples_come_back_in_order_with_their_labels_and_rows(table, notebook, monkeypatch):
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: 2)
    table = table[::-3]
    X, y, recording = sound.arrays(table, notebook("GAIN = 1", HALVES)["halves"])
    assert recording.tolist() == np.repeat(table.index, 2).tolist() and os.getpid() not in X[:, 2]
    assert y.tolist() == table["label"][recording].tolist()
    assert X[::2, 0].tolist() == [abs(soundfile.read(path)[0][:16_538]).max() for path in table["path"]]


def test_only_an_edit_or_a_changed_file_is_computed_again(tones, notebook, tmp_path, voice):
    first = sound.arrays(tones, notebook("GAIN = 1", HALVES)["halves"])[0]
    assert sound.arrays(tones, notebook("GAIN = 2", HALVES)["halves"])[0][:, 0] == pytest.approx(
        2 * first[:, 0]
    )
    moved = data_download.load(shutil.move(tmp_path / "tones", tmp_path / "moved"))
    stat = os.stat(changed := moved["path"][1])
    soundfile.write(changed, voice() / 9, 22_050)
    os.utime(changed, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    again, _, recording = sound.arrays(moved, notebook("GAIN = 1", HALVES)["halves"])
    assert recording[(again != first).any(axis=1)].tolist() == [1, 1]


def test_a_file_beside_the_audio_counts_too(tones, notebook, tmp_path):
    function = notebook("f = lambda path: [[float(open(path + '.txt').read())]]")["f"]
    for value in (1, 2):
        (note := tmp_path / "tones/high/high.00.wav.txt").write_text(str(value))
        os.utime(note, (1, 1))
        assert sound.arrays(tones.head(1), function)[0].item() == value


def test_a_file_that_changes_while_it_is_read_is_not_stored(tones, notebook, tmp_path):
    function = notebook("def f(path):\n with open(path, 'ab') as file: return [[file.write(b'x')]]")["f"]
    sound.arrays(tones.head(1), function)
    assert not (tmp_path / "home/cache/arrays").exists()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda path: np.zeros((1, len(path))), r"one shape.*from .*\.wav"),
        (lambda path: np.zeros(20), r"high.00.wav, the function must return a list"),
        (lambda path: [], "returned none"),
    ],
)
def test_a_wrong_result_is_named_with_its_file(tones, function, reason):
    with pytest.raises(UserError, match=reason):
        sound.arrays(tones, function)


def test_an_error_names_its_file_and_an_empty_result_is_mentioned(tones, capsys):
    with pytest.raises(ZeroDivisionError, match=r"low\.00\.wav"):
        sound.arrays(tones, lambda path: [[1 / ("low." not in path)]])
    assert len(sound.arrays(tones, lambda path: [[1]] * ("low." not in path))[0]) == 4
    assert "2 of 6 files gave no example" in capsys.readouterr().err
